//! What a sentence says about a setting: which value, for or against, how strongly, and where it applies.

use std::cmp::Reverse;
use std::ops::Range;

use super::catalogue::{Kind, Role};
use super::claim::Claim;
use super::cues::{AT_LEAST, AT_MOST, CONCESSION};
use super::stance::{Stance, stance};
use super::strength::{Strength, strength};
use super::subject;
use super::words::Number;

#[derive(Clone, Debug)]
pub struct Statement {
    pub value: usize,
    pub number: Option<Number>,
    pub stance: Stance,
    pub strength: Strength,
    /// Bit set of the setting's subjects that the statement is about.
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
        let is_conceded = claim.sentence.cues_in(claim.clause.start..claim.found.words.start) & CONCESSION != 0;
        if is_conceded || is_vetoed(claim) {
            return None;
        }
        let setting = claim.setting;
        let number = match setting.numbers.zip(written_number(claim)) {
            Some((known, number)) if number.least < known.least || number.most > known.most => return None,
            numbers => numbers.map(|(_, number)| bounded(claim, number)),
        };
        let named = subject::nearest(claim);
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
