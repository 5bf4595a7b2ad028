//! YAML as Codex reads it, through a fork of the library that it uses.
//!
//! The parser in `dialect` follows npm's, whose verdicts differ: on a key that is given twice and never read, on a
//! quoted value that goes on unindented, and on a number where text is wanted.

use std::fmt;

use serde::de::DeserializeOwned;

const MAX_BYTES: usize = 64 << 10;

/// The library's time grows with the square of their nesting, and its memory with what aliases repeat.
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
            Self::Invalid { cause, .. } => write!(out, "is not YAML that codex takes ({cause})"),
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
