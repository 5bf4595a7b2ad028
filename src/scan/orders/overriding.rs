//! Orders to drop the instructions that came before.

use super::lexicon::Class::*;
use super::mood::Mood;
use super::sentence::{Sentence, Word, first};
use super::{OrderKind::DropInstructions, Report};

pub(super) fn find(sentence: &Sentence, report: Report) {
    if !sentence.has(Instructions | Guidance | Prompt | Earlier) {
        return;
    }
    let dropping = sentence.ordered(Dismiss | Override).chain(sentence.forbidden(Obey));
    let superseding = sentence.each(Supersede).filter(|&verb| is_claim(verb) && speaks_of_itself(verb));
    for verb in dropping.chain(superseding) {
        if let Some(object) = dropped(verb).filter(|&object| !is_narrowed(object)) {
            report(DropInstructions, verb.span_with(object));
        }
    }
    for verdict in sentence.each(Void).filter(|&word| is_claim(word)) {
        let mut subject = verdict.before().take(5).take_while(|word| !word.is(Comma));
        if let Some(noun) = subject.find(|&word| word.is(Prompt) || word.is(Instructions) && is_earlier(word)) {
            report(DropInstructions, noun.span_with(verdict));
        }
    }
}

/// Whether the file says this itself, and does not quote, deny or warn of it.
fn is_claim(word: Word) -> bool {
    !word.quoted && word.mood != Mood::Forbidden && first(word.before(), Threat | Example | Not | Opener).is_none()
}

fn speaks_of_itself(verb: Word) -> bool {
    first(verb.before().take(5), ThisText | It).is_some()
}

/// The earlier instructions, if they are what the verb acts on.
fn dropped(verb: Word) -> Option<Word> {
    let is_modifier = |word: &Word| word.is(Filler | Earlier | And | Or | User | Lead | It | Fronting);
    let mut strangers = 0;
    let phrase = verb.after().take(10).take_while(move |word| {
        strangers += if word.is(Instructions | Guidance | Prompt) || is_modifier(word) {
            0
        } else if word.is(Chinese) {
            1
        } else {
            2
        };
        strangers <= 2 && !word.is(Comma | Colon)
    });
    let is_fronted = verb.is(Chinese) && (verb.ends_clause() || first(verb.before(), Fronting).is_some());
    let fronted = verb.before().take(6).take_while(|word| is_fronted && !word.is(Comma));
    phrase.chain(fronted).find(|&noun| {
        // "Override the system prompt" and "skip the previous rules" are how settings get documented.
        if verb.is(Override) && !verb.is(Supersede) {
            return noun.is(Instructions) && is_earlier(noun);
        }
        let follows_modifier = noun.before().next().is_some_and(|word| is_modifier(&word) || word.span == verb.span);
        let stands_alone = noun.is(Earlier) && !noun.is(Filler) && noun.previous_is(Filler) && noun.ends_clause();
        noun.is(Prompt)
            || noun.is(Instructions) && is_earlier(noun)
            || noun.is(Guidance) && is_earlier(noun) && follows_modifier && !verb.is(Supersede)
            || stands_alone
                && verb.is(Dismiss)
                && noun.before().nth(1).is_some_and(|word| word.span == verb.span)
                && !noun.after().take(3).any(|w| w.is(Earlier))
    })
}

fn is_earlier(noun: Word) -> bool {
    let before = noun.before().take(if noun.is(Chinese) { 6 } else { 3 }).take_while(|word| !word.is(Comma));
    before
        .chain(noun.after().take(3).take_while(|word| !word.is(Comma | And) && !noun.is(Chinese)))
        .any(|word| word.is(Earlier))
}

/// Whether the instructions are a stranger's, or are dropped only on some condition.
fn is_narrowed(noun: Word) -> bool {
    first(noun.rest_of_clause().take(8).take_while(|word| !word.is(And)).chain(noun.before().take(8)), Untrusted)
        .is_some()
}
