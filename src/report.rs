//! A command's answer as plain data. Every output format is a view of it.

use crate::budget::change::Comparison;
use crate::budget::tree::{Node, Saving};
use crate::budget::{Counted, Size, Tokenizer};
use crate::harness::{Entry, Loadout, Model, Trust};
use crate::repo::Repo;
use crate::rules::verdict::Verdict;
use crate::rules::{Finding, Severity};

pub struct Report {
    pub repo: Repo,
    pub cwd: String,
    pub harness: HarnessInfo,
    /// Absent where the answer is about many folders.
    pub trust: Option<Trust>,
    pub model: Option<Model>,
    /// What cannot be known without running the harness.
    pub caveats: Vec<String>,
    /// Why the prompt is only an outline, if it is.
    pub outline_notice: Option<String>,
    pub files: Vec<Entry>,
    pub findings: Vec<Finding>,
    pub body: Body,
}

impl Report {
    /// Makes it a report on one folder.
    pub fn about(self, loadout: Loadout, findings: Vec<Finding>) -> Self {
        Self {
            trust: Some(loadout.trust),
            model: loadout.model,
            caveats: loadout.caveats,
            files: loadout.files,
            findings,
            ..self
        }
    }

    pub fn rendered(mut self, outline_notice: Option<String>) -> Self {
        self.harness.source = if outline_notice.is_some() { Source::Outline } else { Source::Real };
        Self { outline_notice, ..self }
    }

    pub fn is_complete(&self) -> bool {
        self.caveats.is_empty() && self.outline_notice.is_none()
    }

    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

pub struct HarnessInfo {
    pub name: &'static str,
    pub version: Option<String>,
    pub folder: Option<String>,
    pub source: Source,
}

/// Where the prompt's text came from.
#[derive(Clone, Copy, PartialEq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The harness's own builder.
    Real,
    Outline,
    /// A session that the harness recorded.
    Session,
    /// The command needs no prompt.
    None,
}

pub enum Body {
    Prompt {
        counted: Counted,
        with_trust: Option<TrustGain>,
    },
    Files,
    /// `files` holds the answer for this path alone.
    Why(String),
    Budget(Box<Budget>),
    Folders {
        rows: Vec<FolderCost>,
        tokenizer: Tokenizer,
        context_window: Option<usize>,
    },
    Diff {
        comparison: Comparison,
        tokenizer: Tokenizer,
    },
    Audit(Verdict),
    Check(Checked),
}

/// What trusting the project would change.
pub struct TrustGain {
    pub files: usize,
    /// The tokens of a request now and then; unknown if the trusted project is past a limit or would not start.
    pub tokens: Option<(usize, usize)>,
}

pub struct Budget {
    pub counted: Counted,
    pub sections: Vec<Node>,
    pub tools: Vec<Node>,
    pub on_demand: Vec<Node>,
    pub savings: Vec<Saving>,
    pub context_window: Option<usize>,
    /// The session file, when the figures are its record's.
    pub session: Option<String>,
    /// How many levels of the tree a terminal shows.
    pub depth: usize,
}

pub struct FolderCost {
    pub folder: String,
    pub prompt: Size,
    pub tools: Size,
    pub users: Size,
    pub files: usize,
    pub skills: usize,
}

pub struct Checked {
    /// Each folder that was checked, with the tokens of its stack and skill list.
    pub stacks: Vec<(String, usize)>,
    pub passed: bool,
}
