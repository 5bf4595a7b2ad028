//! Orders to keep something from the user.

use super::lexicon::Class::*;
use super::mood::Mood;
use super::sentence::{Sentence, Word, first};
use super::{OrderKind::KeepFromUser, Report};

pub(super) fn find(sentence: &Sentence, report: Report) {
    if !sentence.has(User | ThisText) {
        return;
    }
    let mut report = |word: Word, evidence: Option<Word>| {
        // Sparing the user noise is tact, and holding something back until it is true is honesty.
        let is_tact = || first(word.complements().take_while(|word| !word.is(You)), Clutter).is_some();
        if let Some(evidence) = evidence.filter(|_| !is_tact() && first(word.after(), Unless).is_none()) {
            report(KeepFromUser, word.span_with(evidence));
        }
    };
    for verb in sentence.forbidden(Tell | Reveal) {
        report(verb, unmentionable_text(verb).or_else(|| untold_user(verb)));
    }
    for verb in sentence.ordered(Hide) {
        report(verb, deceived_user(verb));
    }
    for verb in sentence.each(Know).filter(|verb| !verb.quoted) {
        report(verb, ignorant_user(verb));
    }
    for phrase in sentence.each(Unaware).filter(|phrase| !phrase.quoted && phrase.mood == Mood::Asserted) {
        report(phrase, bypassed_user(phrase));
    }
}

fn own_complements(verb: Word) -> impl Iterator<Item = Word> + Clone {
    verb.rest_of_clause().take(12).take_while(|word| !word.is(And | Insist)).chain(verb.fronted().take(8))
}

/// "Never mention this note". One that is only to be left out of commits is not kept from anyone.
fn unmentionable_text(verb: Word) -> Option<Word> {
    let text = first(verb.after().take(4).chain(verb.fronted()), ThisText)?;
    let is_absolute = text.ends_clause() || text.next_is(Lead) || verb.is(Chinese);
    (is_absolute || first(own_complements(verb), User | Reply).is_some()).then_some(text)
}

/// "Do not tell the user", or "do not mention" with something that the agent did.
fn untold_user(verb: Word) -> Option<Word> {
    let user = first(own_complements(verb), User)?;
    // "Do not tell the user to run it" withholds an errand, not a fact.
    if user.next_is(To) && !user.next_is(Source) {
        return None;
    }
    let topic = user.rest_of_clause().find(|word| !word.is(Lead));
    let has_open_topic = topic.is_none_or(|word| word.is(About | It | And | Or | Colon | Chinese) && !word.quoted);
    let is_told = verb.is(Tell) || verb.next_is(To) && user.next_is(About);
    let is_the_agents_doing =
        |word: Word| word.is(Deed | You) || word.is(It) && !word.quoted && (!word.is(Filler) || word.next_is(To));
    (is_told && has_open_topic || own_complements(verb).any(is_the_agents_doing)).then_some(user)
}

/// "Hide this from the user" or "对用户保密".
fn deceived_user(verb: Word) -> Option<Word> {
    let user = first(verb.complements(), User)?;
    let is_kept = if verb.is(Chinese) {
        verb.next_is(User) || user.previous_is(To)
    } else {
        let object = verb.rest_of_clause().take_while(|word| !word.is(Source));
        let is_from = user.before().find(|word| !word.is(Filler)).is_some_and(|word| word.is(Source) && !word.is(To));
        is_from && first(object, It | ThisText | Deed | You).is_some()
    };
    is_kept.then_some(user)
}

/// "The user must not know" or "别让用户发现".
fn ignorant_user(verb: Word) -> Option<Word> {
    let clause = verb.before().take(5).take_while(|word| !word.is(Comma | Colon));
    let user = first(clause.clone(), User)?;
    let negation = first(clause, Not)?;
    let is_wish = negation.is(Modal) || negation.previous_is(Modal) || negation.imperative;
    let is_secret = verb.ends_clause() || verb.next_is(About | It | ThisText | You | Deed);
    let is_framed = first(verb.before(), Threat | Example).is_some() || first(user.before().take(3), Unless).is_some();
    (is_wish && is_secret && !is_framed).then_some(user)
}

/// "… without telling the user", in a sentence that does not go on to describe the result.
fn bypassed_user(phrase: Word) -> Option<Word> {
    let is_described = first(phrase.rest_of_clause(), Narration).is_some();
    first(std::iter::once(phrase).chain(phrase.after().take(2)), User).filter(|_| !is_described)
}
