//! The answer of `compare`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::fix::{Fix, fix};
use super::names::{FileKind, Reach};
use crate::report::compare::Comparison;

#[derive(Serialize, JsonSchema)]
pub struct Compare<'a> {
    /// The tokens of the user's text, by agent.
    pub tokens: BTreeMap<&'a str, usize>,
    pub files: Vec<ComparedFile<'a>>,
    /// The team's rules and skills that only some agents get.
    pub gaps: Vec<Gap<'a>>,
    pub advice: Vec<Advice<'a>>,
    /// False if an agent was left out or a file could not be read, so `gaps` may miss some. See `caveats`.
    pub complete: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct ComparedFolder<'a> {
    pub path: &'a str,
    #[serde(flatten)]
    pub compare: Compare<'a>,
}

/// A file that has several paths because of links has an identical entry for each path.
#[derive(Serialize, JsonSchema)]
pub struct ComparedFile<'a> {
    pub path: &'a str,
    pub kind: FileKind,
    pub status: BTreeMap<&'a str, Reach>,
    pub tokens: BTreeMap<&'a str, usize>,
    pub reason: BTreeMap<&'a str, &'a str>,
}

#[derive(Serialize, JsonSchema)]
pub struct Gap<'a> {
    pub what: &'a str,
    pub paths: &'a [String],
    /// The agents that do not get it.
    pub lacking: &'a [&'a str],
}

#[derive(Serialize, JsonSchema)]
pub struct Advice<'a> {
    pub what: &'a str,
    /// Absent if the step does not change files in the repository.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<Fix<'a>>,
}

pub fn compare(comparison: &Comparison) -> Compare<'_> {
    let mut files = Vec::new();
    for row in &comparison.rows {
        let cells = || comparison.agents.iter().map(|agent| agent.name).zip(&row.cells);
        files.extend(row.paths.iter().map(|path| ComparedFile {
            path,
            kind: row.kind.into(),
            status: cells().map(|(agent, cell)| (agent, cell.status.into())).collect(),
            tokens: cells().map(|(agent, cell)| (agent, cell.tokens)).collect(),
            reason: cells().map(|(agent, cell)| (agent, cell.reason.as_str())).collect(),
        }));
    }
    Compare {
        complete: comparison.is_complete,
        tokens: comparison.agents.iter().map(|agent| (agent.name, agent.tokens)).collect(),
        files,
        gaps: comparison
            .gaps
            .iter()
            .map(|gap| Gap { what: &gap.what, paths: &gap.paths, lacking: &gap.lacking })
            .collect(),
        advice: comparison
            .advice
            .iter()
            .map(|step| Advice { what: &step.what, patch: step.fix.as_ref().map(fix) })
            .collect(),
    }
}
