//! The JSON report, version 1. It is stable: keys may be added, but never changed or removed.
//! The doc comments on its types are the published schema's descriptions.

mod answers;
mod audit;
mod budget;
mod common;
mod compare;
mod diff;
mod files;
mod findings;
mod fix;
mod names;
mod request;

use schemars::JsonSchema;
use serde::Serialize;

use crate::report::{self, Body};
use crate::rules;
use crate::text::visible;
use audit::{Audit, audit};
use budget::{Budget, Folder, LastSession, budget, folder, last_session};
use compare::{Compare, ComparedFolder, compare};
use diff::{Diff, diff};
use files::{File, Skill, Trust, file, skills, trust};
use findings::{Check, Conflicts, Finding, check, conflicts, finding};
use names::Builder;
use request::{Counts, counts};

/// What `--format json` prints. Paths are absolute, written as the agent writes them.
#[derive(Default, Serialize, JsonSchema)]
#[schemars(title = "pi-inspect report")]
pub struct Report<'a> {
    #[schemars(extend("const" = 1))]
    pub schema_version: u32,
    pub harness: Harness<'a>,
    pub repository: &'a str,
    pub cwd: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trust: Option<Trust<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<Model<'a>>,
    /// What cannot be known without running the agent. Empty when the result is exact.
    pub caveats: Vec<&'a str>,
    /// From `prompt`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<&'a str>,
    /// From `prompt`: the listed skills, in order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skills: Option<Vec<Skill<'a>>>,
    /// From `prompt` and `budget`.
    #[serde(flatten)]
    pub counts: Option<Counts<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<Budget<'a>>,
    /// From `prompt` and `budget`, when the agent has recorded a session in this folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_session: Option<LastSession>,
    /// From `budget --all`, the most expensive first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folders: Option<Vec<Folder<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<Diff<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub audit: Option<Audit<'a>>,
    /// From `audit` for several agents: a verdict for each. `audit` is the first of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub audits: Vec<Audit<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub check: Option<Check<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub conflicts: Option<Conflicts<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compare: Option<Compare<'a>>,
    /// From `compare --all`. `compare` is the first of them, which is the root's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub comparisons: Vec<ComparedFolder<'a>>,
    /// From `files --why TEXT`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search: Option<answers::Search<'a>>,
    /// From `files --for FILE`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after_reading: Option<answers::AfterReading<'a>>,
    /// From `budget FILE`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file_budget: Option<answers::FileBudget<'a>>,
    /// The files, with the loaded ones first, in prompt order.
    pub files: Vec<File<'a>>,
    pub findings: Vec<Finding<'a>>,
}

#[derive(Default, Serialize, JsonSchema)]
pub struct Harness<'a> {
    pub name: &'a str,
    pub version: Option<&'a str>,
    pub builder: Builder,
    pub path: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
pub struct Model<'a> {
    pub provider: &'a str,
    pub id: &'a str,
    pub name: &'a str,
    pub context_window: Option<usize>,
}

pub fn report_schema() -> String {
    let generator = schemars::generate::SchemaSettings::default().for_serialize().into_generator();
    visible::json(&generator.into_root_schema_for::<Report>())
}

pub fn config_schema() -> String {
    visible::json(&schemars::schema_for!(crate::config::File))
}

pub fn render(report: &report::Report) -> String {
    let harness = &report.harness;
    let fingerprints = rules::fingerprints(&report.findings, &report.repo);
    let mut json = Report {
        schema_version: 1,
        harness: Harness {
            name: harness.name,
            version: harness.version.as_deref(),
            builder: harness.builder.into(),
            path: harness.folder.as_deref(),
        },
        repository: &report.repo.root,
        cwd: &report.cwd,
        trust: trust(report),
        model: report.model.as_ref().filter(|model| model.known).map(|model| Model {
            provider: &model.provider,
            id: &model.id,
            name: &model.name,
            context_window: model.context_window,
        }),
        caveats: report.outline_notice.iter().chain(&report.caveats).map(String::as_str).collect(),
        last_session: last_session(report),
        files: report.files.iter().map(file).collect(),
        findings: report.findings.iter().zip(fingerprints).map(finding).collect(),
        ..Report::default()
    };
    match &report.body {
        Body::Prompt { counted, .. } => {
            json.skills = Some(skills(&report.files));
            (json.prompt, json.counts) = (Some(counted.request.text.as_str()), Some(counts(counted, report)))
        }
        Body::Budget(body) => (json.budget, json.counts) = (Some(budget(body)), Some(counts(&body.counted, report))),
        Body::Folders { rows, .. } => json.folders = Some(rows.iter().map(folder).collect()),
        Body::Diff { comparison, tokenizer } => json.diff = Some(diff(comparison, *tokenizer)),
        Body::Audit(verdicts) => {
            json.audit = verdicts.first().map(audit);
            json.audits = verdicts.iter().filter(|_| verdicts.len() > 1).map(audit).collect();
        }
        Body::Check(checked) => json.check = Some(check(checked)),
        Body::Conflicts(hearing) => json.conflicts = Some(conflicts(hearing.as_ref())),
        Body::Compare(comparison) => json.compare = Some(compare(comparison)),
        Body::CompareAll(folders) => {
            json.compare = folders.first().map(|(_, root)| compare(root));
            json.comparisons =
                folders.iter().map(|(path, own)| ComparedFolder { path, compare: compare(own) }).collect();
        }
        Body::Search(search) => json.search = Some(answers::search(search)),
        Body::AfterReading(reading) => json.after_reading = Some(answers::after_reading(reading)),
        Body::FileBudget(budget) => json.file_budget = Some(answers::file_budget(budget)),
        Body::Files | Body::Why(_) => {}
    }
    visible::json(&json)
}
