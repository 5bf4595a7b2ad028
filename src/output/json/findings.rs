//! The findings.

use schemars::JsonSchema;
use serde::Serialize;

use super::common::{Location, location};
use super::names::Severity;
use crate::model;

#[derive(Serialize, JsonSchema)]
pub struct Finding<'a> {
    pub rule: &'a str,
    pub severity: Severity,
    pub message: &'a str,
    pub fix: &'a str,
    /// The first is the main one.
    pub locations: Vec<Location<'a>>,
    /// Lines to show as they are, such as a diff.
    pub detail: &'a [String],
    /// The same across runs and machines, as long as the lines that the finding quotes do not change.
    pub fingerprint: String,
    /// The agents that it applies to, when several were inspected.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub harnesses: &'a [&'a str],
    /// The finding is a judge's opinion. Only its quotes were verified.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub opinion: bool,
    /// With --baseline: that revision has it already, so it does not fail.
    pub in_baseline: bool,
}

pub fn finding((finding, fingerprint): (&model::Finding, String)) -> Finding<'_> {
    Finding {
        rule: finding.rule,
        severity: finding.severity.into(),
        message: &finding.message,
        fix: &finding.fix,
        locations: finding.locations.iter().map(location).collect(),
        detail: &finding.detail,
        fingerprint,
        harnesses: &finding.agents,
        opinion: finding.facts == model::Facts::Opinion,
        in_baseline: finding.known,
    }
}
