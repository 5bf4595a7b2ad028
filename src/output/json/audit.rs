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
    pub not_read: Vec<Item<'a>>,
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
    }
}
