//! Two values for one job: exclusive choices, numbers that cannot both be met, and two names for the one way.

use super::directive::{Directive, Pair, Reach, Rule, Term};
use super::force::Force;
use super::naming::{NameKind, Named};
use super::quantity::{Measure, Quantity};
use super::roles::Role;
use super::scope::{apart, are_nested, folder};
use super::subject::{subject, tidy};
use super::tokens::Spelling;
use super::topic::Topic;
use super::vocabulary::{Family, FamilyKind, VOCABULARY};

/// The rules pick different members of a family in the data files.
pub(super) fn choices(pair: Pair) -> Option<String> {
    let (a, b) = pair.directives();
    if !a.force.selects() || !b.force.selects() {
        return None;
    }
    a.choices.iter().find_map(|&(index, ours)| {
        let &(_, theirs) = b.choices.iter().find(|(other, _)| *other == index)?;
        let family = &VOCABULARY.families[usize::from(index)];
        if a.main().any(|term| term.is_in(index) && b.is_about(term.id)) {
            return None;
        }
        let topic = |rule| Topic::without(rule, |term| term.is_in(index) || family.job.contains(&term.id));
        let name = |id| VOCABULARY.concept(id).map_or("", |concept| concept.name);
        let (x, y) = (topic(pair.earlier), topic(pair.later));
        let is_sure = if pair.same_file { is_sure_in_one_file(&x, &y) } else { choose_for_one_job(&x, &y, family) };
        (is_sure && !apart(&x, &y)).then(|| format!("{}: {} or {}", family.label, name(ours), name(theirs)))
    })
}

fn choose_for_one_job(a: &Topic, b: &Topic, family: &Family) -> bool {
    let overlap = a.overlap(b);
    let names_job = |topic: &Topic| topic.directive().terms.iter().any(|term| family.job.contains(&term.id));
    let is_blanket = |ours: &Topic, theirs: &Topic| {
        let mut vague = ours.up_to(Role::Condition).filter(|term| !term.is_telling && !term.is_action());
        ours.own(theirs).next().is_none()
            && (family.kind == FamilyKind::Tools
                || (ours.directive().reach >= Reach::Universal && vague.any(|term| theirs.has(term.id)))
                || (names_job(ours) && names_job(theirs)))
    };
    let is_sole = |ours: &Topic, theirs: &Topic| ours.directive().reach == Reach::Sole && ours.own(theirs).count() <= 1;
    let are_for_one_job = family.kind == FamilyKind::Tools && (overlap.shared > 0 || (names_job(a) && names_job(b)));
    overlap.is_close()
        || (overlap.more_own == 0 && (!family.job.is_empty() || a.is_same_as(b)))
        || (overlap.more_own <= 2 && (is_blanket(a, b) || is_blanket(b, a)))
        || (family.kind == FamilyKind::Tools && overlap.more_own <= 2 && (is_sole(a, b) || is_sole(b, a)))
        || (are_for_one_job && overlap.fewer_own <= 1 && overlap.more_own <= 3)
}

/// Statements that differ within one file are nearly always rows of a table or entries of a list.
fn is_sure_in_one_file(a: &Topic, b: &Topic) -> bool {
    let (x, y) = (a.directive(), b.directive());
    let same_vague_terms = |ours: &Topic, theirs: &Topic| {
        let narrows = |term: &&Term| term.is_a(FamilyKind::Scopes) || term.role != Role::Core;
        ours.up_to(Role::After).filter(narrows).all(|term| theirs.has(term.id))
    };
    let are_orders = x.force != Force::State && y.force != Force::State;
    let is_one_order = x.force != Force::State || y.force != Force::State;
    (are_orders || (is_one_order && x.section != y.section))
        && a.is_same_as(b)
        && (same_vague_terms(a, b) || same_vague_terms(b, a))
}

/// The rules give one thing ranges that do not meet.
pub(super) fn amounts(pair: Pair) -> Option<String> {
    let (a, b) = pair.directives();
    let (ours, theirs) = (a.quantity.as_ref()?, b.quantity.as_ref()?);
    let fits = |quantity: &Quantity, other: &Directive| {
        !other.force.is_permission() && quantity.counted().is_none_or(|noun| other.mentions(noun))
    };
    if !ours.is_comparable_to(theirs) || !ours.excludes(theirs) || !fits(ours, b) || !fits(theirs, a) {
        return None;
    }
    let topic = |rule, quantity: &Quantity| Topic::without(rule, |term| term.is_within(&quantity.span));
    let (x, y) = (topic(pair.earlier, ours), topic(pair.later, theirs));
    let overlap = x.overlap(&y);
    let is_version = matches!(ours.measure, Measure::Version(_)) && ours.measure == theirs.measure;
    let has_topic = overlap.shared > 0 || (ours.measure == theirs.measure && ours.measure != Measure::Count);
    let is_sure = if pair.same_file {
        has_topic && is_sure_in_one_file(&x, &y)
    } else {
        if ours.measure != theirs.measure
            && !x.up_to(Role::Condition).any(|term| y.up_to(Role::Condition).any(|other| other.id == term.id))
        {
            return None;
        }
        let share_a_word = x.up_to(Role::Condition).any(|term| y.has(term.id));
        let is_bare = overlap.more_own == 0 || (share_a_word && overlap.fewer_own == 0 && overlap.more_own == 1);
        overlap.is_close() || (has_topic && is_bare) || (is_version && overlap.fewer_own <= 1 && overlap.more_own <= 2)
    };
    (is_sure && !apart(&x, &y)).then(|| subject(&x, &y, &ours.in_words, &theirs.in_words))
}

/// Each rule names a different command, path or product as the way to do one job.
pub(super) fn names(pair: Pair) -> Option<String> {
    let (a, b) = pair.directives();
    let (ours, theirs) = (a.named.as_ref()?, b.named.as_ref()?);
    if !a.force.selects() || !b.force.selects() || repeats(a, ours, b) || repeats(b, theirs, a) {
        return None;
    }
    let topic = |rule, named: &Named| Topic::without(rule, |term| term.is_within(&named.span));
    let (x, y) = (topic(pair.earlier, ours), topic(pair.later, theirs));
    let overlap = x.overlap(&y);
    let (weaker, stronger) = (a.reach.min(b.reach), a.reach.max(b.reach));
    let is_sure = match (ours.kind, theirs.kind) {
        _ if pair.same_file => weaker >= Reach::Universal && ours.kind == theirs.kind && is_sure_in_one_file(&x, &y),
        (NameKind::Path, NameKind::Path) => {
            let (here, there) = (folder(pair.earlier, &ours.span), folder(pair.later, &theirs.span));
            stronger >= Reach::Firm && overlap.more_own == 0 && !are_nested(here, there)
        }
        (NameKind::Path, _) | (_, NameKind::Path) => false,
        (NameKind::Product, NameKind::Product)
            if a.force == Force::State && b.force == Force::State && stronger == Reach::Plain =>
        {
            false
        }
        // Two listed tools are rivals only if one family has them both.
        (NameKind::Product, NameKind::Product) if names_tool(a, ours) && names_tool(b, theirs) => false,
        _ if [a, b].iter().any(|it| it.reach == Reach::Sole && it.force != Force::State) => overlap.is_close(),
        (NameKind::Product, NameKind::Product) => {
            overlap.more_own == 0
                || (overlap.more_own == 1 && overlap.is_close() && (overlap.shared > 1 || stronger > Reach::Plain))
        }
        (NameKind::Product, _) | (_, NameKind::Product) if a.force == Force::State || b.force == Force::State => false,
        _ => stronger >= Reach::Universal && overlap.fewer_own == 0 && overlap.more_own <= 1,
    };
    (is_sure && share_job(&x, &y) && !apart(&x, &y))
        .then(|| subject(&x, &y, &quote(pair.earlier, ours), &quote(pair.later, theirs)))
}

/// "Lint" is a job that has one command, and "edit" is not.
fn share_job(a: &Topic, b: &Topic) -> bool {
    let is_job = |term: &&Term| {
        let is_chore = term.is_action() && (term.is_a(FamilyKind::Scopes) || !term.is_telling);
        term.spelling != Spelling::Argument && (is_chore || (term.is_distinctive() && !term.is_a(FamilyKind::Scopes)))
    };
    let shared = [a.shared(b), b.shared(a)];
    shared.iter().any(|terms| terms.len() > 1 || terms.iter().any(|term| is_job(&term)))
}

fn names_tool(directive: &Directive, named: &Named) -> bool {
    directive.main().any(|term| term.is_within(&named.span) && term.is_a(FamilyKind::Tools))
}

/// `pytest` and `uv run pytest -q` are one way.
fn repeats(ours: &Directive, named: &Named, theirs: &Directive) -> bool {
    ours.terms.iter().filter(|term| term.is_within(&named.span)).all(|term| theirs.mentions(term.id))
}

fn quote(rule: Rule, named: &Named) -> String {
    const MOST_CHARACTERS: usize = 48;
    let words = tidy(&rule.text[named.span.clone()]);
    words.char_indices().nth(MOST_CHARACTERS).map_or_else(|| words.clone(), |(end, _)| format!("{}…", &words[..end]))
}
