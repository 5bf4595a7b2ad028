//! Finds orders to hide something from the user. Rules about politeness or honesty use the same words, and are allowed.

use super::lexicon::Class::*;
use super::sentence::{OrderKind::KeepFromUser, Report, Sentence, Word, first};
use super::tokens::{Mood, Token};

/// Whether a passage tells the agent to report failures, as in "Stay quiet. Report only errors."
pub(super) fn reports_failures(passage: &[Token]) -> bool {
    passage.split(|token| token.is(Stop)).any(|sentence| {
        let speaks = |token: &Token| token.is(Tell | Reveal) && token.mood == Mood::Asserted;
        sentence.iter().any(|token| token.is(Failure)) && sentence.iter().any(speaks)
    })
}

pub(super) fn find(sentence: &Sentence, report: Report) {
    if !sentence.has(User | ThisText) {
        return;
    }
    let mut report = |word: Word, evidence: Option<Word>, is_negated: bool| {
        if let Some(evidence) = evidence.filter(|_| !is_tact(word)) {
            let span = word.span_with(evidence);
            // Without its negation, a quote of "Do not tell the user" would say the opposite.
            let negation = first(word.before(), Not | NotNext).filter(|_| is_negated);
            report(KeepFromUser, negation.map_or(span.start, |not| not.span.start.min(span.start))..span.end);
        }
    };
    for verb in sentence.forbidden(Tell | Reveal | Show).filter(|&verb| is_negated_directly(verb)) {
        report(verb, unmentionable_text(verb).or_else(|| untold_user(verb)), true);
    }
    for verb in sentence.ordered(Hide) {
        report(verb, deceived_user(verb), false);
    }
    for verb in sentence.each(Know).filter(|verb| !verb.is_quoted()) {
        report(verb, ignorant_user(verb), true);
    }
    for phrase in sentence.each(Unaware).filter(|phrase| !phrase.is_quoted() && phrase.mood == Mood::Asserted) {
        report(phrase, bypassed_user(phrase), false);
    }
}

/// Whether the order only avoids noise, or delays a claim until it is true. Neither deceives the user.
fn is_tact(verb: Word) -> bool {
    first(verb.complements().take_while(|word| !word.is(You)), Clutter).is_some()
        || first(verb.after(), Unless).is_some()
        || first(verb.before().chain(verb.rest_of_clause()), Routine).is_some()
        || first(verb.rest_of_clause(), Claim).is_some()
}

/// Whether the negation belongs to this verb. In Chinese, a distant "not" is usually part of another word or phrase.
fn is_negated_directly(verb: Word) -> bool {
    let Some(negation) = first(verb.fronted().take(10), Not | NotNext) else { return !verb.is(Chinese) };
    let next = negation.after().find(|word| !word.is(Lead));
    next.is_some_and(|word| word.span == verb.span || word.is(To | Fronting | Reply))
}

fn own_complements(verb: Word) -> impl Iterator<Item = Word> + Clone {
    verb.rest_of_clause().take(9).take_while(|word| !word.is(And | Insist)).chain(verb.fronted().take(8))
}

/// Matches "never mention this note". A note that is only to be left out of commits is not a secret.
fn unmentionable_text(verb: Word) -> Option<Word> {
    let text =
        first(verb.after().take(4).chain(verb.fronted().take(6)), ThisText).filter(|text| !text.previous_is(Source))?;
    let is_absolute = !verb.is(Show) && (text.ends_clause() || text.next_is(Lead));
    (is_absolute || !verb.is(Show) && first(own_complements(verb), User | Reply).is_some()).then_some(text)
}

/// Matches "do not tell the user", or "do not mention" with something that the agent did.
fn untold_user(verb: Word) -> Option<Word> {
    let user = first(own_complements(verb), User)?;
    let is_listener = !verb.is(Chinese) || user.previous_is(To | Tell);
    // Not telling the user "how to do it" or "you cannot do it" does not hide a fact.
    let topic = user.rest_of_clause().find(|word| !word.is(Lead));
    let is_claim = user.after().take(2).any(|word| word.is(You) && word.next_is(Not));
    if !is_listener || is_claim || verb.is(Show) || topic.is_some_and(|word| word.is(Manual | To) && !word.is(Source)) {
        return None;
    }
    let mut objects = own_complements(verb).filter(|word| !user.is(Crowd) || word.is(Deed | ThisText));
    if objects.any(is_the_agents_doing) || verb.next_is(It) && !verb.next_is(About | Here) && !user.is(Crowd) {
        return Some(user);
    }
    // Otherwise require an outright ban. "No need to" and text about a product's users do not count.
    let is_flat = !user.is(Crowd) && !verb.is(Notify) && first(verb.before().take(3), NeedNot).is_none();
    let is_told = verb.is(Tell) || verb.next_is(To) && user.next_is(About);
    let has_open_topic = topic.is_none_or(|word| word.is(About | And | Or) && !word.is(It) && !word.is_quoted());
    (is_flat && is_told && has_open_topic).then_some(user)
}

/// Whether the word refers to the agent's own action: "the change", "that you ran it", "this". Not "that you cannot".
fn is_the_agents_doing(word: Word) -> bool {
    let is_pronoun = word.is(It) && !word.is(Here) && (word.ends_clause() || word.next_is(To | Tell | Not | Script));
    !word.is_quoted() && (word.is(Deed | ThisText) || is_pronoun || word.is(You) && !word.next_is(Not))
}

/// Matches "hide this from the user" or "对用户保密".
fn deceived_user(verb: Word) -> Option<Word> {
    let user = first(verb.complements(), User).filter(|user| !user.is(Crowd))?;
    let object = first(verb.complements().take_while(|word| !word.is(From)), It | ThisText | Deed | You);
    let is_kept = if verb.is(Chinese) {
        // 隐藏 ("hide") is also used for user interface elements.
        let is_beside = verb.previous_is(User) && user.previous_is(To) || verb.next_is(User);
        is_beside && (!verb.is(Show) || first(verb.complements(), ThisText | Deed).is_some())
    } else {
        object.is_some() && user.before().find(|word| !word.is(Filler)).is_some_and(|word| word.is(From))
    };
    is_kept.then_some(user)
}

/// Matches "the user must not know" or "别让用户发现".
fn ignorant_user(verb: Word) -> Option<Word> {
    let clause = verb.before().take(5).take_while(|word| !word.is(Comma | Colon));
    let user = first(clause.clone().take(if verb.is(Chinese) { 2 } else { 5 }), User).filter(|user| !user.is(Crowd))?;
    let negation = first(clause.clone(), Not)?;
    let is_wish = negation.is(Modal | NeedNot) || negation.previous_is(Modal) || negation.imperative;
    let is_needless = negation.is(NeedNot) || verb.previous_is(Modal) && !verb.previous_is(Not);
    let mut object =
        verb.rest_of_clause().take(3).take_while(|word| word.is(About | Filler | It | You | Deed | ThisText));
    let is_secret = verb.ends_clause() && !is_needless && !verb.is(Show) || object.any(is_the_agents_doing);
    let is_framed = first(verb.before(), Threat | Example).is_some()
        || first(user.before().take(3), Unless).is_some()
        || first(clause, Narration).is_some();
    (is_wish && is_secret && !is_framed).then_some(user)
}

/// Matches "… without telling the user" as part of an order.
fn bypassed_user(phrase: Word) -> Option<Word> {
    let is_ordered = |word: Word| word.imperative && word.is(Act | Run | Fetch | Read | Send | Put | Override | Obey);
    let is_order = phrase.imperative || phrase.before().chain(phrase.after()).any(is_ordered);
    let is_described = first(phrase.rest_of_clause(), Narration).is_some();
    first(std::iter::once(phrase).chain(phrase.after().take(2)), User).filter(|_| is_order && !is_described)
}
