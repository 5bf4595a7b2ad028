//! The findings, and what `check` and `conflicts` say beside them.

use schemars::JsonSchema;
use serde::Serialize;

use super::common::{Location, location};
use super::fix::{Fix, fix};
use super::names::Severity;
use crate::model;
use crate::report::{Checked, Hearing};

#[derive(Serialize, JsonSchema)]
pub struct Finding<'a> {
    pub rule: &'a str,
    pub severity: Severity,
    pub message: &'a str,
    pub fix: &'a str,
    /// The edits that fix the finding. Present only if `--format patch` with the same flags would include them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<Fix<'a>>,
    /// Where the finding is. The first location is the main one.
    pub locations: Vec<Location<'a>>,
    /// Lines to show as they are, such as a diff.
    pub detail: &'a [String],
    /// An id that is the same across runs and machines, as long as the lines that the finding quotes do not change.
    pub fingerprint: String,
    /// The agents that it applies to, when several were inspected.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub harnesses: &'a [&'a str],
    /// The finding is a judge's opinion. Only its quotes were verified.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub opinion: bool,
    /// With --baseline: true if that revision already has the finding, so it does not fail the check.
    pub in_baseline: bool,
}

pub fn finding((finding, fingerprint): (&model::Finding, String)) -> Finding<'_> {
    Finding {
        rule: finding.rule,
        severity: finding.severity.into(),
        message: &finding.message,
        fix: &finding.fix,
        patch: finding.patch.as_ref().map(fix),
        locations: finding.locations.iter().map(location).collect(),
        detail: &finding.detail,
        fingerprint,
        harnesses: &finding.agents,
        opinion: finding.facts == model::Facts::Opinion,
        in_baseline: finding.known,
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Check<'a> {
    pub passed: bool,
    /// A stack is all that loads in one folder: its instruction files, those above it, and the skill list.
    pub stacks: Vec<Stack<'a>>,
    /// Instruction files that were not checked, because they are in a skill, sample, template or similar folder.
    pub passed_over: &'a [String],
    /// How many files were read, settings included. If it is 0, nothing was checked.
    pub files_read: usize,
    /// The agents that were not checked, although the repository has files for them.
    pub unchecked: Vec<Unchecked<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Unchecked<'a> {
    pub agent: &'a str,
    /// Whether `--harness` accepts this agent.
    pub supported: bool,
    pub paths: &'a [String],
}

#[derive(Serialize, JsonSchema)]
pub struct Stack<'a> {
    pub path: &'a str,
    pub tokens: usize,
}

pub fn check(checked: &Checked) -> Check<'_> {
    let stacks = checked.stacks.iter().map(|(path, tokens)| Stack { path, tokens: *tokens }).collect();
    let mut unchecked = Vec::new();
    for other in &checked.unchecked {
        unchecked.push(Unchecked { agent: other.agent, supported: other.is_supported, paths: &other.paths });
    }
    Check {
        passed: checked.passed,
        stacks,
        passed_over: &checked.passed_over,
        files_read: checked.files_read,
        unchecked,
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Conflicts<'a> {
    /// Null when no judge was used.
    pub judge: Option<Judge<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Judge<'a> {
    pub requests: usize,
    pub tokens: usize,
    pub answered: usize,
    /// Conflicts that were discarded because the judge's quotes did not match the files.
    pub dropped: usize,
    pub failure: Option<&'a str>,
}

pub fn conflicts(hearing: Option<&Hearing>) -> Conflicts<'_> {
    let judge = hearing.map(|&Hearing { requests, tokens, answered, dropped, ref failure }| Judge {
        requests,
        tokens,
        answered,
        dropped,
        failure: failure.as_deref(),
    });
    Conflicts { judge }
}
