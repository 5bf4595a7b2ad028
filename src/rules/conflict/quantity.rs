//! Reads a number, with its unit and bounds, as the range of values that it allows.

use std::ops::Range;

use super::clauses::Clause;
use super::marker::Marker;
use super::roles::Role;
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
    /// Whether it counts something that is named after it: "3 reviewers".
    has_noun: bool,
    unit: Option<&'static str>,
    number_end: usize,
    /// The number and its unit.
    pub span: Range<usize>,
}

impl Quantity {
    pub(super) fn excludes(&self, other: &Self) -> bool {
        self.high < other.low || other.high < self.low
    }

    /// A bare number may stand for any unit: "line length 88".
    pub(super) fn is_comparable_to(&self, other: &Self) -> bool {
        let is_bare = |quantity: &Self| quantity.measure == Measure::Count && !quantity.has_noun;
        self.measure == other.measure || is_bare(self) || is_bare(other)
    }

    pub(super) fn is_bound(&self) -> bool {
        self.low.is_infinite() || self.high.is_infinite()
    }

    pub(super) fn describe(&self, text: &str) -> String {
        let bound = match (self.low.is_finite(), self.high.is_finite()) {
            (true, false) => "at least ",
            (false, true) => "at most ",
            _ => "",
        };
        let number = text[self.span.start..self.number_end].replace(['*', '`', '\n'], "");
        match self.unit {
            None => format!("{bound}{number}"),
            Some(unit) if number == "1" || unit.ends_with('s') || unit == "percent" => {
                format!("{bound}{number} {unit}")
            }
            Some(unit) => format!("{bound}{number} {unit}s"),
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
    let is_label =
        (first == 0 && text[tokens[0].span.clone()].contains('.')) || text[..tokens[first].span.start].ends_with('#');
    if last - first > 2 || is_label || is_inside_command(&tokens, first) {
        return None;
    }
    let unit = tokens.iter().skip(last + 1).take(2).find(|token| token.concept().is_some_and(|it| it.unit.is_some()));
    let (measure, size) = match (unit.and_then(|token| token.concept()?.unit), versioned_name(&tokens[..first])) {
        (Some((measure, size)), _) => (Measure::Unit(measure), size),
        (None, Some(name)) => (Measure::Version(name), 1.0),
        (None, None) => (Measure::Count, 1.0),
    };
    let value = |at: usize| values(tokens[at], matches!(measure, Measure::Version(_)), text);
    let (low, high) = (value(first)?.0 * size, value(last)?.1 * size);
    let (low, high) = if first == last { bounded(clause, is_negated, low, high)? } else { (low, high) };
    (low <= high && !(is_negated && first != last)).then(|| Quantity {
        measure,
        low,
        high,
        has_noun: tokens.get(last + 1).is_some_and(|token| token.is_telling()),
        unit: unit.and_then(|token| token.concept()).map(|concept| concept.name),
        number_end: tokens[last].span.end,
        span: tokens[first].span.start..unit.unwrap_or(&tokens[last]).span.end,
    })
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
fn is_inside_command(tokens: &[&Token], at: usize) -> bool {
    tokens[at].is_code()
        && tokens[..at].last().is_some_and(|word| word.spelling == Spelling::Argument && word.marker().is_none())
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
