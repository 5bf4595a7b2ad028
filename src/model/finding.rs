use std::ops::Range;

use super::capability::Effect;
use super::fix::Fix;
use super::location::Location;
use crate::phrase;

/// Messages are truncated to this length, because they can quote very long lines.
const MESSAGE_CHARS: usize = 700;

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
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
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub fix: String,
    /// The first location is the primary one.
    pub locations: Vec<Location>,
    /// More lines to show, such as a diff.
    pub detail: Vec<String>,
    pub facts: Facts,
    /// The agents that the finding applies to, when several were checked.
    pub agents: Vec<&'static str>,
    /// Whether the baseline revision already has this finding.
    pub known: bool,
    /// A large file in a parent folder that uses most of the agent's size limit. Findings that name the same file are
    /// merged.
    pub heavy_parent: Option<String>,
    /// What is wrong, without the file's name. Many findings of a rule with the same cause are merged.
    pub cause: Option<String>,
    /// The offset of the directory tree or file list that holds a dead reference. Many findings in one are merged.
    pub listing: Option<usize>,
    pub correction: Option<Correction>,
    /// The edits that fix the finding. Set only after a trial run has shown that they work.
    pub patch: Option<Fix>,
}

/// A replacement for a byte range in the file of the first location. Used only where we are sure of the new text.
#[derive(Clone, Debug, PartialEq)]
pub struct Correction {
    pub span: Range<usize>,
    pub text: String,
}

/// Structured data about a finding, so that no code has to parse its message.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Facts {
    /// The locations are enough to identify the finding.
    #[default]
    None,
    /// The name of the setting, key or reference that the finding is about.
    Named(String),
    /// The file at the first location exceeds the limit that the config key `key` sets.
    FileSize { key: &'static str, amount: usize },
    /// The files that load in `folder`, an absolute path, together exceed the token limit.
    StackSize { folder: String, tokens: usize },
    /// The model never sees this many lines of the first location's file.
    LostLines(usize),
    /// Text that is sent twice, with its tokens in o200k_base.
    Repeat { what: String, tokens: usize },
    /// The first location is a link out of the repository.
    Link,
    /// The files at the locations are not loaded because the project is not trusted.
    Withheld,
    /// What the repository can make the agent do.
    Capability(Effect),
    /// The file at the first location could not be read.
    Unread,
    /// A judge model reported this. Only its quotes were verified.
    Opinion,
}

impl Facts {
    /// The measured size, used to tell whether a finding got worse.
    pub fn amount(&self) -> Option<usize> {
        match *self {
            Self::FileSize { amount, .. } | Self::LostLines(amount) => Some(amount),
            Self::StackSize { tokens, .. } | Self::Repeat { tokens, .. } => Some(tokens),
            _ => None,
        }
    }

    /// The folder, if the finding is about all the files that load there instead of one file.
    pub fn folder(&self) -> Option<&str> {
        match self {
            Self::StackSize { folder, .. } => Some(folder),
            _ => None,
        }
    }

    /// Whether the finding shows only paths, and no file contents.
    pub fn names_paths_only(&self) -> bool {
        matches!(self, Self::Link | Self::Withheld)
    }
}

impl Finding {
    pub fn effect(&self) -> Option<&Effect> {
        if let Facts::Capability(effect) = &self.facts { Some(effect) } else { None }
    }

    pub fn new(rule: &'static str, severity: Severity, locations: Vec<Location>, message: &str) -> Self {
        Self {
            rule,
            severity,
            message: phrase::clip(message, MESSAGE_CHARS),
            fix: String::new(),
            locations,
            detail: Vec::new(),
            facts: Facts::None,
            agents: Vec::new(),
            known: false,
            heavy_parent: None,
            cause: None,
            listing: None,
            correction: None,
            patch: None,
        }
    }

    pub fn with_fix(self, fix: impl AsRef<str>) -> Self {
        Self { fix: phrase::clip(fix.as_ref(), MESSAGE_CHARS), ..self }
    }

    pub fn with_facts(self, facts: Facts) -> Self {
        Self { facts, ..self }
    }

    pub fn at_level(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    pub fn note_if(self, is_ordinary: bool) -> Self {
        if is_ordinary { self.at_level(Severity::Note) } else { self }
    }

    /// The message, followed by the agents that it applies to.
    pub fn headline(&self) -> String {
        if self.agents.is_empty() {
            self.message.clone()
        } else {
            format!("{} [{}]", self.message, self.agents.join(", "))
        }
    }

    pub fn path(&self) -> &str {
        self.locations.first().map_or("", |place| &place.path)
    }
}
