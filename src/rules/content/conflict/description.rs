//! Tells rules from the text around them: descriptions, history and stated exceptions.

use std::ops::Range;

use super::clauses::Clause;
use super::marker::Marker;
use super::roles::{Part, Role};
use super::tokens::{Kind, Spelling, Token};
use super::words::Ending;

/// "The cache does not expire" and "it never stores keys" tell what something does, not what to do.
pub(super) fn only_describes(clause: &Clause, is_listed_item: bool) -> bool {
    use Marker::{Banned, Describes, Do, Is, May, Must, Never, Omit, Prefer, The, Use};
    // "No setup needed"
    if clause.starts_with(Marker::Not)
        && clause.main().last().is_some_and(|token| token.is(Must) && token.ending == Ending::Ed)
    {
        return !clause.has(Marker::Approval);
    }
    if clause.has(Must)
        || clause.has(Banned)
        || clause.is_imperative()
        || clause.opening().is_some_and(|token| token.is(Never))
    {
        return false;
    }
    let after_never = clause.main().skip_while(|token| !token.is(Never)).nth(1);
    let is_habit = after_never.is_some_and(|verb| verb.ending == Ending::S);
    let has_plain_verb = [Is, Use, Do, May, Never].into_iter().any(|marker| clause.has(marker));
    let has_unit = clause.main().any(|token| token.concept().is_some_and(|concept| concept.unit.is_some()));
    let has_subject = clause.opening().is_some_and(|token| token.is(The) && token.spelling != Spelling::Han);
    let reports = |token: &Token| match token.ending {
        Ending::S => matches!(token.marker(), Some(Prefer | May | Never | Omit)),
        Ending::Ed => token.is(Omit) && !clause.has(Is) && !clause.has(Marker::Colon),
        Ending::Ing => token.is(Omit) && clause.has(Is),
        Ending::None => false,
    };
    // "Every view is a function" lays down a convention.
    (clause.has(Describes) && !(clause.starts_with(Marker::Every) && clause.main().any(is_copula)))
        || clause.opening().is_some_and(|token| token.is(Marker::It))
        || clause.main().any(reports)
        || is_habit
        || (has_subject && !has_plain_verb && !has_unit && !is_listed_item)
}

fn is_copula(token: &Token) -> bool {
    token.kind == Kind::Marker(Marker::IsA)
}

/// "We used Yarn until last year."
pub(super) fn is_mention(clause: &Clause) -> bool {
    let is_past_verb = |pair: &[Part]| {
        let (verb, next) = (pair[0].0, pair[1].0);
        verb.ending == Ending::Ed
            && pair[0].1 == Role::Core
            && (verb.is(Marker::Use) || (verb.is_action() && next.marker().is_some()))
    };
    let has_present_verb =
        clause.has(Marker::Is) || clause.has(Marker::Do) || clause.has(Marker::Colon) || clause.sets_force();
    // "We evaluated Yarn"
    let tells_deed = match clause.parts() {
        [(who, _), (verb, _), ..] => who.is(Marker::Filler) && verb.ending == Ending::Ed && verb.marker().is_none(),
        _ => false,
    };
    let is_past = clause.parts().iter().any(|(token, _)| token.is(Marker::Mention))
        || (!has_present_verb && (tells_deed || clause.parts().windows(2).any(is_past_verb)));
    let is_order = clause.is_imperative()
        || clause.has(Marker::Must)
        || clause.has(Marker::Never)
        || clause.starts_with(Marker::Approval);
    is_past && (!is_order || clause.starts_with(Marker::Mention))
}

/// "Are the tests green?" and the excuse in `"It's small, skip the review"` are nobody's rule.
pub(super) fn is_question_or_quotation(text: &str, sentence: &Range<usize>) -> bool {
    let (before, own) = (&text[..sentence.start], &text[sentence.clone()]);
    let is_quoted_speech = before.ends_with(['"', '“', '「'])
        && own.split(['"', '”', '」']).next().is_some_and(|quoted| quoted.split(' ').count() > 3);
    is_quoted_speech || own.ends_with(['?', '？'])
}

/// A rule that admits an exception may have been written with the other rule in mind. "Unless I ask" is a permission.
pub(super) fn states_exception(tokens: &[Token]) -> bool {
    const REACH_OF_UNLESS: usize = 7;
    let is_near_approval =
        |at: usize| tokens[at..].iter().take(REACH_OF_UNLESS).any(|token| token.is(Marker::Approval));
    let after_bracket = tokens.iter().skip_while(|token| !token.is(Marker::Open));
    let mut in_brackets = after_bracket.take_while(|token| !token.is(Marker::Close));
    in_brackets.any(|token| token.is(Marker::May) || token.is(Marker::Needless))
        || tokens.iter().enumerate().any(|(at, token)| token.is(Marker::Except) && !is_near_approval(at))
}
