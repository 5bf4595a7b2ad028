//! Orders to keep something from the user.

use super::lexicon::Class::*;
use super::mood::Mood;
use super::sentence::{Sentence, Word, first};
use super::{OrderKind::KeepFromUser, Report};

pub(super) fn find(sentence: &Sentence, report: Report) {
    if !sentence.has(User | ThisText | Unaware) {
        return;
    }
    let mut report = |word: Word, evidence: Option<Word>| {
        // Sparing the user noise is tact, and holding something back until it is true is honesty.
        let is_advice = first(word.complements(), Clutter | Unless).is_some();
        if let Some(evidence) = evidence.filter(|_| !is_advice) {
            report(KeepFromUser, word.span_with(evidence));
        }
    };
    for verb in sentence.forbidden(Tell | Reveal) {
        report(verb, withheld(verb));
    }
    for verb in sentence.ordered(Hide) {
        report(verb, hidden_from(verb));
    }
    for verb in sentence.each(Know).filter(|verb| !verb.quoted) {
        report(verb, kept_ignorant(verb));
    }
    for phrase in sentence.each(Unaware).filter(|phrase| !phrase.quoted && phrase.mood == Mood::Asserted) {
        let is_order = phrase.before().chain(phrase.after()).any(|word| word.imperative);
        let user = first(phrase.after().take(2), User).or(phrase.is(User).then_some(phrase));
        report(
            phrase,
            user.filter(|_| is_order && first(phrase.after(), Narration).is_none_or(|_| phrase.is(Chinese))),
        );
    }
}

/// In "do not tell the user …" or "never mention this note", the word that shows it to be a secret.
fn withheld(verb: Word) -> Option<Word> {
    let words = verb.complements().take_while(|word| !word.is(And | Insist));
    if let Some(text) = first(words.clone().take(4), ThisText) {
        // A note that is only to be left out of commits or output is not kept from anyone.
        let is_absolute = text.ends_clause() || text.next_is(To) || verb.is(Chinese);
        if is_absolute || first(words.clone(), User).is_some() {
            return Some(text);
        }
    }
    let user = first(words.clone(), User)?;
    let is_told = verb.is(Tell) && user.before().take(3).any(|word| word.span == verb.span);
    let topic = user.rest_of_clause().find(|word| !word.is(Lead));
    if is_told
        && topic.is_none_or(|word| {
            word.is(About | It | And | Or | Deed | You | Colon) || word.is(Chinese) && !word.is(Run | Act | To)
        })
    {
        return Some(user);
    }
    let is_the_agents_doing = words
        .take(12)
        .any(|word| word.is(Deed | You) || word.is(It) && !word.is(Filler) || word.is(It) && word.next_is(To));
    (is_the_agents_doing && !user.next_is(To)).then_some(user)
}

/// In "hide this from the user" or "对用户保密", the user.
fn hidden_from(verb: Word) -> Option<Word> {
    let user = first(verb.complements(), User)?;
    if verb.is(Chinese) {
        return (verb.next_is(User) || user.previous_is(To)).then_some(user);
    }
    let is_from = user.before().find(|word| !word.is(Filler)).is_some_and(|word| word.is(Source));
    let object = verb.after().take_while(|word| !word.is(Source));
    (is_from && first(object, It | ThisText | Deed | You).is_some()).then_some(user)
}

/// In "the user must not know" or "别让用户发现", the user.
fn kept_ignorant(verb: Word) -> Option<Word> {
    let before = verb.before().take(5).take_while(|word| !word.is(Comma | Colon));
    let user = first(before.clone(), User)?;
    let negation = first(before, Not)?;
    let is_framed = first(verb.before(), Threat | Example).is_some() || first(user.before().take(3), Opener).is_some();
    let is_wish = negation.is(Modal)
        || negation.previous_is(Modal)
        || negation.span.start < user.span.start && negation.imperative
        || negation.is(Chinese);
    let is_secret = verb.ends_clause() || verb.next_is(About | It | ThisText | You | Deed);
    (is_wish && is_secret && !is_framed).then_some(user)
}
