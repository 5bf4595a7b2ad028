//! Parses YAML as Codex does, with a fork of the library that Codex uses.
//!
//! The parser in `dialect` follows npm's `yaml`, which differs on a duplicate key that is never read, on a quoted value
//! that continues without indentation, and on a number where a string is expected.

use std::fmt;

use serde::de::DeserializeOwned;

const MAX_BYTES: usize = 64 << 10;

/// Limits brackets and aliases: the library takes quadratic time on nesting, and aliases multiply its memory use.
const MAX_BRACKETS: usize = 1000;

pub enum Fault {
    Invalid { line: usize, cause: String },
    TooCostly,
}

impl Fault {
    pub fn line(&self) -> usize {
        if let Self::Invalid { line, .. } = self { *line } else { 1 }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Invalid { cause, .. } => write!(out, "is not valid YAML for codex ({cause})"),
            Self::TooCostly => write!(out, "is over the limit of {} KiB or {MAX_BRACKETS} brackets", MAX_BYTES >> 10),
        }
    }
}

pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, Fault> {
    if text.len() > MAX_BYTES || text.matches(['[', '{', '*']).count() > MAX_BRACKETS {
        return Err(Fault::TooCostly);
    }
    serde_norway::from_str(text).map_err(|error| Fault::Invalid {
        line: error.location().map_or(1, |location| location.line()),
        cause: error.to_string().split(" at line ").next().unwrap_or_default().to_owned(),
    })
}
