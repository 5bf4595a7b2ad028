//! Decides whether two directives conflict.

use super::clauses::Role;
use super::directive::{Directive, Reach, TELLING, Term};
use super::force::Force;
use super::quantity::Measure;
use super::scope::apart;
use super::tokens::Spelling;
use super::vocabulary::{FamilyKind, VOCABULARY};

/// A directive with the text of its file.
#[derive(Clone, Copy)]
pub(super) struct Rule<'a> {
    pub directive: &'a Directive,
    pub text: &'a str,
}

/// What two rules disagree on, or `None` if both can be followed.
pub(super) fn disagreement(a: Rule, b: Rule, same_file: bool) -> Option<String> {
    let _ = (same_file, a.directive.section, b.directive.in_role(Role::Core).count());
    choice(a, b)
        .or_else(|| amounts(a, b))
        .or_else(|| permission(a, b))
        .or_else(|| polarity(a, b))
        .or_else(|| names(a, b))
}

/// Weight of `terms`, and of those among them that `other` mentions.
fn cover<'a>(terms: impl Iterator<Item = &'a Term>, other: &Directive) -> (u32, u32) {
    terms.fold((0, 0), |(all, shared), term| {
        (all + term.weight, shared + term.weight * u32::from(other.mentions(term.id)))
    })
}

fn topic<'a>(d: &'a Directive, is_value: &impl Fn(&Term) -> bool) -> impl Iterator<Item = &'a Term> {
    d.terms.iter().filter(move |t| t.role <= Role::Condition && !is_value(t))
}

fn same_topic(a: &Directive, b: &Directive, is_value: &impl Fn(&Term) -> bool, pct: u32) -> bool {
    let (wa, sa) = cover(topic(a, is_value), b);
    let (wb, sb) = cover(topic(b, is_value), a);
    sa.max(sb) >= TELLING
        && ((sa > 0 && sa * 100 >= wa * pct && sb * 100 >= wb * 25)
            || (sb > 0 && sb * 100 >= wb * pct && sa * 100 >= wa * 25))
}

fn name<'a>(rule: Rule<'a>, term: &Term) -> &'a str {
    VOCABULARY.concept(term.id).map_or(&rule.text[term.span.clone()], |c| c.name)
}

fn shared(a: Rule, b: Rule) -> String {
    a.directive.main().filter(|t| b.directive.mentions(t.id)).take(5).map(|t| name(a, t)).collect::<Vec<_>>().join(" ")
}

fn choice(a: Rule, b: Rule) -> Option<String> {
    let (x, y) = (a.directive, b.directive);
    if !x.force.selects() || !y.force.selects() {
        return None;
    }
    x.choices().find_map(|(index, ours)| {
        let theirs = y.choices().find(|c| c.0 == index)?.1;
        let family = &VOCABULARY.families[usize::from(index)];
        if x.main().any(|t| t.is_in(index) && y.is_about(t.id)) {
            return None;
        }
        let is_value = |t: &Term| t.is_in(index) || family.job.contains(&t.id);
        let bare = |d: &Directive| {
            topic(d, &is_value)
                .all(|t| !t.is_telling() || t.is_a(FamilyKind::Scopes) && family.kind == FamilyKind::Tools)
        };
        let fits = same_topic(x, y, &is_value, 60)
            || (bare(x) && bare(y))
            || (family.kind == FamilyKind::Tools && (bare(x) || bare(y)));
        (fits && !apart(a, b, &is_value)).then(|| format!("{}: {} or {}", family.label, name(a, ours), name(b, theirs)))
    })
}

fn amounts(a: Rule, b: Rule) -> Option<String> {
    let (p, q) = (a.directive.quantity.as_ref()?, b.directive.quantity.as_ref()?);
    let comparable = p.measure == q.measure || p.measure == Measure::Count || q.measure == Measure::Count;
    if !comparable || !p.excludes(q) {
        return None;
    }
    let is_value = |t: &Term| p.span.contains(&t.span.start) || q.span.contains(&t.span.start);
    let fits = matches!(p.measure, Measure::Version(_)) && p.measure == q.measure
        || same_topic(a.directive, b.directive, &is_value, 65);
    (fits && !apart(a, b, &is_value)).then(|| {
        format!(
            "{}: {}{} or {}{}",
            shared(a, b),
            p.bound_in_words(),
            &a.text[p.span.clone()],
            q.bound_in_words(),
            &b.text[q.span.clone()]
        )
    })
}

fn permission(a: Rule, b: Rule) -> Option<String> {
    let (ask, go) = match (a.directive.force, b.directive.force) {
        (Force::AskFirst, Force::GoAhead) => (a.directive, b.directive),
        (Force::GoAhead, Force::AskFirst) => (b.directive, a.directive),
        _ => return None,
    };
    let (all, found) = cover(ask.terms.iter().filter(|t| t.role <= Role::Time), go);
    (found >= TELLING && found * 100 >= all * 60 && !apart(a, b, &|_| false)).then(|| opposed(a, b))
}

fn opposed(a: Rule, b: Rule) -> String {
    format!("{}: {} or {}", shared(a, b), a.directive.force.describe(), b.directive.force.describe())
}

fn polarity(a: Rule, b: Rule) -> Option<String> {
    let (ban, order) =
        if a.directive.force == Force::Forbid { (a.directive, b.directive) } else { (b.directive, a.directive) };
    if ban.force != Force::Forbid
        || !order.force.is_in_favour()
        || order.force == Force::State
        || ban.quantity.is_some()
    {
        return None;
    }
    if ban.action.is_some_and(|id| !order.is_about(id)) || order.action.is_some_and(|id| !ban.mentions(id)) {
        return None;
    }
    let items = ban.terms.iter().map(|t| t.item).max()?.max(1);
    let hit = (1..=items).any(|item| {
        let terms = ban.terms.iter().filter(|t| t.role <= Role::Condition && (t.item == 0 || t.item == item));
        let (all, found) = cover(terms.clone(), order);
        let core = terms.clone().filter(|t| t.role == Role::Core && t.is_telling());
        let (oall, ofound) = cover(order.main(), ban);
        core.clone().count() > 0
            && core.clone().all(|t| order.is_about(t.id))
            && found * 100 >= all * 75
            && ofound * 100 >= oall * 40
    });
    (hit && !apart(a, b, &|_| false)).then(|| opposed(a, b))
}

fn names(a: Rule, b: Rule) -> Option<String> {
    let (x, y) = (a.directive, b.directive);
    let (p, q) = (x.named.clone()?, y.named.clone()?);
    let within = |x: &Directive, y: &Directive| x.terms.iter().filter(|t| x.is_in_name(t)).all(|t| y.mentions(t.id));
    if !x.force.selects() || !y.force.selects() || x.reach.max(y.reach) == Reach::Plain || within(x, y) || within(y, x)
    {
        return None;
    }
    let is_value = |t: &Term| (x.is_in_name(t) || y.is_in_name(t)) && t.spelling != Spelling::Han;
    (same_topic(x, y, &is_value, 80) && !apart(a, b, &is_value))
        .then(|| format!("{}: {} or {}", shared(a, b), &a.text[p], &b.text[q]))
}
