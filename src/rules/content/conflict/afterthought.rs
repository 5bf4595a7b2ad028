//! Finds the cases that the words after a rule bring up, since any of them may be an exception to it.

use super::directive::Term;
use super::force::Force;
use super::marker::Marker;
use super::roles::Role;
use super::sentence::Sentence;
use super::tokens::{Kind, Token};
use super::vocabulary::Id;
use super::words::Ending;

const MOST_AFTERTHOUGHTS: usize = 12;

/// The new words in the rest of the sentence and in the next one, for the rule in the clause at `index`.
pub(super) fn afterthoughts(sentence: &Sentence, index: usize, force: Force, terms: &[Term]) -> Vec<Id> {
    let is_own = |id: Id| terms.iter().any(|term| term.id == id && term.role < Role::Aside);
    let asides = sentence.clauses[index].parts().iter().filter(|part| part.1 == Role::Aside);
    let later = sentence.clauses[index + 1..].iter().flat_map(|clause| clause.parts());
    let rest = asides.chain(later).map(|part| part.0);
    let starts_line = |token: &Token| sentence.text[..token.span.start].ends_with('\n');
    let is_next_a_new_rule = sentence.next.first().is_some_and(|token| token.is_bare_verb() && starts_line(token));
    let next = sentence.next.iter().filter(|_| !is_next_a_new_rule);
    cases(rest, force, is_own).chain(cases(next, force, is_own)).take(MOST_AFTERTHOUGHTS).collect()
}

fn cases<'a>(
    remark: impl Iterator<Item = &'a Token> + Clone,
    force: Force,
    is_own: impl Fn(Id) -> bool + Copy,
) -> impl Iterator<Item = Id> {
    let may_except = !remark.clone().any(includes) && !only_goes_on(remark.clone(), force, is_own);
    let words = remark.take_while(move |_| may_except).filter(|token| token.is_telling()).filter_map(Token::id);
    words.filter(move |&id| !is_own(id))
}

/// "…, tests too", "…, tests included" and "…, such as tests".
fn includes(token: &Token) -> bool {
    let is_participle = token.is(Marker::Do) && matches!(token.ending, Ending::Ed | Ending::Ing);
    is_participle || matches!(token.kind, Kind::Marker(Marker::Even | Marker::Also | Marker::Aside | Marker::Always))
}

/// A purpose, a next step, a further ban or what to do instead of the banned thing takes nothing back.
fn only_goes_on<'a>(
    remark: impl Iterator<Item = &'a Token> + Clone,
    force: Force,
    is_own: impl Fn(Id) -> bool,
) -> bool {
    let is_link =
        |token: &&Token| matches!(token.marker(), Some(Marker::Comma | Marker::Pause | Marker::And | Marker::Filler));
    let Some(opening) = remark.clone().find(|token| !is_link(token)) else { return true };
    let has = |marker| remark.clone().any(|token| token.is(marker));
    if has(Marker::May) || has(Marker::Only) || has(Marker::If) || has(Marker::IfEnd) {
        return false;
    }
    let is_negative = remark.clone().filter_map(Token::marker).any(Marker::negates);
    if force == Force::Forbid {
        let returns_to_it = has(Marker::It) || remark.clone().filter_map(Token::id).any(is_own);
        has(Marker::Never) || (opening.is_bare_verb() && !returns_to_it)
    } else {
        let bans_another_deed = has(Marker::Never)
            && !has(Marker::Place)
            && remark.clone().any(|token| token.is_action() && !token.id().is_some_and(&is_own));
        opening.is(Marker::So)
            || bans_another_deed
            || (opening.is_bare_verb() && !is_negative && !has(Marker::Place) && !has(Marker::Omit))
    }
}
