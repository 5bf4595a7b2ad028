//! The answer of `audit`.

use schemars::JsonSchema;
use serde::Serialize;

use super::common::{Location, location};
use crate::report;

#[derive(Serialize, JsonSchema)]
pub struct Audit<'a> {
    pub harness: &'a str,
    pub without_trust: Vec<Item<'a>>,
    pub keep_out: &'a str,
    pub with_trust: Vec<Item<'a>>,
    pub here_and_now: Vec<Item<'a>>,
    /// Files that can run commands under agents that were not audited.
    pub other_agents: Vec<Item<'a>>,
    pub folders: usize,
    pub read: &'a [String],
    /// Also has the code that was only searched for hostile behavior, which is in `read` too.
    pub not_read: Vec<Item<'a>>,
    /// What would happen if the folder were installed as a skill, package, plugin or marketplace. Only in the first
    /// verdict.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub if_installed: Vec<IfInstalled<'a>>,
    /// The archive or npm package that was audited. All paths are then in a temporary folder that no longer exists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub archive: Option<&'a str>,
    /// Present with --since. `not_read` then lists only what is new or changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Since<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Since<'a> {
    pub revision: &'a str,
    /// The files in `read` that are new or have changed.
    pub changed: &'a [String],
}

#[derive(Serialize, JsonSchema)]
pub struct IfInstalled<'a> {
    pub kind: &'a str,
    pub name: Option<&'a str>,
    pub path: &'a str,
    /// The agent whose loading rules were used to read and count this item.
    pub harness: &'a str,
    /// What the item would run or change.
    pub effects: Vec<Item<'a>>,
    pub skills: usize,
    /// About how many tokens the item adds to every request, counted with o200k_base.
    pub tokens: usize,
    /// False if the item's code can add more tokens.
    pub complete: bool,
}

fn if_installed(installed: &report::IfInstalled) -> IfInstalled<'_> {
    IfInstalled {
        kind: installed.kind,
        name: installed.name.as_deref(),
        path: &installed.folder,
        harness: installed.harness,
        effects: items(&installed.effects),
        skills: installed.skills,
        tokens: installed.tokens,
        complete: installed.is_complete,
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Item<'a> {
    pub text: &'a str,
    pub location: Option<Location<'a>>,
}

pub fn items(items: &[report::Item]) -> Vec<Item<'_>> {
    items.iter().map(|item| Item { text: &item.text, location: item.place.as_ref().map(location) }).collect()
}

pub fn audit(verdict: &report::Verdict) -> Audit<'_> {
    Audit {
        harness: verdict.harness,
        without_trust: items(&verdict.without_trust),
        keep_out: &verdict.keep_out,
        with_trust: items(&verdict.with_trust),
        here_and_now: items(&verdict.here_and_now),
        other_agents: items(&verdict.other_agents),
        folders: verdict.folders,
        read: &verdict.read,
        not_read: items(&verdict.not_read),
        if_installed: verdict.if_installed.iter().map(if_installed).collect(),
        archive: verdict.archive.as_deref(),
        since: verdict.since.as_ref().map(|since| Since { revision: &since.revision, changed: &since.changed }),
    }
}
