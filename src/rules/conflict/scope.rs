//! Decides whether two rules can apply to the same thing at the same time.

use super::clauses::Role;
use super::directive::{Directive, Reach, Term};
use super::judge::Rule;
use super::vocabulary::FamilyKind;

/// Whether something in the rules sets them apart. `is_value` picks out what they are known to disagree on.
pub(super) fn apart(a: Rule, b: Rule, is_value: &impl Fn(&Term) -> bool) -> bool {
    in_separate_worlds(a.directive, b.directive, is_value)
        || in_separate_folders(a, b, is_value)
        || under_separate_conditions(a.directive, b.directive, is_value)
        || about_separate_kinds(a.directive, b.directive, is_value)
}

/// Frontend and backend, Python and Go. A rule's own words outrank its neighbours' and its headings'.
fn in_separate_worlds(a: &Directive, b: &Directive, is_value: &impl Fn(&Term) -> bool) -> bool {
    let families = a.terms.iter().filter(|term| !is_value(term)).flat_map(Term::families);
    families.filter(|(_, family)| family.kind == FamilyKind::Scopes).any(|(family, _)| {
        let mut theirs = nearest_members(b, family).peekable();
        theirs.peek().is_some() && !theirs.any(|term| nearest_members(a, family).any(|ours| ours.id == term.id))
    })
}

fn nearest_members(directive: &Directive, family: u16) -> impl Iterator<Item = &Term> {
    let members = directive.terms.iter().filter(move |term| term.is_in(family));
    let nearest = members.clone().map(|term| term.role.max(Role::Time)).min();
    members.filter(move |term| Some(term.role.max(Role::Time)) == nearest)
}

fn in_separate_folders(a: Rule, b: Rule, is_value: &impl Fn(&Term) -> bool) -> bool {
    let (ours, theirs) = (folders(a, is_value), folders(b, is_value));
    let nested = |x: &str, y: &str| x.starts_with(y) || y.starts_with(x);
    !ours.is_empty() && !theirs.is_empty() && !ours.iter().any(|x| theirs.iter().any(|y| nested(x, y)))
}

fn folders<'a>(rule: Rule<'a>, is_value: &impl Fn(&Term) -> bool) -> Vec<&'a str> {
    let paths = rule.directive.terms.iter().filter(|term| term.is_path && !is_value(term));
    paths.map(|term| rule.text[term.span.clone()].trim_matches(['`', '.', '/', '*'])).collect()
}

/// Each rule names a case or a place of which the other says nothing.
fn under_separate_conditions(a: &Directive, b: &Directive, is_value: &impl Fn(&Term) -> bool) -> bool {
    let has_own = |ours: &Directive, theirs: &Directive, role| {
        let terms = ours.in_role(role).filter(|term| term.is_telling() && !is_value(term));
        let unshared = terms.clone().filter(|term| !theirs.mentions(term.id)).count();
        unshared > 0 && unshared * 2 >= terms.count()
    };
    let is_narrowed = |ours: &Directive, theirs| {
        has_own(ours, theirs, Role::Condition) || (ours.reach == Reach::Plain && has_own(ours, theirs, Role::Place))
    };
    is_narrowed(a, b) && is_narrowed(b, a)
}

/// "Access token" and "refresh token".
fn about_separate_kinds(a: &Directive, b: &Directive, is_value: &impl Fn(&Term) -> bool) -> bool {
    let is_qualified = |term: &Term, ours: &Directive, theirs: &Directive| {
        term.role < Role::Time
            && term.modifier.is_some_and(|modifier| {
                !theirs.mentions(modifier) && !ours.terms.iter().any(|other| other.id == modifier && is_value(other))
            })
    };
    let mut heads = a.terms.iter().filter(|term| !is_value(term) && is_qualified(term, a, b));
    heads.any(|head| b.terms.iter().any(|term| term.id == head.id && is_qualified(term, b, a)))
}
