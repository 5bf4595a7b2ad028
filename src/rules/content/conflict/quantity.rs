//! Reads a number, with its unit and bounds, as the range of values that it allows.

use std::ops::Range;

use super::clauses::Clause;
use super::marker::Marker;
use super::roles::{Part, Role};
use super::tokens::{Kind, Spelling, Token};
use super::vocabulary::{Id, VOCABULARY};
use super::words::Ending;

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
    /// Whether it is the value of a setting, as in "set the limit to 5", and not just a bound to keep within.
    is_setting: bool,
    /// Whether it stands bare after a word, as in "step 3", where it may only say which one is meant.
    pub may_be_ordinal: bool,
    /// What it counts: the "reviewers" of "3 reviewers".
    noun: Option<Id>,
    /// "at most 30 seconds"
    pub in_words: String,
    /// The number and its unit.
    pub span: Range<usize>,
}

impl Quantity {
    pub(super) fn excludes(&self, other: &Self) -> bool {
        let is_other_limit = |ours: f64, theirs: f64| ours.is_finite() && theirs.is_finite() && ours != theirs;
        let set_one_limit_twice = self.is_setting
            && other.is_setting
            && self.is_bound()
            && other.is_bound()
            && (is_other_limit(self.low, other.low) || is_other_limit(self.high, other.high));
        self.high < other.low || other.high < self.low || set_one_limit_twice
    }

    /// A bare number may stand for any unit: "line length 88".
    pub(super) fn is_comparable_to(&self, other: &Self) -> bool {
        let fits = |bare: &Self, other: &Self| {
            bare.measure == Measure::Count && bare.noun.is_none() && matches!(other.measure, Measure::Unit(_))
        };
        self.measure == other.measure || fits(self, other) || fits(other, self)
    }

    pub(super) fn counted(&self) -> Option<Id> {
        self.noun.filter(|_| self.measure == Measure::Count)
    }

    pub(super) fn is_range(&self) -> bool {
        self.low < self.high && (self.is_bound() || !matches!(self.measure, Measure::Version(_)))
    }

    pub(super) fn is_bound(&self) -> bool {
        self.low.is_infinite() || self.high.is_infinite()
    }
}

/// The clause's quantity. Several numbers that are not one range are too hard to pair with their subjects.
pub(super) fn quantity(clause: &Clause, is_negated: bool, text: &str) -> Option<Quantity> {
    let tokens: Vec<&Token> = if clause.main().any(|token| matches!(token.kind, Kind::Number(_))) {
        clause.main().collect()
    } else if is_triggered_by_count(clause, text) {
        clause.parts().iter().filter(|part| part.1 < Role::Aside).map(|part| part.0).collect()
    } else {
        return None;
    };
    let first = (0..tokens.len()).find(|&at| is_number(&tokens, at))?;
    let last = (0..tokens.len()).rfind(|&at| is_number(&tokens, at))?;
    let is_label =
        (first == 0 && text[tokens[0].span.clone()].contains('.')) || text[..tokens[first].span.start].ends_with('#');
    if last - first > 2
        || is_label
        || tokens[first..last].iter().any(|token| token.is(Marker::Colon))
        || is_inside_command(&tokens, first)
    {
        return None;
    }
    let unit = unit_after(&tokens, last);
    let is_classifier = |token: &&&Token| token.is(Marker::Filler) && token.spelling == Spelling::Han;
    let noun = tokens[last + 1..].iter().find(|token| !is_classifier(token)).and_then(|token| match token.kind {
        Kind::Term(id) if token.is_telling() && !token.is_code() => Some(id),
        _ => None,
    });
    let (measure, size) =
        match (unit.and_then(|token| token.concept()?.unit.as_deref()), versioned_name(&tokens[..first])) {
            (Some(unit), _) => (Measure::Unit(unit.measure), unit.size),
            (None, Some(name)) if noun.is_none() || tokens[first - 1].marker().is_none() => {
                (Measure::Version(name), 1.0)
            }
            (None, _) => (Measure::Count, 1.0),
        };
    // "React 19 APIs" is a title.
    if matches!(measure, Measure::Version(_)) && noun.is_some() && !clause.has_verb() && !clause.has(Marker::Always) {
        return None;
    }
    let value = |at: usize| values(tokens[at], matches!(measure, Measure::Version(_)), text);
    let (low, high) = (value(first)?.0 * size, value(last)?.1 * size);
    let (low, high) = if first == last { bounded(clause, is_negated, low, high)? } else { (low, high) };
    (low <= high && !(is_negated && first != last)).then(|| Quantity {
        measure,
        low,
        high,
        is_setting: !is_negated && sets_limit(&tokens[..first]),
        may_be_ordinal: unit.is_none()
            && low.is_finite()
            && high.is_finite()
            && follows_plain_word(&tokens, first, text),
        noun,
        in_words: in_words(&tokens[first..=last], (low, high), unit, text),
        span: tokens[first].span.start..unit.unwrap_or(tokens[last]).span.end,
    })
}

/// "Lock the account once login fails 3 times" sets a number, where "if it fails over 3 times" only names a case.
fn is_triggered_by_count(clause: &Clause, text: &str) -> bool {
    let is_count = |pair: &[Part]| {
        let counter = &text[pair[1].0.span.clone()];
        matches!(pair[0].0.kind, Kind::Number(_))
            && pair[0].1 < Role::Aside
            && ["times", "attempts", "次"].contains(&counter)
    };
    let is_bound =
        |part: &Part| matches!(part.0.marker(), Some(Marker::Above | Marker::Below | Marker::AtLeast | Marker::AtMost));
    clause.parts().windows(2).any(is_count) && !clause.parts().iter().any(is_bound)
}

fn follows_plain_word(tokens: &[&Token], at: usize, text: &str) -> bool {
    // In "retry 3 times" and "port 80" the word takes a value, and Chinese marks its ordinals.
    let takes_value = |token: &Token| {
        token.spelling == Spelling::Han
            || token.concept().is_some_and(|concept| concept.is_action || !(concept.is_common || concept.is_vague))
    };
    let is_plain_word = |token: &&Token| matches!(token.kind, Kind::Term(_)) && !takes_value(token);
    tokens[..at].last().is_some_and(is_plain_word) && !text[tokens[at].span.clone()].contains('.')
}

/// "Set the limit to 5" and "the limit must be 5", but not "set it to at most 5" or "it must be capped at 5".
fn sets_limit(before: &[&Token]) -> bool {
    let is_bound = |token: &&Token| token.is(Marker::AtMost) || token.is(Marker::AtLeast);
    let insists = matches!(before, [.., must, be] if must.is(Marker::Must) && be.is(Marker::Is));
    let defines = before.iter().rfind(|token| !token.is(Marker::Filler)).is_some_and(|verb| verb.is(Marker::Is));
    let is_set = insists || defines || before.iter().any(|token| token.kind == Kind::Marker(Marker::Set));
    is_set && before.iter().any(is_bound) && !before.last().is_some_and(is_bound)
}

fn in_words(numbers: &[&Token], (low, high): (f64, f64), unit: Option<&Token>, text: &str) -> String {
    let bound = match (low.is_finite(), high.is_finite()) {
        (true, false) => "at least ",
        (false, true) => "at most ",
        _ => "",
    };
    let digits = numbers.iter().filter_map(|token| match token.kind {
        Kind::Number(value) => {
            Some(value.map_or_else(|| text[token.span.clone()].to_owned(), |value| value.to_string()))
        }
        _ => None,
    });
    let number = digits.collect::<Vec<_>>().join(" to ");
    match unit.and_then(Token::concept).map(|concept| concept.name) {
        None => format!("{bound}{number}"),
        Some(unit) if number == "1" || unit.ends_with('s') || unit == "percent" => format!("{bound}{number} {unit}"),
        Some(unit) => format!("{bound}{number} {unit}s"),
    }
}

/// "One" is a number in "one second" and "at most one reviewer", but not in "one of them".
fn is_number(tokens: &[&Token], at: usize) -> bool {
    let is_bound = |token: &&Token| {
        matches!(token.marker(), Some(Marker::AtLeast | Marker::AtMost | Marker::Above | Marker::Only))
    };
    let insists = |token: &&Token| {
        token.kind == Kind::Marker(Marker::Exactly) || (token.is(Marker::Must) && token.spelling != Spelling::Han)
    };
    let is_needed = tokens[..at].last().is_some_and(insists);
    let is_counted =
        || is_needed || tokens[..at].iter().rev().take(2).any(is_bound) || unit_after(tokens, at).is_some();
    matches!(tokens[at].kind, Kind::Number(_)) && (!tokens[at].is_article() || is_counted())
}

fn unit_after<'a>(tokens: &[&'a Token], at: usize) -> Option<&'a Token> {
    let is_unit = |token: &&Token| token.concept().is_some_and(|concept| concept.unit.is_some());
    tokens.iter().skip(at + 1).take(2).copied().find(is_unit)
}

fn bounded(clause: &Clause, is_negated: bool, low: f64, high: f64) -> Option<(f64, f64)> {
    let (at_least, at_most) = (Some((low, f64::INFINITY)), Some((f64::NEG_INFINITY, high)));
    if clause.has(Marker::Above) {
        // "Split files over 300 lines" does not ask for long files.
        let keeps_above = clause.opening().is_some_and(|verb| verb.kind == Kind::Marker(Marker::Do))
            && clause.main().last().is_some_and(|last| last.concept().is_some_and(|concept| concept.unit.is_some()));
        let is_floor = keeps_above || (clause.has(Marker::Must) && clause.has(Marker::Is));
        if is_negated { at_most } else { at_least.filter(|_| is_floor) }
    } else if clause.has(Marker::Below) && !clause.has(Marker::AtLeast) {
        if is_negated { at_least } else { Some((f64::NEG_INFINITY, low.next_down())) }
    } else if is_negated {
        None
    } else if clause.has(Marker::AtLeast) || states_requirement(clause) {
        at_least
    } else if clause.has(Marker::AtMost) || ends_with_within(clause) {
        at_most
    } else if clause.has(Marker::Roughly) {
        Some((low * 0.7, high * 1.3))
    } else {
        Some((low, high))
    }
}

/// "Requires Go 1.21" is met by every later version.
fn states_requirement(clause: &Clause) -> bool {
    let is_requirement = |three: &[Part]| {
        three[0].0.is(Marker::Must)
            && three[0].0.ending == Ending::S
            && three[1].0.spelling == Spelling::Name
            && matches!(three[2].0.kind, Kind::Number(_))
    };
    !clause.has(Marker::AtMost) && clause.parts().windows(3).any(is_requirement)
}

/// The 内 of 4 小时内 is "within", where elsewhere it is "in".
fn ends_with_within(clause: &Clause) -> bool {
    let is_unit = |token: &Token| token.concept().is_some_and(|concept| concept.unit.is_some());
    clause.parts().windows(2).any(|pair| is_unit(pair[0].0) && pair[1].0.is(Marker::PlaceEnd))
}

/// The 3 of `retry --times 3` belongs to a command.
fn is_inside_command(tokens: &[&Token], at: usize) -> bool {
    tokens[at].is_code()
        && tokens[..at].last().is_some_and(|word| word.spelling == Spelling::Argument && word.marker().is_none())
}

/// The name that a bare number follows, as in "Node 22" and "Python must be at least 3.10".
fn versioned_name(before: &[&Token]) -> Option<Id> {
    let is_filler = |token: &Token| {
        token
            .concept()
            .is_some_and(|concept| concept.is_vague || (concept.is_action && token.spelling == Spelling::Han))
    };
    let token = before.iter().rfind(|token| token.marker().is_none() && !is_filler(token))?;
    let Kind::Term(id) = token.kind else { return None };
    let is_name = match token.concept() {
        Some(concept) => {
            VOCABULARY.is_tool(id) || (!concept.families.is_empty() && concept.name.starts_with(char::is_uppercase))
        }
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
