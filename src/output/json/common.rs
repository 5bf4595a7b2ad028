//! Sizes and locations, which all parts of the JSON use.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{budget, model};

#[derive(Clone, Copy, Serialize, JsonSchema)]
pub struct Size {
    /// Unicode scalar values.
    pub chars: usize,
    pub tokens: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Location<'a> {
    pub path: &'a str,
    /// The first line is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<&'a str>,
}

pub fn size(budget::Size { chars, tokens }: budget::Size) -> Size {
    Size { chars, tokens }
}

pub fn share(part: usize, whole: usize) -> f64 {
    (part as f64 / whole.max(1) as f64 * 1e4).round() / 1e4
}

pub fn difference(before: usize, after: usize) -> i64 {
    after as i64 - before as i64
}

pub fn location(place: &model::Location) -> Location<'_> {
    Location {
        path: &place.path,
        line: place.line,
        quote: place.quote.as_ref().map(|quote| quote.text.as_str()),
        label: place.label,
    }
}
