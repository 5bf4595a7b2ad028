//! What a request costs.

use crate::budget::tree::{Node, Saving};
use crate::budget::{Counted, Size};

/// What trusting the project would change.
pub struct TrustGain {
    /// What gives the trust, such as a flag.
    pub by: &'static str,
    pub files: usize,
    /// The tokens of a request now and then; unknown if the trusted project is past a limit or would not start.
    pub tokens: Option<(usize, usize)>,
}

pub struct Budget {
    pub counted: Counted,
    pub sections: Vec<Node>,
    pub tools: Vec<Node>,
    pub on_demand: Vec<Node>,
    pub savings: Vec<Saving>,
    pub context_window: Option<usize>,
    /// The session file, when the figures are its record's.
    pub session: Option<String>,
    /// How many levels of the tree a terminal shows.
    pub depth: usize,
}

pub struct FolderCost {
    pub folder: String,
    pub prompt: Size,
    pub tools: Size,
    pub users: Size,
    pub files: usize,
    pub skills: usize,
}
