//! What an editor shows about one open file, besides its findings.

use crate::model::FileKind;

/// The token counts of one file. Lines start at 1. Tokens are counted with o200k_base, as in `check`.
pub struct FileCosts {
    pub kind: FileKind,
    /// The file's tokens, and then each other size that has a limit.
    pub sizes: Vec<Measure>,
    /// Each heading's line, with the tokens of its section and subsections.
    pub headings: Vec<(usize, usize)>,
    /// The agents that truncate the file, each with the line where it stops. The line is `None` if no part of the file
    /// fits.
    pub cuts: Vec<(&'static str, Option<usize>)>,
}

pub struct Measure {
    pub unit: &'static str,
    pub amount: usize,
    pub limit: Option<usize>,
}

/// What one agent does with a file.
pub struct Reach {
    pub agent: &'static str,
    /// Empty if the agent does not look at the file.
    pub outcomes: Vec<Outcome>,
}

/// What happens to the file when the agent starts in one of these folders.
pub struct Outcome {
    pub loading: Loading,
    pub reason: String,
    pub fix: Option<String>,
    /// The folders' names for display. The flag is true if the outcome also applies to subfolders that no other outcome
    /// names.
    pub folders: Vec<(String, bool)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Loading {
    Whole,
    Partly,
    OnDemand,
    Never,
}
