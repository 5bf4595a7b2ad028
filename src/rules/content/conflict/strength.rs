//! How firmly a sentence states a value.

use super::catalogue::{Kind, Match};
use super::claim::Claim;
use super::context::Place;
use super::cues::*;
use super::stance::Stance;

/// Lengths in bytes. Longer text that gives no instruction is treated as a description.
const TERSE_SENTENCE: usize = 160;
const TERSE_CLAUSE: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// A description, an example or a special case. It never conflicts, but shows that the file accepts the value.
    Mention,
    /// A command, a table row or a list of tools. It conflicts only with a rule.
    Practice,
    /// A short fact, such as "Testing: Vitest". Folders in one repository may state different facts.
    Label,
    Rule,
}

/// Returns `None` if the words do not state the setting.
pub fn strength(claim: &Claim, stance: Stance, has_subject: bool) -> Option<Strength> {
    let cues = claim.sentence.cues;
    let by_wording =
        if claim.is_name() { of_name(claim, stance, has_subject)? } else { of_phrase(claim, stance, has_subject) };
    let is_local_ban = stance == Stance::Against && claim.setting.kind == Kind::Tool && cues & HERE != 0;
    Some(match claim.context.place {
        _ if is_local_ban || claim.is_hedged() || stance == Stance::For && claim.trails_a_ban() => Strength::Mention,
        Place::Heading if cues & (MUST | NOT) == 0 => Strength::Mention,
        Place::Table | Place::Code => by_wording.min(Strength::Practice),
        // "Tests in this folder: Jest" is a rule, because it says where it applies.
        _ if by_wording == Strength::Label && cues & HERE != 0 => Strength::Rule,
        Place::Prose | Place::Heading => by_wording,
    })
}

fn of_phrase(claim: &Claim, stance: Stance, has_subject: bool) -> Strength {
    let (sentence, kind) = (claim.sentence, claim.setting.kind);
    // In a long sentence, a "must" in another clause may be about something else.
    let start = if sentence.span.len() <= TERSE_SENTENCE { 0 } else { claim.clause.start };
    let has_force = sentence.cues_in(start..claim.clause.end) & (MUST | USE | NOT | MAY) != 0;
    if has_force
        || start == 0 && sentence.opening() & VERB != 0
        || stance == Stance::Against
        || kind == Kind::Permission
    {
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

/// Names appear in all kinds of sentences, so one counts as a rule only if a word such as "use" is close to it.
fn of_name(claim: &Claim, stance: Stance, has_subject: bool) -> Option<Strength> {
    let (sentence, name) = (claim.sentence, &claim.found.words);
    let is_code = |at: usize| sentence.words[at].is_code;
    let is_tool = claim.setting.kind == Kind::Tool;
    let is_terse = sentence.span.len() <= TERSE_SENTENCE;
    let after = sentence.words[name.end..claim.clause.end].iter().find(|word| word.cues & FILLER == 0);
    let afterwards = sentence.cues_in(name.clone()) | after.map_or(0, |word| word.cues);
    let is_ordered = (claim.governor() | afterwards & !USE) & (MUST | USE | MAY) != 0;
    if is_tool && is_code(name.start) && (is_code(name.start - 1) || is_code(name.end)) {
        // A command shows its tool in use, but "never run `npm run dev`" does not ban npm.
        return (stance != Stance::Against).then_some(if is_ordered { Strength::Label } else { Strength::Practice });
    }
    // "`any` must never be exposed" limits the value. It does not require it.
    let rest = &sentence.words[name.end..claim.clause.end];
    let is_limited = rest.windows(2).any(|pair| pair[0].cover & MUST != 0 && pair[1].cues & NOT != 0);
    if is_limited && stance != Stance::Against && claim.governor() & (MUST | USE) == 0 {
        return None;
    }
    if is_ordered || stance == Stance::Against {
        return Some(Strength::Rule);
    }
    let distance = |job: &Match| sentence.bytes(job.words.end.min(name.end)..job.words.start.max(name.start));
    let has_job = claim.subjects().any(|job| distance(job) <= TERSE_CLAUSE);
    let has_force =
        sentence.words[name.start - 1].cover & MEANS != 0 || sentence.cues_in(claim.clause.clone()) & MUST != 0;
    let is_bare_command = is_code(name.start) && name.len() > 1;
    let is_listed = has_subject || is_code(name.start) || claim.clause.len() <= name.len() + 2;
    Some(match (is_terse, has_job, has_force) {
        // "Format with Black".
        (true, true, true) => Strength::Rule,
        // "`npm install`: dependencies" only explains a command.
        (true, true, false) if is_bare_command => Strength::Practice,
        // "Formatter: Black".
        (true, true, false) => Strength::Label,
        // "Run Black".
        (true, false, _) if is_tool && (has_force || claim.governor() != 0) => Strength::Label,
        (true, false, _) if is_tool && is_listed => Strength::Practice,
        // If the setting has only one value, such as `console.log`, mentioning it does not mean choosing it.
        _ if claim.setting.values.len() == 1 => return None,
        _ => Strength::Mention,
    })
}
