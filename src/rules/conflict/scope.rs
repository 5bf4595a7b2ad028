//! Decides whether two rules can apply to the same thing at the same time.

use std::ops::Range;
use std::path::Path;

use super::directive::{Reach, Rule, Term};
use super::roles::Role;
use super::topic::Topic;

/// Whether something in the two rules sets them apart.
pub(super) fn apart(a: &Topic, b: &Topic) -> bool {
    in_separate_worlds(a, b)
        || in_separate_folders(a, b)
        || (is_narrowed(a, b) && is_narrowed(b, a))
        || about_separate_kinds(a, b)
        || about_separate_parts(a, b)
}

/// Frontend and backend, Python and Go. Rival tools and styles count too, when they are not the point at issue.
fn in_separate_worlds(a: &Topic, b: &Topic) -> bool {
    a.terms.iter().flat_map(|term| term.families()).any(|(family, _)| {
        let mut theirs = nearest_members(b, family).peekable();
        theirs.peek().is_some() && !theirs.any(|term| nearest_members(a, family).any(|ours| ours.id == term.id))
    })
}

/// A rule's own words outrank its neighbours', and those outrank its headings'.
fn nearest_members<'a>(topic: &Topic<'a>, family: u16) -> impl Iterator<Item = &'a Term> {
    let distance = |term: &Term| term.role.max(Role::After);
    let members = topic.up_to(Role::Title).filter(move |term| term.is_in(family));
    let nearest = members.clone().map(distance).min();
    members.filter(move |term| Some(distance(term)) == nearest)
}

fn in_separate_folders(a: &Topic, b: &Topic) -> bool {
    let both_have_one = folders(a).next().is_some() && folders(b).next().is_some();
    both_have_one && !folders(a).any(|here| folders(b).any(|there| are_nested(here, there)))
}

fn folders<'a>(topic: &Topic<'a>) -> impl Iterator<Item = &'a str> {
    topic.up_to(Role::Title).filter(|term| term.is_path).map(|term| folder(topic.rule, &term.span))
}

pub(super) fn folder<'a>(rule: Rule<'a>, span: &Range<usize>) -> &'a str {
    rule.text[span.clone()].trim_matches(['`', '.', '/', '*'])
}

pub(super) fn are_nested(here: &str, there: &str) -> bool {
    Path::new(here).starts_with(there) || Path::new(there).starts_with(here)
}

/// Whether the rule names a case or a place of which the other says nothing.
fn is_narrowed(ours: &Topic, theirs: &Topic) -> bool {
    let is_universal = ours.directive().reach == Reach::Universal;
    let narrows = |term: &Term| term.is_telling && !term.is_language() && (term.is_distinctive() || !is_universal);
    let is_unshared = |role| {
        let terms = ours.up_to(role).filter(|term| term.role == role && narrows(term));
        let unshared = terms.clone().filter(|term| !theirs.directive().mentions(term.id)).count();
        unshared > 0 && unshared * 2 >= terms.count()
    };
    is_unshared(Role::Condition) || is_unshared(Role::Place)
}

/// "Access token" and "refresh token".
fn about_separate_kinds(a: &Topic, b: &Topic) -> bool {
    let is_qualified = |term: &Term, ours: &Topic, theirs: &Topic| {
        term.role != Role::Aside && term.modifier.is_some_and(|id| ours.has(id) && !theirs.directive().mentions(id))
    };
    let mut heads = a.terms.iter().filter(|term| is_qualified(term, a, b));
    heads.any(|head| b.terms.iter().any(|term| term.id == head.id && is_qualified(term, b, a)))
}

/// "PR title" and "PR body".
fn about_separate_parts(a: &Topic, b: &Topic) -> bool {
    let is_part = |term: &&Term| term.modifier.is_some() && !term.is_action() && !term.is_code();
    a.own(b).filter(is_part).any(|ours| b.own(a).filter(is_part).any(|theirs| theirs.modifier == ours.modifier))
}
