//! The list of files, and the trust decision.

use schemars::JsonSchema;
use serde::Serialize;

use super::common::{Location, difference, location};
use super::names::{Cause, Decider, FileKind, Scope};
use crate::{model, report};

#[derive(Serialize, JsonSchema)]
pub struct Trust<'a> {
    pub trusted: bool,
    pub decided_by: Decider,
    pub reason: &'a str,
    pub location: Option<Location<'a>>,
    /// From `prompt`, when trust would change something.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approve_would_add: Option<Gain>,
}

#[derive(Serialize, JsonSchema)]
pub struct Gain {
    pub files: usize,
    /// Negative when the project's files replace longer text; null when it cannot be known.
    pub tokens: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It reaches the prompt.
    Loaded,
    Skipped,
}

#[derive(Serialize, JsonSchema)]
pub struct File<'a> {
    pub path: &'a str,
    pub kind: FileKind,
    pub scope: Scope,
    pub status: Status,
    pub reason: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<Cause>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decided_by: Option<Location<'a>>,
    /// The line that imports it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub imported_by: Option<Location<'a>>,
    /// For a file that is loaded only in part.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut: Option<Cut<'a>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Cut<'a> {
    /// The first line that the model does not get in full.
    pub line: Option<usize>,
    pub lost_headings: &'a [String],
}

#[derive(Serialize, JsonSchema)]
pub struct Skill<'a> {
    pub name: &'a str,
    /// The description as the prompt lists it. It may be shortened or empty.
    pub description: &'a str,
    pub path: &'a str,
}

pub fn skills(files: &[model::Entry]) -> Vec<Skill<'_>> {
    let listed = files.iter().filter(|entry| entry.skip.is_none());
    listed
        .filter_map(|entry| {
            entry.skill.as_ref().map(|skill| Skill {
                name: &skill.name,
                description: &skill.description,
                path: &entry.path,
            })
        })
        .collect()
}

pub fn trust(report: &report::Report) -> Option<Trust<'_>> {
    let approve_would_add = match &report.body {
        report::Body::Prompt { with_trust: Some(gain), .. } => {
            Some(Gain { files: gain.files, tokens: gain.tokens.map(|(now, then)| difference(now, then)) })
        }
        _ => None,
    };
    let trust = report.trust.as_ref()?;
    let location = trust.place.as_ref().map(location);
    Some(Trust {
        trusted: trust.trusted,
        decided_by: trust.decided_by.into(),
        reason: &trust.reason,
        location,
        approve_would_add,
    })
}

pub fn file(entry: &model::Entry) -> File<'_> {
    let skip = entry.skip.as_ref();
    File {
        path: &entry.path,
        kind: entry.kind.into(),
        scope: entry.scope.into(),
        status: if skip.is_some() { Status::Skipped } else { Status::Loaded },
        reason: entry.reason(),
        cause: entry.cause().map(Cause::from),
        fix: skip.map(|skip| skip.fix.as_str()).or(entry.cut().map(|cut| cut.fix.as_str())),
        imported_by: entry.importer.as_ref().map(location),
        cut: entry.cut().map(|cut| Cut { line: cut.lost.line, lost_headings: &cut.lost_headings }),
        decided_by: skip.and_then(|skip| skip.decided_by.as_ref()).map(location),
    }
}
