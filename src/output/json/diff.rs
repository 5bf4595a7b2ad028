//! The answer of `diff`.

use schemars::JsonSchema;
use serde::Serialize;

use super::common::difference;
use super::names::SectionKind;
use crate::budget::Tokenizer;
use crate::budget::change::{self, Comparison};

#[derive(Serialize, JsonSchema)]
pub struct Diff<'a> {
    pub differs: bool,
    pub tokenizer: &'a str,
    pub before: Side<'a>,
    pub after: Side<'a>,
    pub sections: Vec<Change<'a>>,
    /// A unified diff. Empty with --stat.
    pub text: &'a str,
    /// With --all: the folders that differ. `before` and `after` are then the root's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folders: Option<Vec<FolderChange<'a>>>,
}

#[derive(Serialize, JsonSchema)]
pub struct FolderChange<'a> {
    pub path: &'a str,
    pub before: usize,
    pub after: usize,
    pub change: i64,
}

#[derive(Serialize, JsonSchema)]
pub struct Side<'a> {
    pub name: &'a str,
    /// The tokens of the prompt and the tool definitions.
    pub tokens: usize,
}

#[derive(Serialize, JsonSchema)]
pub struct Change<'a> {
    /// Null for a tool definition.
    pub kind: Option<SectionKind>,
    pub label: &'a str,
    pub path: Option<&'a str>,
    pub before: usize,
    pub after: usize,
    pub change: i64,
}

pub fn diff(comparison: &Comparison, tokenizer: Tokenizer) -> Diff<'_> {
    let [before, after] = [0, 1].map(|side| Side { name: &comparison.names[side], tokens: comparison.totals[side] });
    let sections = comparison.changes.iter().map(|change| Change {
        kind: change.kind.map(SectionKind::from),
        label: &change.label,
        path: change.path.as_deref(),
        before: change.before,
        after: change.after,
        change: difference(change.before, change.after),
    });
    Diff {
        differs: !comparison.text.is_empty(),
        tokenizer: tokenizer.name(),
        before,
        after,
        sections: sections.collect(),
        text: if comparison.is_stat { "" } else { &comparison.text },
        folders: comparison.folders.as_ref().map(|folders| folders.iter().map(folder).collect()),
    }
}

fn folder(row: &change::FolderChange) -> FolderChange<'_> {
    let [before, after] = row.totals;
    FolderChange { path: &row.folder, before, after, change: difference(before, after) }
}
