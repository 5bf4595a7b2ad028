//! What a rule reports.

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::Rule;
use crate::model::Location;
use crate::phrase;
use crate::repo::Repo;

/// A message can quote a file, and a line of a file can be of any length.
const MESSAGE_CHARS: usize = 700;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    clap::ValueEnum,
    serde::Serialize,
    serde::Deserialize,
    schemars::JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

#[derive(Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub message: String,
    pub fix: String,
    /// The first is the main one.
    pub locations: Vec<Location>,
    /// Lines to show as they are, such as a diff.
    pub detail: Vec<String>,
    /// What was measured, for findings that can get worse.
    pub amount: Option<usize>,
    /// What the finding is about, where its wording and places change as files do.
    pub subject: Option<String>,
    /// The baseline has it already.
    pub known: bool,
}

impl Finding {
    pub fn new(rule: &'static Rule, locations: Vec<Location>, message: impl AsRef<str>) -> Self {
        let (message, fix) = (phrase::clip(message.as_ref(), MESSAGE_CHARS), rule.fix.to_owned());
        Self {
            rule,
            severity: rule.severity,
            message,
            fix,
            locations,
            detail: Vec::new(),
            amount: None,
            subject: None,
            known: false,
        }
    }

    pub fn with_fix(self, fix: impl AsRef<str>) -> Self {
        Self { fix: phrase::clip(fix.as_ref(), MESSAGE_CHARS), ..self }
    }

    pub fn at_level(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn note_if(self, is_ordinary: bool) -> Self {
        if is_ordinary { self.at_level(Severity::Note) } else { self }
    }

    pub fn path(&self) -> &str {
        self.locations.first().map_or("", |place| &place.path)
    }

    /// Free of line numbers, figures and the machine's paths, so that it survives edits elsewhere in the file.
    fn identity(&self, repo: &Repo) -> String {
        let places = self.locations.iter().map(|place| {
            format!("{}\0{}\0", repo.show(&place.path), place.quote.as_ref().map_or("", |quote| quote.text.trim()))
        });
        let wording = self.message.replace(|character: char| character.is_ascii_digit() || character == ',', "");
        format!("{}\0{}", self.rule.id, self.subject.clone().unwrap_or_else(|| places.chain([wording]).collect()))
    }
}

/// One for each finding. Findings that are alike are told apart by their order.
pub fn fingerprints(findings: &[Finding], repo: &Repo) -> Vec<String> {
    let mut seen = FxHashMap::<String, usize>::default();
    let fingerprint = |finding: &Finding| {
        let digest = crate::phrase::hex(&Sha256::digest(finding.identity(repo))[..12]);
        let count = seen.entry(digest.clone()).or_default();
        *count += 1;
        format!("{digest}:{count}")
    };
    findings.iter().map(fingerprint).collect()
}
