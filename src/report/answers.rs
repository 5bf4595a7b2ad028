//! The answers to questions about one text or one file.

use crate::budget::Tokenizer;
use crate::budget::tree::Node;
use crate::model::{Entry, Location};

/// Where a text was found, for `files --why TEXT`.
pub struct Search {
    /// Those that are sent come first.
    pub matches: Vec<Match>,
    /// How many files were searched.
    pub searched: usize,
    /// Whether the text is in a prompt that a flag or a setting gives, which has no file.
    pub is_in_flag: bool,
    /// Whether the text could be a mistyped path or name.
    pub is_name: bool,
}

pub struct Match {
    pub place: Location,
    /// The file, with a `skip` that is about this passage: a loaded file may be sent only in part.
    pub entry: Entry,
    /// The other agents that get this passage when they start in the same folder.
    pub others: Vec<&'static str>,
}

/// What changes when the model reads a file, for `files --for FILE`.
pub struct AfterReading {
    pub file: String,
    /// The path of each file that loads only then, with the reason.
    pub added: Vec<(String, String)>,
    /// The paths of the instructions that could apply to the file, but do not load.
    pub missed: Vec<String>,
}

/// The size of one file, for `budget FILE`.
pub struct FileBudget {
    /// The file, with its headings as children.
    pub tree: Node,
    /// The tokens that the agent sends of it with every request.
    pub sent: usize,
    pub tokenizer: Tokenizer,
    /// How many levels of headings a terminal shows.
    pub depth: usize,
}
