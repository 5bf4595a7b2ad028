//! Who put each part of a request there, how the user can take it out, and how often it was used.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::entry::Scope;
use super::request::Recorded;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Owner {
    pub kind: OwnerKind,
    /// As people know it: a package's source, a server's name, a short path.
    pub name: String,
    /// Its file or folder; for a server, the file that configures it.
    pub path: Option<String>,
    /// `None` for the agent itself, and where it is unknown.
    pub scope: Option<Scope>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OwnerKind {
    Agent,
    File,
    SkillFolder,
    Package,
    Extension,
    Server,
    Unknown,
}

/// Some of a request.
#[derive(Clone, Default)]
pub struct Parts {
    /// Bytes of its text.
    pub spans: Vec<Range<usize>>,
    /// Positions among its tools.
    pub tools: Vec<usize>,
}

/// What a harness knows about a request beyond its files.
#[derive(Default)]
pub struct Ownership {
    /// Whole sections and tools. What nobody claims belongs to its file, its skill folder, or the agent.
    pub claims: Vec<(Owner, Parts)>,
    /// They may overlap.
    pub levers: Vec<Lever>,
    /// Whether the skill list's frame goes with the last skill.
    pub frame_needs_skills: bool,
}

/// One thing that the user can change to make the request smaller.
#[derive(Clone)]
pub struct Lever {
    pub kind: LeverKind,
    /// A skill's name; for the other kinds a phrase, such as "the tool grep".
    pub subject: String,
    /// What to do and what is lost, in sentences. The edits follow it.
    pub advice: String,
    pub edits: Vec<Edit>,
    pub removes: Parts,
    /// What the agent sends instead, each under a name. A name is paid for once.
    pub adds: Vec<(String, Recorded)>,
    /// What it removes or adds is known only roughly.
    pub is_estimate: bool,
    /// The tools whose calls show that it is in use.
    pub tools: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum LeverKind {
    /// The model is no longer told of a skill, but the user can call it.
    UnlistsSkill,
    RemovesSkill,
    /// The model looks tools up when it needs them.
    DefersTools,
    RemovesTools,
    /// As `RemovesTools`, but only worth saying if they are never called.
    RemovesIdleTools,
    /// Removes text from the file in this section. Its edits depend on what other steps have left of the file.
    RemovesText {
        section: usize,
    },
}

impl LeverKind {
    pub fn is_skill(self) -> bool {
        matches!(self, Self::UnlistsSkill | Self::RemovesSkill)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Puts `text` in place of these lines, which count from 1. An empty range inserts before its start.
    Lines { file: String, lines: Range<usize>, text: String },
    /// Sets the value at these keys of a JSON file. Steps that set the same value add to its lists.
    Setting { file: String, keys: Vec<Key>, value: Value },
    /// Starts the agent with this flag and a list. Steps that give the same flag add to the list.
    Flag { flag: &'static str, items: Vec<String> },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Name(String),
    Index(usize),
}

/// Counts from a folder's recent sessions.
#[derive(Default)]
pub struct Usage {
    pub sessions: usize,
    /// Reads, by the skill's path. A skill that none of the sessions had is absent.
    pub skills: FxHashMap<String, usize>,
    /// Calls, by the tool's name, likewise.
    pub tools: FxHashMap<String, usize>,
}

impl Edit {
    pub fn file(&self) -> Option<&str> {
        match self {
            Self::Lines { file, .. } | Self::Setting { file, .. } => Some(file),
            Self::Flag { .. } => None,
        }
    }
}

impl Lever {
    pub fn new(kind: LeverKind, subject: &str, advice: &str, removes: Parts) -> Self {
        let (subject, advice) = (subject.to_owned(), advice.to_owned());
        Self {
            kind,
            subject,
            advice,
            edits: Vec::new(),
            removes,
            adds: Vec::new(),
            is_estimate: false,
            tools: Vec::new(),
        }
    }
}
