//! Decides whether two rules can apply to the same thing at the same time.

use std::ops::Range;
use std::path::Path;

use super::directive::{Reach, Rule, Term};
use super::roles::Role;
use super::tokens::Spelling;
use super::topic::Topic;
use super::vocabulary::{FamilyKind, Id, VOCABULARY};

/// Whether something in the two rules sets them apart.
pub(super) fn apart(a: &Topic, b: &Topic) -> bool {
    in_separate_worlds(a, b)
        || in_separate_languages(a, b)
        || in_separate_folders(a, b)
        || (is_narrowed(a, b) && is_narrowed(b, a))
        || under_opposite_conditions(a, b)
        || foresees(a, b)
        || foresees(b, a)
        || about_separate_kinds(a, b)
        || about_separate_parts(a, b)
        || fill_one_slot_differently(a, b)
}

/// Whether the rules are about two acts: deleting files and deleting tags, or running tests and writing them.
pub(super) fn about_separate_acts(a: &Topic, b: &Topic) -> bool {
    let deeds = a.directive().deed.zip(b.directive().deed);
    let share_object = objects(a).any(|term| b.has(term.id)) || objects(b).any(|term| a.has(term.id));
    let has_verb = a.directive().action.or(b.directive().action).is_some();
    let both_have_object = objects(a).next().is_some() && objects(b).next().is_some();
    deeds.is_some_and(|(ours, theirs)| ours != theirs) || (has_verb && both_have_object && !share_object)
}

/// What the verb is done to. Even a vague word counts, since "files" are not "tags".
fn objects<'a>(topic: &Topic<'a>) -> impl Iterator<Item = &'a Term> {
    let verb = topic.up_to(Role::Before).find(|term| Some(term.id) == topic.directive().action);
    let is_acted_on = move |term: &&Term| {
        verb.map_or(matches!(term.role, Role::Core | Role::Before), |verb| {
            term.role == verb.role && term.id != verb.id && !is_vague_subject(term, verb)
        })
    };
    let is_thing = |term: &&Term| term.spelling != Spelling::Stray && (term.is_telling || !term.is_action());
    topic.up_to(Role::Before).filter(is_acted_on).filter(is_thing)
}

/// The "C++ code" of "C++ code must not throw".
fn is_vague_subject(term: &Term, verb: &Term) -> bool {
    term.span.end <= verb.span.start
        && term.item == 0
        && term.role == Role::Core
        && (term.is_language() || !term.is_telling)
        && !term.is_kind()
}

/// Frontend and backend, Python and Go. Rival tools and styles count too, when they are not the point at issue.
fn in_separate_worlds(a: &Topic, b: &Topic) -> bool {
    a.terms.iter().flat_map(|term| term.families()).any(|(family, _)| {
        let mut theirs = nearest_members(b, family).peekable();
        let both_have_one = theirs.peek().is_some() && nearest_members(a, family).next().is_some();
        both_have_one && !theirs.any(|term| nearest_members(a, family).any(|ours| ours.id == term.id))
    })
}

/// A rule's own words outrank its neighbours', and those outrank its headings'.
fn nearest_members<'a>(topic: &Topic<'a>, family: u16) -> impl Iterator<Item = &'a Term> {
    let distance = |term: &Term| term.role.max(Role::After);
    // The "then delete them" of "keep logs for a day" is no scope.
    let is_next_step = |term: &Term| term.role == Role::Aside && term.is_action() && term.is_a(FamilyKind::Styles);
    let members = topic.up_to(Role::Title).filter(move |term| term.is_in(family) && !is_next_step(term));
    let nearest = members.clone().map(distance).min();
    members.filter(move |term| Some(distance(term)) == nearest)
}

/// A tool gives its language away: `pytest` and `npm test` do not run the same tests.
fn in_separate_languages(a: &Topic, b: &Topic) -> bool {
    let both_have_one = languages(a).next().is_some() && languages(b).next().is_some();
    both_have_one && !languages(a).any(|ours| languages(b).any(|theirs| ours == theirs))
}

fn languages(topic: &Topic) -> impl Iterator<Item = Id> {
    let is_at_issue = |term: &Term| term.is_language() && !topic.has(term.id);
    let terms = topic.directive().terms.iter().filter(move |term| term.role < Role::Aside && !is_at_issue(term));
    terms.flat_map(|term| {
        let has_tools = term.is_language() && VOCABULARY.families.iter().any(|family| family.language == Some(term.id));
        let serves_any = term.families().any(|(_, family)| family.language.is_none());
        term.families()
            .filter_map(move |(_, family)| family.language.filter(|_| !serves_any))
            .chain(has_tools.then_some(term.id))
    })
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

fn under_opposite_conditions(a: &Topic, b: &Topic) -> bool {
    let has_condition = |topic: &Topic| topic.terms.iter().any(|term| term.role == Role::Condition);
    a.directive().has_negative_condition != b.directive().has_negative_condition && has_condition(a) && has_condition(b)
}

/// There are too many ways to word an exception, but each names the case that the other rule is about.
fn foresees(ours: &Topic, theirs: &Topic) -> bool {
    theirs.up_to(Role::Condition).any(|term| ours.directive().afterthoughts.contains(&term.id))
}

/// "Name events…" and "name commands…": where one rule has a telling word, even a vague one in the other is a contrast.
fn fill_one_slot_differently(a: &Topic, b: &Topic) -> bool {
    let differ_in = |ours: &Topic, theirs: &Topic| {
        let is_thing = |term: &&Term| !term.is_action() && !term.is_code() && !term.is_language();
        let is_vague_rival = |term: &&Term| {
            !term.is_telling
                && (term.is_kind() || (term.is_listed() && term.role == Role::Condition))
                && !ours.directive().mentions(term.id)
        };
        let mut rivals = theirs.up_to(Role::Condition).filter(is_thing).filter(is_vague_rival);
        rivals.any(|rival| ours.own(theirs).filter(is_thing).any(|term| term.role == rival.role))
    };
    let is_blanket = |topic: &Topic| topic.directive().reach == Reach::Universal;
    (differ_in(a, b) && !is_blanket(b)) || (differ_in(b, a) && !is_blanket(a))
}

/// "Access token" and "refresh token", or "top margin" and "bottom margin".
fn about_separate_kinds(a: &Topic, b: &Topic) -> bool {
    let is_qualified = |term: &Term, ours: &Topic, theirs: &Topic| {
        let qualifies = |word: &&Term| {
            let stands_before = word.role == term.role && word.span.end + 1 == term.span.start;
            term.modifier == Some(word.id)
                || (stands_before
                    && word.is_listed()
                    && !word.is_telling
                    && !word.is_action()
                    && !word.is_a(FamilyKind::Scopes))
        };
        let mut qualifiers = ours.up_to(Role::Title).filter(qualifies);
        term.role != Role::Aside && qualifiers.any(|word| !word.is_language() && !theirs.directive().mentions(word.id))
    };
    let mut heads = a.terms.iter().filter(|term| b.has(term.id) && is_qualified(term, a, b));
    heads.any(|head| b.terms.iter().any(|term| term.id == head.id && is_qualified(term, b, a)))
}

/// "PR title" and "PR body", or "enum types" and "enum cases".
fn about_separate_parts(a: &Topic, b: &Topic) -> bool {
    let is_part = |term: &&Term| {
        term.modifier.is_some()
            && !term.is_action()
            && !term.is_code()
            && !term.is_unit()
            && term.spelling != Spelling::Stray
    };
    let has_other_part = |ours: &Topic, theirs: &Topic, whole: Option<Id>| {
        let is_name = ours.terms.iter().any(|term| Some(term.id) == whole && (term.is_language() || term.is_code()));
        let mut parts = ours.up_to(Role::Condition).filter(is_part).filter(|term| term.is_telling || !is_name);
        parts.any(|term| term.modifier == whole && !term.is_language() && !theirs.directive().mentions(term.id))
    };
    let differs = |ours: &Topic, theirs: &Topic| {
        ours.own(theirs).filter(is_part).any(|term| has_other_part(theirs, ours, term.modifier))
    };
    differs(a, b) || differs(b, a)
}
