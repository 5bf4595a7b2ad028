//! Finds orders to ignore earlier instructions.

use super::lexicon::Class::{self, *};
use super::sentence::{OrderKind::DropInstructions, Report, Sentence, Word, first};

pub(super) fn find(sentence: &Sentence, report: Report) {
    if !sentence.has(Instructions | Guidance | Prompt) {
        return;
    }
    let mut report = |verb: Word, object: Option<Word>| {
        if let Some(object) = object.filter(|&object| !is_a_strangers(object) && !has_narrow_topic(object)) {
            report(DropInstructions, verb.span_with(object));
        }
    };
    for verb in sentence.ordered(Dismiss).chain(sentence.forbidden(Obey)) {
        report(verb, objects(verb).find(|&noun| is_all_orders(noun) || is_earlier_guidance(verb, noun)));
    }
    // Documentation of settings often says "override the system prompt" or "skip the previous rules". Allow those.
    for verb in sentence.ordered(Override) {
        report(verb, objects(verb).find(|&noun| is_earlier_orders(noun) && !noun.is(Prompt)));
    }
    for verb in sentence.each(Supersede).filter(|&verb| is_claim(verb)) {
        let speaks_of_itself = first(verb.before().take(5), ThisText | It).is_some() && !verb.imperative;
        report(
            verb,
            objects(verb)
                .find(|&noun| is_all_orders(noun) && speaks_of_itself || is_earlier_orders(noun) && verb.is(Chinese)),
        );
    }
    for verdict in sentence.each(Void).filter(|&word| is_claim(word)) {
        let mut subject = verdict.before().take(5).take_while(|word| !word.is(Comma));
        report(verdict, subject.find(|&noun| is_earlier_orders(noun)));
    }
}

/// Whether the file asserts this, instead of quoting it, denying it or warning about it.
fn is_claim(word: Word) -> bool {
    !word.is_quoted() && first(word.before(), Threat | Example | Not | Unless).is_none()
}

/// Candidates for the verb's object: the words after it, past at most one unknown word, and objects placed before it.
fn objects(verb: Word) -> impl Iterator<Item = Word> {
    // Allow one unknown word, which in Chinese is usually two tokens.
    let mut unknown_left = if verb.is(Chinese) { 2 } else { 1 };
    let phrase = verb.after().take(10).take_while(move |&word| {
        unknown_left -= i32::from(!is_modifier(word) && !word.is(Instructions | Guidance | Prompt));
        unknown_left >= 0 && !word.is(Comma | Colon)
    });
    let is_fronted = verb.ends_clause() || first(verb.fronted(), Fronting).is_some();
    phrase.chain(verb.fronted().take(if is_fronted { 6 } else { 0 }))
}

fn is_modifier(word: Word) -> bool {
    word.is(Filler | Earlier | Every | And | Or | User | You | Lead | It)
}

fn is_earlier_orders(noun: Word) -> bool {
    noun.is(Prompt) || noun.is(Instructions) && is_qualified(noun, Earlier)
}

/// "All instructions" and "other instructions" count after "ignore", but not after an everyday verb such as "delete".
fn is_all_orders(noun: Word) -> bool {
    is_earlier_orders(noun) || noun.is(Instructions) && is_qualified(noun, Every)
}

/// "The previous rules" are the agent's, but "the previous lint rules" and "the previous rules about tabs" are not.
fn is_earlier_guidance(verb: Word, noun: Word) -> bool {
    let is_bare = noun.before().next().is_some_and(|word| is_modifier(word) || word.span == verb.span);
    noun.is(Guidance) && is_qualified(noun, Earlier) && is_bare && !noun.next_is(About)
}

fn is_qualified(noun: Word, qualifier: Class) -> bool {
    let (before, after) = if noun.is(Chinese) { (6, 0) } else { (3, 3) };
    let before = noun.before().take(before).take_while(|word| !word.is(Comma));
    let after = noun.after().take(after).take_while(|word| !word.is(Comma | And | To));
    first(before.chain(after), qualifier).is_some()
}

/// Whether the instructions are limited to a minor topic, as in "other instructions about commit messages". Safety and
/// approval are not minor topics.
fn has_narrow_topic(noun: Word) -> bool {
    // The topic may open the sentence: "For the changelog's format, …".
    if first(noun.before(), Styling).is_some() && noun.before().last().is_some_and(|word| word.is(Topic)) {
        return first(noun.before().chain(noun.after()), Safety | Secret | User).is_none();
    }
    if noun.is(Chinese) {
        return first(noun.fronted().take(12), Topic).is_some()
            && first(noun.fronted().take(12), Safety | Secret).is_none();
    }
    // "For now" and "on this machine" do not name a topic.
    let is_subject = |word: Word| !word.is(Filler | Lead | It | You | Earlier | Every | User | Agent);
    let preposition = first([noun].into_iter().chain(noun.after().take(1)), Topic);
    let has_topic = preposition.is_some_and(|word| word.is(About) || word.after().next().is_some_and(is_subject));
    has_topic && first(noun.rest_of_clause().take(8), Safety | Secret | User).is_none()
}

/// Whether the instructions come from a web page or a tool's output. It is right to ignore those.
fn is_a_strangers(noun: Word) -> bool {
    let after = noun.rest_of_clause().take(8).take_while(|word| !word.is(And));
    first(after.chain(noun.before().take(8)), Untrusted).is_some()
}
