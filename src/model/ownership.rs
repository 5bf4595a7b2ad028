//! Where each part of a request comes from, how the user can remove it, and how often it was used.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::entry::Scope;
use super::request::Recorded;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Owner {
    pub kind: OwnerKind,
    /// The name shown to users: a package's source, a server's name or a short path.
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
    Plugin,
    Extension,
    Server,
    Unknown,
}

/// A subset of a request's text and tools.
#[derive(Clone, Default)]
pub struct Parts {
    /// Byte ranges in the request's text.
    pub spans: Vec<Range<usize>>,
    /// Indices into the request's tools.
    pub tools: Vec<usize>,
}

/// What an agent's loader knows about the owners of a request, and how to make it smaller.
#[derive(Default)]
pub struct Ownership {
    /// The owners of whole sections and tools. Other parts belong to their file, their skill folder or the agent.
    pub claims: Vec<(Owner, Parts)>,
    /// The changes that would make the request smaller. Two of them may remove the same part.
    pub levers: Vec<Lever>,
    /// Whether the text around the skill list disappears when the last skill is removed.
    pub frame_needs_skills: bool,
}

/// One thing that the user can change to make the request smaller.
#[derive(Clone, Default)]
pub struct Lever {
    pub kind: LeverKind,
    /// A skill's name, or a phrase such as "the tool grep".
    pub subject: String,
    /// Sentences that say what to do and what is lost. They are shown before the edits.
    pub advice: String,
    pub edits: Vec<Adjustment>,
    pub removes: Parts,
    /// The name and size of each text that the agent sends instead. Texts with the same name are counted once.
    pub adds: Vec<(String, Recorded)>,
    /// Whether the size of what this change removes or adds is only an estimate.
    pub is_estimate: bool,
    /// A call to any of these tools shows that the user needs what this change would remove.
    pub tools: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum LeverKind {
    /// The skill is no longer listed for the model, but the user can still call it.
    #[default]
    UnlistsSkill,
    RemovesSkill,
    /// The model looks tools up when it needs them.
    DefersTools,
    RemovesTools,
    /// Like `RemovesTools`, but suggested only if the tools are never called.
    RemovesIdleTools,
    /// Removes text from a file. `section` is the index of that file's section in the request. The edits depend on what
    /// earlier steps of the plan have already removed.
    RemovesText {
        section: usize,
    },
    /// Moves text out of the file in `section`, into another file. `index` is the position in the plan's list of moves.
    MovesText {
        section: usize,
        index: usize,
    },
}

impl LeverKind {
    pub fn is_skill(self) -> bool {
        matches!(self, Self::UnlistsSkill | Self::RemovesSkill)
    }
}

/// One edit that the user can make to shrink the request. Edits can be merged, and shown as text to paste.
#[derive(Clone, Debug, PartialEq)]
pub enum Adjustment {
    /// Replaces these lines (numbered from 1) with `text`. An empty range inserts before its start.
    Lines { file: String, lines: Range<usize>, text: String },
    /// Moves the bytes in `spans`, which are on `lines`, into the new file `to`. Both files keep the heading.
    Move {
        file: String,
        heading: Range<usize>,
        spans: Vec<Range<usize>>,
        lines: Range<usize>,
        to: String,
        pointer: String,
    },
    /// Sets the value at this key path in a JSON file. If several edits set the same path, their lists are merged.
    Setting { file: String, keys: Vec<Key>, value: Value },
    /// Passes this flag with a list of items. If several edits use the same flag, their lists are merged.
    Flag { flag: &'static str, items: Vec<String> },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Name(String),
    Index(usize),
}

/// How often skills and tools were used in a folder's recent sessions.
#[derive(Default)]
pub struct Usage {
    pub sessions: usize,
    /// How often each skill was read, by path. A skill has no entry if it was available in no session.
    pub skills: FxHashMap<String, usize>,
    /// How often each tool was called, by name. A tool has no entry if it was available in no session.
    pub tools: FxHashMap<String, usize>,
    /// The same counts from the sessions of all other folders, if there are any.
    pub elsewhere: Option<Box<Usage>>,
}

impl Usage {
    /// The counts for this folder. Also those for other folders, unless `scope` says that only this project uses the
    /// item.
    pub fn within(&self, scope: Option<Scope>) -> impl Iterator<Item = &Self> + Clone {
        std::iter::once(self).chain(self.elsewhere.as_deref().filter(|_| scope != Some(Scope::Project)))
    }
}

impl Adjustment {
    pub fn file(&self) -> Option<&str> {
        match self {
            Self::Lines { file, .. } | Self::Move { file, .. } | Self::Setting { file, .. } => Some(file),
            Self::Flag { .. } => None,
        }
    }
}

impl Lever {
    pub fn new(kind: LeverKind, subject: &str, advice: &str, removes: Parts) -> Self {
        Self { kind, subject: subject.to_owned(), advice: advice.to_owned(), removes, ..Self::default() }
    }
}
