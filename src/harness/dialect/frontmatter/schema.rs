//! Decides the type of a scalar from YAML 1.2's core schema and from its tag.

use std::borrow::Cow;

use super::Value;
use crate::harness::dialect::javascript::percent_decode;

/// A typed scalar. Two keys are duplicates if their scalars are equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scalar<'a> {
    Null,
    Bool(bool),
    /// The bits of an `f64`.
    Number(u64),
    Text(&'a str),
}

impl Scalar<'_> {
    pub(super) fn into_value(self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => Value::Bool(flag),
            Self::Number(_) => Value::Other,
            Self::Text(text) => Value::Text(text.to_owned()),
        }
    }
}

/// The name of a standard tag (`str` for `!!str`), an empty name for other tags, or `None` for a malformed tag.
pub(super) fn standard_name(tag: &str) -> Option<Cow<'_, str>> {
    if let Some(verbatim) = tag.strip_prefix("!<") {
        let uri = verbatim.strip_suffix('>').filter(|uri| !matches!(*uri, "!" | "!!"))?;
        return Some(uri.strip_prefix("tag:yaml.org,2002:").unwrap_or_default().into());
    }
    match tag.rsplit_once('!')? {
        ("", _) => Some("".into()),
        ("!", name) if !name.is_empty() => percent_decode(name).map(Cow::Owned),
        _ => None,
    }
}

/// `None` for values that never equal another (NaN, dates, binary). Text that does not match its tag stays text.
pub(super) fn scalar<'a>(text: &'a str, is_plain: bool, tag: Option<&str>) -> Option<Scalar<'a>> {
    let allows = |name| tag.map_or(is_plain, |tag| tag == name);
    // Adding zero turns -0 into 0.
    let number = |value: f64| (!value.is_nan()).then_some(Scalar::Number((value + 0.0).to_bits()));
    match text {
        _ if matches!(tag, Some("binary" | "timestamp" | "merge")) => None,
        "" | "~" | "null" | "Null" | "NULL" if allows("null") => Some(Scalar::Null),
        "true" | "True" | "TRUE" if allows("bool") => Some(Scalar::Bool(true)),
        "false" | "False" | "FALSE" if allows("bool") => Some(Scalar::Bool(false)),
        _ => match (integer(text), float(text)) {
            (Some(value), _) if allows("int") => number(value),
            (None, Some(value)) if allows("float") => number(value),
            _ => Some(Scalar::Text(text)),
        },
    }
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['-', '+']).unwrap_or(text)
}

fn integer(text: &str) -> Option<f64> {
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0o", digits)) => (digits, 8),
        Some(("0x", digits)) => (digits, 16),
        _ => return text.parse().ok().filter(|_| unsigned(text).bytes().all(|byte| byte.is_ascii_digit())),
    };
    let append = |value: f64, digit: char| Some(value * f64::from(radix) + f64::from(digit.to_digit(radix)?));
    digits.chars().try_fold(0.0, append).filter(|_| !digits.is_empty())
}

fn float(text: &str) -> Option<f64> {
    match unsigned(text) {
        ".inf" | ".Inf" | ".INF" => Some(if text.starts_with('-') { f64::NEG_INFINITY } else { f64::INFINITY }),
        ".nan" | ".NaN" | ".NAN" if text.starts_with('.') => Some(f64::NAN),
        // Rust parses floats as YAML does, except that it also accepts words such as `inf`.
        magnitude if magnitude.starts_with(|c: char| c == '.' || c.is_ascii_digit()) => text.parse().ok(),
        _ => None,
    }
}

/// Whether the text starts with a date, which a `!!timestamp` requires.
pub(super) fn starts_with_date(text: &str) -> bool {
    let date = text.split(['t', 'T', ' ', '\t']).next().unwrap_or_default();
    let widths: Vec<_> = date.split('-').map(str::len).collect();
    matches!(widths[..], [4, 1 | 2, 1 | 2]) && date.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit())
}
