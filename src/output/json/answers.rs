//! The answers to questions about one text or one file.

use schemars::JsonSchema;
use serde::Serialize;

use super::budget::{Node, nodes};
use super::common::{Location, location};
use super::names::Cause;
use crate::report;

#[derive(Serialize, JsonSchema)]
pub struct Search<'a> {
    /// Whether the agent sends the text at the start, from a file, a flag or a setting.
    pub sent: bool,
    /// How many files were searched. `caveats` names the files that were not.
    pub searched: usize,
    /// The matches, with those that are sent first. There are at most 50 for each file.
    pub matches: Vec<Match<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Match<'a> {
    pub location: Location<'a>,
    /// Whether the agent sends this passage. A loaded file may be sent only in part.
    pub sent: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decided_by: Option<Location<'a>>,
    /// The other agents that send this passage when they start in the same folder.
    pub other_agents: &'a [&'a str],
}

#[derive(Serialize, JsonSchema)]
pub struct AfterReading<'a> {
    pub path: &'a str,
    /// The loaded files that the model did not have at the start.
    pub added: Vec<Added<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Added<'a> {
    pub path: &'a str,
    pub reason: &'a str,
}

#[derive(Serialize, JsonSchema)]
pub struct FileBudget<'a> {
    pub tokenizer: &'a str,
    /// The file, with its headings as children.
    pub tree: Node<'a>,
    /// How many of the file's tokens the agent sends with every request.
    pub sent_tokens: usize,
}

pub fn search(search: &report::Search) -> Search<'_> {
    let mut matches = Vec::new();
    for found in &search.matches {
        let skip = found.entry.skip.as_ref();
        matches.push(Match {
            location: location(&found.place),
            sent: skip.is_none(),
            cause: skip.map(|skip| skip.cause.into()),
            reason: skip.map(|skip| skip.reason.as_str()),
            fix: skip.map(|skip| skip.fix.as_str()),
            decided_by: skip.and_then(|skip| skip.decided_by.as_ref()).map(location),
            other_agents: &found.others,
        });
    }
    Search { sent: search.is_in_flag || matches.iter().any(|found| found.sent), searched: search.searched, matches }
}

pub fn after_reading(reading: &report::AfterReading) -> AfterReading<'_> {
    let added = reading.added.iter().map(|(path, reason)| Added { path, reason }).collect();
    AfterReading { path: &reading.file, added }
}

pub fn file_budget(budget: &report::FileBudget) -> FileBudget<'_> {
    FileBudget {
        tokenizer: budget.tokenizer.name(),
        tree: nodes(std::slice::from_ref(&budget.tree)).swap_remove(0),
        sent_tokens: budget.sent,
    }
}
