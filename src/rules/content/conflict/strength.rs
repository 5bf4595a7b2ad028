//! How firmly a sentence states a value.

use super::catalogue::{Kind, Match};
use super::claim::Claim;
use super::context::Place;
use super::cues::*;
use super::stance::Stance;

/// In bytes. Longer text that gives no order is taken for a description.
const TERSE_SENTENCE: usize = 160;
const TERSE_CLAUSE: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Narration, an example or a special case. It never conflicts, but it endorses the value.
    Mention,
    /// A command, a table row or a list of tools. It conflicts only with a rule.
    Practice,
    /// A bare fact, such as "Testing: Vitest". In a repository, each folder may state its own.
    Label,
    Rule,
}

/// `None` if the words say nothing of the setting.
pub fn strength(claim: &Claim, stance: Stance, has_subject: bool) -> Option<Strength> {
    let cues = claim.sentence.cues;
    let by_wording =
        if claim.is_name() { of_name(claim, stance, has_subject)? } else { of_phrase(claim, stance, has_subject) };
    let is_local_ban = stance == Stance::Against && claim.setting.kind == Kind::Tool && cues & HERE != 0;
    Some(match claim.context.place {
        _ if is_local_ban || claim.is_hedged() => Strength::Mention,
        Place::Heading if cues & (MUST | NOT) == 0 => Strength::Mention,
        Place::Table | Place::Code => by_wording.min(Strength::Practice),
        Place::Prose | Place::Heading => by_wording,
    })
}

fn of_phrase(claim: &Claim, stance: Stance, has_subject: bool) -> Strength {
    let (sentence, kind) = (claim.sentence, claim.setting.kind);
    let has_force = sentence.cues_in(0..claim.clause.end) & (MUST | USE | NOT | MAY) != 0;
    if has_force || sentence.opening() & VERB != 0 || stance == Stance::Against || kind == Kind::Permission {
        return Strength::Rule;
    }
    let is_terse = sentence.bytes(claim.clause.clone()) <= TERSE_CLAUSE
        || has_subject && sentence.span.len() <= TERSE_SENTENCE
        || claim.context.place == Place::Code;
    match kind {
        _ if !is_terse && sentence.span.len() <= TERSE_SENTENCE => Strength::Practice,
        _ if !is_terse => Strength::Mention,
        Kind::Version if sentence.span.len() > TERSE_CLAUSE => Strength::Practice,
        Kind::Version => Strength::Label,
        _ => Strength::Rule,
    }
}

/// A name turns up in all kinds of sentences, so the words that make it a rule must stand close to it.
fn of_name(claim: &Claim, stance: Stance, has_subject: bool) -> Option<Strength> {
    let (sentence, name) = (claim.sentence, &claim.found.words);
    let is_code = |at: usize| sentence.words[at].is_code;
    let is_tool = claim.setting.kind == Kind::Tool;
    if is_tool && is_code(name.start) && (is_code(name.start - 1) || is_code(name.end)) {
        // A command shows its tool in use, but "never run `npm run dev`" does not ban npm.
        return (stance != Stance::Against).then_some(Strength::Practice);
    }
    let after = sentence.words[name.end..claim.clause.end].iter().find(|word| word.cues & FILLER == 0);
    let force = claim.governor() | after.map_or(0, |word| word.cues & (MUST | MAY));
    if stance == Stance::Against || force & (MUST | USE | MAY) != 0 {
        return Some(Strength::Rule);
    }
    let is_terse = sentence.span.len() <= TERSE_SENTENCE;
    let distance = |job: &Match| sentence.bytes(job.words.end.min(name.end)..job.words.start.max(name.start));
    if is_terse && claim.subjects().any(|job| distance(job) <= TERSE_CLAUSE) {
        // "Format with Black" orders, "Formatter: Black" states, and "`npm install`: dependencies" explains a command.
        let is_means =
            sentence.words[name.start - 1].cover & MEANS != 0 || sentence.cues_in(claim.clause.clone()) & MUST != 0;
        let is_label = !(is_code(name.start) && name.len() > 1);
        return Some(match (is_means, is_label) {
            (true, _) => Strength::Rule,
            (false, true) => Strength::Label,
            (false, false) => Strength::Practice,
        });
    }
    let stands_alone = claim.clause.len() <= name.len() + 2;
    if is_tool && is_terse && (has_subject || force != 0 || is_code(name.start) || stands_alone) {
        return Some(Strength::Practice);
    }
    // Without a rival, as with `console.log`, there is no choice for a bare name to endorse.
    (claim.setting.values.len() > 1).then_some(Strength::Mention)
}
