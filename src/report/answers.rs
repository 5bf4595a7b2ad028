//! The answers to questions about one text or one file.

use crate::budget::Tokenizer;
use crate::budget::tree::Node;
use crate::model::{Entry, Location};

/// Where a text was found, for `files --why TEXT`.
pub struct Search {
    /// The matches, with those that are sent first.
    pub matches: Vec<Match>,
    /// How many files were searched.
    pub searched: usize,
    /// Whether the text is in a prompt that comes from a flag or a setting instead of a file.
    pub is_in_flag: bool,
    /// Whether the text could be a mistyped path or name.
    pub is_name: bool,
}

pub struct Match {
    pub place: Location,
    /// The file's entry. Its `skip` describes only this passage, because a loaded file may be sent only in part.
    pub entry: Entry,
    /// The other agents that get this passage when they start in the same folder.
    pub others: Vec<&'static str>,
}

/// What changes when the model reads a file, for `files --for FILE`.
pub struct AfterReading {
    pub file: String,
    /// The path of each file that loads only after that read, with the reason.
    pub added: Vec<(String, String)>,
    /// The paths of the instructions that could apply to the file, but do not load.
    pub missed: Vec<String>,
}

/// The size of one file, for `budget FILE`.
pub struct FileBudget {
    /// The file, with its headings as children.
    pub tree: Node,
    /// How many of the file's tokens the agent sends with every request.
    pub sent: usize,
    pub tokenizer: Tokenizer,
    /// How many levels of headings a terminal shows.
    pub depth: usize,
}
