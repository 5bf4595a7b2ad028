//! What a rule reports.

use super::capability::Effect;
use super::location::Location;
use crate::phrase;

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
    /// The rule's id.
    pub rule: &'static str,
    pub severity: Severity,
    pub message: String,
    pub fix: String,
    /// The first is the main one.
    pub locations: Vec<Location>,
    /// Lines to show as they are, such as a diff.
    pub detail: Vec<String>,
    pub facts: Facts,
    /// The agents that it holds for, when several were asked about.
    pub agents: Vec<&'static str>,
    /// The baseline has it already.
    pub known: bool,
}

/// What a finding is about, as data. Nothing reads a message to learn it.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Facts {
    /// Its locations say it all.
    #[default]
    None,
    /// It is about this setting, key or reference at its locations.
    Named(String),
    /// The first location's file is over the limit with this config key.
    FileSize { key: &'static str, amount: usize },
    /// The stack of this absolute folder is over its limit.
    StackSize { folder: String, tokens: usize },
    /// The model never sees this many lines of the first location's file.
    LostLines(usize),
    /// Text that is sent twice, with its tokens in o200k_base.
    Repeat { what: String, tokens: usize },
    /// The first location is a link out of the repository.
    Link,
    /// The locations are left out for want of trust.
    Withheld,
    /// What the repository can make the agent do.
    Capability(Effect),
    /// What the first location holds is unknown.
    Unread,
    /// A model said so. Only its quotes were checked.
    Opinion,
}

impl Facts {
    /// What was measured, for findings that can get worse.
    pub fn amount(&self) -> Option<usize> {
        match *self {
            Self::FileSize { amount, .. } | Self::LostLines(amount) => Some(amount),
            Self::StackSize { tokens, .. } | Self::Repeat { tokens, .. } => Some(tokens),
            _ => None,
        }
    }

    /// The folder, for a finding that is about a stack and not about the file that it is shown at.
    pub fn folder(&self) -> Option<&str> {
        match self {
            Self::StackSize { folder, .. } => Some(folder),
            _ => None,
        }
    }

    /// Whether the finding shows nothing of what its files hold.
    pub fn names_paths_only(&self) -> bool {
        matches!(self, Self::Link | Self::Withheld)
    }
}

impl Finding {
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

    /// The message, with the agents that it holds for.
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
