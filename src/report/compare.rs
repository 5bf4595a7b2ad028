//! The result of `compare`: the files that each agent gets.

use crate::model::{FileKind, Fix};

pub struct Comparison {
    pub agents: Vec<Column>,
    pub rows: Vec<Row>,
    pub gaps: Vec<Gap>,
    pub advice: Vec<Step>,
    /// Whether some agent would load more files if it trusted the folder.
    pub is_withheld: bool,
    /// False if an agent was left out or a file could not be read. The caveats say which.
    pub is_complete: bool,
}

pub struct Column {
    pub name: &'static str,
    /// The tokens of the user's text in this agent's request.
    pub tokens: usize,
}

/// One file, with every path that links to it.
pub struct Row {
    pub paths: Vec<String>,
    pub kind: FileKind,
    pub skill: Option<String>,
    /// One for each agent.
    pub cells: Vec<Cell>,
}

pub struct Cell {
    pub status: Status,
    pub tokens: usize,
    pub reason: String,
    /// The file is skipped, but the agent gets the same text from another file.
    pub is_covered: bool,
}

/// How much of a file an agent gets, ordered from most to least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Loaded,
    Cut,
    OnDemand,
    Skipped,
}

/// Rules or skills in the repository that some agents get and others do not.
pub struct Gap {
    pub what: String,
    pub paths: Vec<String>,
    pub lacking: Vec<&'static str>,
}

pub struct Step {
    pub what: String,
    /// The step as edits to files, if it can be done that way.
    pub fix: Option<Fix>,
    /// The gaps that the step closes: each file's real path, with the agent that then gets the file.
    pub closes: Vec<(String, &'static str)>,
}
