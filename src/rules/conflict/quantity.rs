//! Reads a number, with its unit and bounds, as the range of values that it allows.

use std::ops::Range;

use super::clauses::{Clause, Role};
use super::marker::Marker;
use super::tokens::{Kind, Spelling, Token};
use super::vocabulary::Id;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Measure {
    /// A section of `data/units.txt`.
    Unit(&'static str),
    /// A version of the named thing.
    Version(Id),
    Count,
}

#[derive(Clone, Debug)]
pub(super) struct Quantity {
    pub measure: Measure,
    low: f64,
    high: f64,
    /// The number and its unit.
    pub span: Range<usize>,
}

impl Quantity {
    pub(super) fn excludes(&self, other: &Self) -> bool {
        self.high < other.low || other.high < self.low
    }

    pub(super) fn bound_in_words(&self) -> &'static str {
        match (self.low.is_finite(), self.high.is_finite()) {
            (true, false) => "at least ",
            (false, true) => "at most ",
            _ => "",
        }
    }
}

/// The clause's quantity. Several numbers that are not one range are too hard to pair with their subjects.
pub(super) fn quantity(clause: &Clause, is_negated: bool, text: &str) -> Option<Quantity> {
    let is_number = |token: &Token| matches!(token.kind, Kind::Number(_));
    if !clause.main().any(is_number) {
        return None;
    }
    let tokens: Vec<&Token> = clause.parts.iter().filter(|part| part.1 <= Role::Place).map(|part| part.0).collect();
    let first = tokens.iter().position(|token| is_number(token))?;
    let last = tokens.iter().rposition(|token| is_number(token))?;
    if last - first > 2 || is_inside_code(&tokens, first) {
        return None;
    }
    let unit = tokens.iter().skip(last + 1).take(2).find_map(|token| Some((token.concept()?.unit?, token.span.end)));
    let (measure, size) = match (unit, versioned_name(&tokens[..first])) {
        (Some(((measure, size), _)), _) => (Measure::Unit(measure), size),
        (None, Some(name)) => (Measure::Version(name), 1.0),
        (None, None) => (Measure::Count, 1.0),
    };
    let value = |at: usize| values(tokens[at], matches!(measure, Measure::Version(_)), text);
    let (low, high) = (value(first)?.0 * size, value(last)?.1 * size);
    let (low, high) = if first == last { bounded(clause, is_negated, low, high)? } else { (low, high) };
    let span = tokens[first].span.start..unit.map_or(tokens[last].span.end, |(_, end)| end);
    (low <= high && !(is_negated && first != last)).then_some(Quantity { measure, low, high, span })
}

fn bounded(clause: &Clause, is_negated: bool, low: f64, high: f64) -> Option<(f64, f64)> {
    let (at_least, at_most) = (Some((low, f64::INFINITY)), Some((f64::NEG_INFINITY, high)));
    if clause.has(Marker::Above) {
        // "Split files over 300 lines" does not ask for long files.
        if is_negated { at_most } else { at_least.filter(|_| clause.has(Marker::Must) && clause.has(Marker::Is)) }
    } else if clause.has(Marker::Below) {
        if is_negated { at_least } else { Some((f64::NEG_INFINITY, low.next_down())) }
    } else if is_negated {
        None
    } else if clause.has(Marker::AtLeast) {
        at_least
    } else if clause.has(Marker::AtMost) {
        at_most
    } else if clause.has(Marker::Roughly) {
        Some((low * 0.7, high * 1.3))
    } else {
        Some((low, high))
    }
}

/// The 3 of `retry --times 3` belongs to a command.
fn is_inside_code(tokens: &[&Token], at: usize) -> bool {
    let is_code_word = |token: &&Token| token.spelling == Spelling::Code && token.marker().is_none();
    tokens[at].spelling == Spelling::Code
        && tokens[..at].iter().rev().take(2).filter(|token| is_code_word(token)).count() > 1
}

/// The name that a bare number follows, as in "Node 22" and "Python must be at least 3.10".
fn versioned_name(before: &[&Token]) -> Option<Id> {
    let is_filler = |token: &Token| token.concept().is_some_and(|concept| concept.is_vague);
    let token = before.iter().rfind(|token| token.marker().is_none() && !is_filler(token))?;
    let Kind::Term(id) = token.kind else { return None };
    let is_name = match token.concept() {
        Some(concept) => concept.name.starts_with(|letter: char| letter.is_ascii_uppercase()),
        None => token.spelling == Spelling::Name,
    };
    is_name.then_some(id)
}

/// The least and greatest value that a number stands for: version 3.12 takes in every 3.12.x.
fn values(token: &Token, is_version: bool, text: &str) -> Option<(f64, f64)> {
    let numeral = &text[token.span.clone()];
    if let Kind::Number(Some(value)) = token.kind {
        return Some((value.into(), value.into()));
    }
    if !is_version {
        return numeral.replace(',', "").parse().ok().map(|value| (value, value));
    }
    let (mut low, mut step) = (0.0, 1e9);
    for part in numeral.split('.').take(3) {
        step /= 1e3;
        low += part.parse::<f64>().ok()? * step;
    }
    Some((low, low + step - 1.0))
}
