//! Whether a sentence is for or against a value.

use super::catalogue::{Kind, Role};
use super::claim::Claim;
use super::cues::*;

/// The maximum number of words between a banned value and the edge of its clause: "Don't commit anything yet".
const FEW_WORDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stance {
    /// For an action that may need permission, this means "do it without asking".
    For,
    Allowed,
    Against,
}

/// Returns `None` if the sentence is neither for nor against the value.
pub fn stance(claim: &Claim) -> Option<Stance> {
    let (sentence, own_cues) = (claim.sentence, claim.sentence.cues_in(claim.clause.clone()));
    let negates_itself = sentence.negates(&claim.found.words)
        || claim.is_name() && own_cues & (MUST | NOT) == 0 && claim.governor() & NOT != 0
        || claim.is_rejected_later();
    let is_negated = if claim.context.lists_as_ban(sentence) {
        // Under "Don't", "skip the tests" is negated twice.
        !(negates_itself && sentence.cues_in(0..claim.found.words.start) & OMIT != 0)
    } else {
        negates_itself
    };
    let is_against = is_negated != matches!(claim.found.role, Role::Opposite(_));
    match claim.setting.kind {
        Kind::Permission => permission(claim, is_against),
        // "Never exceed 100" sets the limit to 100.
        Kind::Limit => Some(Stance::For),
        _ if claim.is_name() && is_negated && !is_banned_outright(claim) => None,
        Kind::Tool if is_against && is_qualified(claim) => None,
        _ if is_against => Some(Stance::Against),
        _ if own_cues & MAY != 0 => Some(Stance::Allowed),
        _ => Some(Stance::For),
    }
}

/// Whether the value itself is banned. "Never use npm" bans npm, but "never assume npm" does not.
fn is_banned_outright(claim: &Claim) -> bool {
    let is_listed = claim.context.lists_as_ban(claim.sentence) && claim.found.words.start <= FEW_WORDS;
    is_listed || claim.governor() & (NOT | BANNED) != 0 || claim.sentence.bans_afterwards(&claim.found.words)
}

/// Whether a ban covers only one use of a tool: "Don't run Vitest in watch mode", but not "never use npm for installs".
fn is_qualified(claim: &Claim) -> bool {
    let rest = claim.found.words.end..claim.clause.end;
    let goes_on_to_its_job = claim.matches.iter().any(|found| rest.contains(&found.words.start));
    let cues = claim.sentence.cues_in(rest.clone());
    (rest.len() > 2 || cues & MEANS != 0) && !goes_on_to_its_job && cues & (OR | BANNED | HERE) == 0
}

fn permission(claim: &Claim, is_against: bool) -> Option<Stance> {
    let (sentence, words) = (claim.sentence, &claim.found.words);
    let consent = consent(claim);
    if consent & ASK != 0 {
        return Some(Stance::Against);
    }
    if consent & UNASKED != 0 {
        return Some(if is_against { Stance::Against } else { Stance::For });
    }
    // "Run the linter before committing" does not say whether to commit.
    let lead_up = sentence.cues_in(words.start.saturating_sub(2)..words.start + 1);
    if lead_up & BEFORE != 0 || sentence.cues_in(words.start..words.end + 1) & BEFOREHAND != 0 {
        return None;
    }
    if is_against {
        let is_bare = sentence.cues & PROVISO == 0 && claim.clause.end <= words.end + FEW_WORDS;
        return (is_bare && is_banned_outright(claim) || matches!(claim.found.role, Role::Opposite(_)))
            .then_some(Stance::Against);
    }
    // The first value of a permission setting only names the action, so it also needs a cue for a routine. The other
    // values are phrases that already tell the agent to act.
    let is_ordered = claim.found.role != Role::Value(0) || sentence.cues_in(0..claim.clause.end) & ROUTINE != 0;
    is_ordered.then_some(Stance::For)
}

/// The nearest cues about asking first. In "commit, but do not push unless asked", they apply only to pushing.
fn consent(claim: &Claim) -> u64 {
    let (sentence, context) = (claim.sentence, claim.context);
    let taken = sentence.actions().fold(0, |cues, action| cues | sentence.cues_in(sentence.clause(&action.words)));
    let nearest_first =
        [sentence.cues_in(claim.clause.clone()), sentence.cues & !taken, context.next_cues, context.cues];
    nearest_first.into_iter().find(|cues| cues & (ASK | UNASKED) != 0).unwrap_or(0)
}
