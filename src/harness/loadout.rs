//! What a harness would load in one folder, what it would not, and why: plain data for the later stages.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::Document;
use crate::model::Location;
use crate::source::{Escape, ReadError};

#[derive(Default)]
pub struct Loadout {
    pub cwd: String,
    pub trust: Trust,
    /// The text that replaces the harness's own opening.
    pub base: Option<Arc<Document>>,
    pub base_path: Option<String>,
    /// Appended texts, each with its file unless it was given as a flag.
    pub appended: Vec<(Option<String>, Arc<Document>)>,
    /// The loaded files in prompt order, then the skipped ones.
    pub files: Vec<Entry>,
    /// Files that the harness reads without putting their text in the prompt, each with what it is for.
    pub consulted: Vec<(String, Purpose)>,
    /// Paths that were read through a link out of the repository. No finding may quote them.
    pub escaped: Vec<String>,
    pub tools: Vec<String>,
    pub model: Option<Model>,
    pub caveats: Vec<String>,
    pub misreadings: Vec<Misreading>,
    pub errors: Vec<LoadError>,
    pub capabilities: Vec<Capability>,
    /// The work that loading took, against [`crate::limits::LOAD_STEPS`].
    pub steps: usize,
    /// The same folder once trusted, when something is withheld for want of trust.
    pub if_trusted: Option<Box<Loadout>>,
}

impl Loadout {
    pub fn loaded(&self) -> impl Iterator<Item = &Entry> {
        self.files.iter().filter(|entry| entry.skip.is_none())
    }

    pub fn loaded_of(&self, kind: FileKind) -> impl Iterator<Item = (&Entry, &Document)> {
        self.loaded()
            .filter(move |entry| entry.kind == kind)
            .filter_map(|entry| Some((entry, &**entry.document.as_ref()?)))
    }

    /// The system, append and context files whose whole text is in the prompt.
    pub fn instructions(&self) -> impl Iterator<Item = (&Entry, &Document)> {
        self.loaded()
            .filter(|entry| entry.kind.is_instruction())
            .filter_map(|entry| Some((entry, &**entry.document.as_ref()?)))
    }

    pub fn listed_skills(&self) -> impl Iterator<Item = (&Entry, &Skill)> {
        self.loaded().filter_map(|entry| Some((entry, &**entry.skill.as_ref()?)))
    }

    /// The listed skills, and those that only a command calls.
    pub fn usable_skills(&self) -> impl Iterator<Item = (&Entry, &Skill)> {
        let usable = |entry: &&Entry| matches!(entry.cause(), None | Some(Cause::ManualOnly | Cause::NoReadingTool));
        self.files.iter().filter(usable).filter_map(|entry| Some((entry, &**entry.skill.as_ref()?)))
    }

    pub fn extensions(&self) -> impl Iterator<Item = &String> {
        self.consulted.iter().filter(|(_, purpose)| *purpose == Purpose::Extension).map(|(file, _)| file)
    }

    /// The consulted files that we read too, which code is not.
    pub fn configuration(&self) -> impl Iterator<Item = &String> {
        self.consulted.iter().filter(|(_, purpose)| *purpose != Purpose::Extension).map(|(file, _)| file)
    }

    pub fn entry(&self, path: &str) -> Option<&Entry> {
        self.files.iter().find(|entry| entry.path == path)
    }

    /// What keeps us from giving this folder's prompt.
    pub fn blocker(&self) -> Option<&LoadError> {
        self.errors.iter().find(|error| error.blocks())
    }
}

#[derive(Clone)]
pub struct Entry {
    pub path: String,
    pub kind: FileKind,
    pub scope: Scope,
    pub document: Option<Arc<Document>>,
    pub skill: Option<Arc<Skill>>,
    pub escape: Option<Escape>,
    /// `None` when the file reaches the prompt.
    pub skip: Option<Skip>,
}

impl Entry {
    pub fn cause(&self) -> Option<Cause> {
        self.skip.as_ref().map(|skip| skip.cause)
    }

    /// Why it is skipped, or what part it plays.
    pub fn reason(&self) -> &str {
        match (&self.skip, self.kind) {
            (Some(skip), _) => &skip.reason,
            (None, FileKind::System) => "its text replaces the agent's own prompt",
            (None, FileKind::Append) => "its text is appended to the agent's own prompt",
            (None, FileKind::Skill) => "its name and description are in the prompt; the rest is read on demand",
            (None, _) => "its whole text is in the prompt",
        }
    }

    pub fn holding(self, document: Option<Arc<Document>>) -> Self {
        Self { document, ..self }
    }

    pub fn skipped(self, skip: Skip) -> Self {
        Self { skip: Some(skip), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileKind {
    System,
    Append,
    Context,
    Skill,
    Template,
    Settings,
    Extension,
    Other,
}

impl FileKind {
    pub fn is_instruction(self) -> bool {
        matches!(self, Self::System | Self::Append | Self::Context)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Settings,
    Manifest,
    TrustStore,
    IgnoreRules,
    Extension,
}

/// Who brought a file in.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Global,
    Project,
    Flag,
}

pub struct Skill {
    pub name: String,
    pub description: String,
    /// A skill from a package yields its name to any skill that is not.
    pub packaged: bool,
}

#[derive(Clone)]
pub struct Skip {
    pub cause: Cause,
    pub reason: String,
    pub fix: String,
    pub decided_by: Option<Location>,
}

impl Skip {
    pub fn new(cause: Cause, reason: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { cause, reason: reason.into(), fix: fix.into(), decided_by: None }
    }

    pub fn unreadable(error: &ReadError) -> Self {
        Self::new(Cause::Unreadable, format!("it cannot be read: {error}"), "Make it a readable file.")
    }

    pub fn template() -> Self {
        Self::new(Cause::OnDemand, "it is a prompt template, sent only when you type its command", "Nothing to do.")
    }

    pub fn empty() -> Self {
        Self::new(Cause::Empty, "it is empty", "Write something in it, or remove it.")
    }

    pub fn by(self, place: Location) -> Self {
        Self { decided_by: Some(place), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    /// Another file in the same folder comes first.
    Shadowed,
    /// As `Shadowed`, by a file whose name says that it overrides.
    Overridden,
    Replaced,
    ReachedTwice,
    Worktree,
    Untrusted,
    SwitchedOff,
    Empty,
    Ignored,
    Disabled,
    Collision,
    ManualOnly,
    NoReadingTool,
    Dropped,
    NotASkill,
    WrongCase,
    Misplaced,
    /// An instruction file that this harness never reads, though others would from here.
    Unsupported,
    OtherAgent,
    BelowFolder,
    OnDemand,
    LeavesRepository,
    Unreadable,
    NotInPrompt,
}

#[derive(Clone, Default)]
pub struct Trust {
    pub trusted: bool,
    pub decided_by: Decider,
    pub reason: String,
    pub place: Option<Location>,
}

impl Trust {
    /// Whether the folder is trusted with no further decision by the user.
    pub fn is_given_unasked(&self) -> bool {
        self.trusted
            && matches!(self.decided_by, Decider::Stored | Decider::Inherited | Decider::Default | Decider::NoTrustStep)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decider {
    Flag,
    /// An entry for this very folder.
    Stored,
    /// An entry for a folder above it.
    Inherited,
    Default,
    /// Nothing here needs trust.
    NotNeeded,
    /// An interactive run would ask; a headless one says no.
    Undecided,
    #[default]
    NoTrustStep,
}

#[derive(Clone)]
pub struct Model {
    pub provider: String,
    pub id: String,
    pub name: String,
    pub context_window: Option<usize>,
    /// False for a placeholder.
    pub known: bool,
}

/// Something that the harness reads otherwise than its author will have meant.
#[derive(Clone, PartialEq)]
pub struct Misreading {
    pub kind: MisreadingKind,
    pub message: String,
    pub fix: String,
    pub places: Vec<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MisreadingKind {
    BrokenSettings,
    UnmatchedPattern,
    /// A pattern that switches skills off, where there are none.
    IdlePattern,
    PathAsText,
    CutDescription,
    SkillLimit,
    MisreadFrontmatter,
    SharedSkillName,
    UnopenableSkills,
}

#[derive(Clone, PartialEq)]
pub struct LoadError {
    pub kind: LoadErrorKind,
    pub place: Option<Location>,
    pub cause: String,
    pub fix: String,
}

impl LoadError {
    pub fn blocks(&self) -> bool {
        self.kind != LoadErrorKind::Unread
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoadErrorKind {
    /// We could not read a file, but know the prompt all the same.
    Unread,
    /// One of our limits, or a file on which the harness would hang.
    Limit,
    /// The harness would not start.
    Refusal,
}

/// Something other than prompt text that a repository can make the harness do.
#[derive(Clone)]
pub struct Capability {
    pub kind: CapabilityKind,
    /// It takes effect only once the folder is trusted.
    pub gated: bool,
    pub what: String,
    pub places: Vec<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CapabilityKind {
    RunsCode,
    Installs,
    Redirects,
    ReplacesPrompt,
    DisplacesSkill,
    ShipsHistory,
    Provides,
}
