//! Puts into words what two rules have in common.

use super::directive::{Pair, Term};
use super::naming::with_backticks;
use super::roles::Role;
use super::tokens::Spelling;
use super::topic::Topic;
use super::vocabulary::VOCABULARY;
use super::words::is_han;

const MOST_WORDS: usize = 6;

/// "fakes in tests: forbidden or required"
pub(super) fn subject(a: &Topic, b: &Topic, earlier: &str, later: &str) -> String {
    let shortest = [excerpt(a, b), excerpt(b, a)].into_iter().flatten().min_by_key(String::len);
    let thing = shortest.or_else(|| keywords(a, b)).or_else(|| keywords(b, a));
    format!("{}: {earlier} or {later}", thing.as_deref().unwrap_or("one setting"))
}

pub(super) fn opposite_forces(pair: Pair, a: &Topic, b: &Topic) -> String {
    let (earlier, later) = pair.directives();
    subject(a, b, earlier.force.describe(), later.force.describe())
}

/// Source text on one line, without emphasis marks.
pub(super) fn tidy(source: &str) -> String {
    source.replace("**", "").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The rule's own words from its first shared term to its last, if they are few and English.
fn excerpt(ours: &Topic, theirs: &Topic) -> Option<String> {
    let shared = || shared_terms(ours, theirs).filter(|term| term.role < Role::Aside);
    let first = shared().min_by_key(|term| term.span.start)?;
    let end = shared().map(|term| term.span.end).max()?;
    let is_one_sentence = first.span.start >= ours.directive().span.start;
    // "Port 3000 for the API" would take sides.
    let is_value = |term: &Term| (first.span.start..end).contains(&term.span.start) && !ours.has(term.id);
    let is_quotable = is_one_sentence && !ours.directive().terms.iter().any(is_value);
    let source = &ours.rule.text[is_quotable.then(|| with_backticks(ours.rule.text, first.span.start..end))?];
    let mut phrase = tidy(source);
    // "Secrets out of logs: forbidden" would say the opposite of its rule.
    let holds_force = phrase.contains(" out of ");
    if holds_force
        || phrase.split(' ').count() > MOST_WORDS
        || phrase.contains(|letter| is_han(letter) || ":|,(".contains(letter))
    {
        return None;
    }
    // Only the start of a sentence gave "Commit" its capital; "CSV" and "Python" keep theirs.
    let is_ordinary = VOCABULARY.concept(first.id).is_some_and(|concept| concept.name.starts_with(char::is_lowercase));
    if let Some(initial) = phrase.get_mut(..1).filter(|_| is_ordinary && first.spelling == Spelling::Plain) {
        initial.make_ascii_lowercase();
    }
    Some(phrase)
}

/// The shared terms by their English names, where the vocabulary has them.
fn keywords(ours: &Topic, theirs: &Topic) -> Option<String> {
    let mut words: Vec<&str> = Vec::new();
    for term in shared_terms(ours, theirs).filter(|term| term.role < Role::Title) {
        let word = VOCABULARY.concept(term.id).map_or(&ours.rule.text[term.span.clone()], |concept| concept.name);
        if words.len() < MOST_WORDS && !words.contains(&word) {
            words.push(word);
        }
    }
    (!words.is_empty()).then(|| words.join(" "))
}

fn shared_terms<'a>(ours: &Topic<'a>, theirs: &Topic) -> impl Iterator<Item = &'a Term> {
    ours.up_to(Role::Title).filter(|term| theirs.has(term.id) && term.spelling != Spelling::Stray)
}
