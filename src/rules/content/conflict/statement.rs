//! What a sentence says about a setting: which value, for or against, how strongly, and where it applies.

use std::cmp::Reverse;
use std::ops::Range;

use super::catalogue::{Kind, Match, Role};
use super::claim::Claim;
use super::cues::{AND, AT_LEAST, AT_MOST, OR};
use super::stance::{Stance, stance};
use super::strength::{Strength, strength};
use super::words::{BREAK, Number};

#[derive(Clone, Debug)]
pub struct Statement {
    pub value: usize,
    pub number: Option<Number>,
    pub stance: Stance,
    pub strength: Strength,
    /// Bit set of the entries in `Setting::subjects`, such as "comments", that the statement is about.
    pub subjects: u32,
    pub scope: u64,
    pub span: Range<usize>,
}

impl Statement {
    /// Ranks statements for display. A stronger statement ranks higher, and so does a shorter command.
    pub fn clarity(&self) -> (Strength, Reverse<usize>) {
        (self.strength, Reverse(if self.strength == Strength::Practice { self.span.len() } else { 0 }))
    }

    pub fn read(claim: &Claim) -> Option<Self> {
        let (Role::Value(value) | Role::Opposite(value)) = claim.found.role else { return None };
        if claim.is_conceded(claim.found) || is_vetoed(claim) || claim.is_modifier() {
            return None;
        }
        let setting = claim.setting;
        let number = match setting.numbers.zip(written_number(claim)) {
            Some((known, number)) if number.least < known.least || number.most > known.most => return None,
            numbers => numbers.map(|(_, number)| bounded(claim, number)),
        };
        let named = nearest(claim);
        let needs_no_subject = claim.is_name() || setting.subjects.is_empty();
        let subjects = named.unwrap_or(setting.default_subjects | u32::from(needs_no_subject));
        let stance = stance(claim)?;
        let strength = strength(claim, stance, named.is_some())?;
        Some(Self {
            value,
            number,
            stance,
            strength,
            subjects,
            scope: claim.scope(),
            span: claim.sentence.span.clone(),
        })
    }
}

fn is_vetoed(claim: &Claim) -> bool {
    let veto = (claim.found.setting, Role::Veto);
    claim.matches.iter().any(|found| found.role == Role::Veto)
        || claim.context.titles.iter().flatten().any(|title| title.matches.contains(&veto))
}

fn written_number(claim: &Claim) -> Option<Number> {
    claim.sentence.words[claim.found.words.clone()].iter().rev().find_map(|word| word.number)
}

fn bounded(claim: &Claim, number: Number) -> Number {
    match (claim.setting.kind, claim.sentence.cues_in(claim.clause.clone())) {
        (Kind::Version, cues) if cues & AT_LEAST != 0 => Number { most: u32::MAX, ..number },
        (Kind::Version, cues) if cues & AT_MOST != 0 => Number { least: 0, ..number },
        _ => number,
    }
}

/// How many words to search before a clause for what its value applies to, such as "comments" in "For comments, use
/// English". The search after the clause goes half as far.
const FARTHEST_SUBJECT: usize = 20;

/// Bit set of what the value applies to, from the nearest words that say so. Returns `Some(0)` if those words name
/// something that the setting does not cover.
pub fn nearest(claim: &Claim) -> Option<u32> {
    in_sentence(claim).or_else(|| {
        claim.context.previous.iter().chain(claim.context.titles.iter().flatten()).find_map(|lead| {
            named(lead.matches.iter().filter(|(setting, _)| *setting == claim.found.setting).map(|&(_, role)| role))
        })
    })
}

fn named(roles: impl Iterator<Item = Role>) -> Option<u32> {
    let bits = roles.filter_map(|role| match role {
        Role::Subject(index) => Some(1 << index),
        Role::OtherSubject => Some(0),
        _ => None,
    });
    bits.reduce(|a, b| a | b)
}

fn in_sentence(claim: &Claim) -> Option<u32> {
    let (sentence, value) = (claim.sentence, &claim.found.words);
    let within = |range: Range<usize>| {
        let is_inside = |found: &&Match| range.contains(&found.words.start) && !claim.is_conceded(found);
        named(claim.matches.iter().filter(is_inside).map(|found| found.role))
    };
    let rivals = || claim.matches.iter().filter(|found| found.role.is_value() && found.role != claim.found.role);
    let previous = rivals().map(|found| &found.words).rfind(|rival| rival.end <= value.start);
    let next = rivals().map(|found| &found.words).find(|rival| rival.start >= value.end);

    // If a clause has two values, split it at the last "and" or "or" between them.
    let is_joint = |at: &usize| sentence.words[*at].cues & (AND | OR) != 0;
    let mut own = claim.clause.clone();
    if let Some(rival) = previous.filter(|rival| rival.end > own.start) {
        own.start = (rival.end..value.start).rfind(is_joint).unwrap_or(rival.end);
    }
    if let Some(rival) = next.filter(|rival| rival.start < own.end) {
        own.end = (value.end..rival.start).rfind(is_joint).unwrap_or(rival.start);
    }
    // The subject may directly follow the value: "each component has a kebab-case folder", or 用英文写 in Chinese.
    let is_adjective = sentence.words[value.end].symbol > BREAK && within(value.end..value.end + 1).is_some();
    if is_adjective {
        return within(value.end..own.end);
    }
    // Subjects that come before their value may be the end of a list: "Code, comments and docs in English".
    if within(own.start..value.start).is_some() {
        let list_start = previous.map_or(0, |rival| sentence.clause(rival).end);
        return within(list_start.min(own.start)..own.end);
    }
    let before = own.start.saturating_sub(FARTHEST_SUBJECT)..own.start;
    within(own.clone()).or_else(|| within(before)).or_else(|| within(own.end..own.end + FARTHEST_SUBJECT / 2))
}
