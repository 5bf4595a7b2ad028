//! One file that an agent loads or skips.

use std::fmt::Display;
use std::sync::Arc;

use super::document::Document;
use super::location::Location;
use crate::platform::path;

#[derive(Clone)]
pub struct Entry {
    pub path: String,
    pub kind: FileKind,
    pub scope: Scope,
    pub origin: Origin,
    pub document: Option<Arc<Document>>,
    pub skill: Option<Arc<Skill>>,
    pub escape: Option<Escape>,
    /// The real path, if this instruction file is a link to another file of the repository.
    pub link_target: Option<String>,
    /// The line in another file that imports this one.
    pub importer: Option<Location>,
    /// The shortened or rewritten text that the model gets. `None` if the model gets the file as it is.
    pub excerpt: Option<Excerpt>,
    /// Why the file is not loaded. `None` if the file reaches the prompt.
    pub skip: Option<Skip>,
}

impl Entry {
    pub fn cause(&self) -> Option<Cause> {
        self.skip.as_ref().map(|skip| skip.cause)
    }

    /// The file that holds the text.
    pub fn real_path(&self) -> &str {
        self.link_target.as_deref().unwrap_or(&self.path)
    }

    /// The text that the model gets.
    pub fn sent(&self) -> Option<&Document> {
        self.excerpt.as_ref().map(|excerpt| &*excerpt.text).or(self.document.as_deref())
    }

    /// The skill's name, or its folder's name if the file is private.
    pub fn shown_skill_name(&self) -> Option<&str> {
        let name = &self.skill.as_ref()?.name;
        Some(if self.origin == Origin::Private { path::name(path::parent(&self.path)) } else { name })
    }

    pub fn sent_text(&self) -> &str {
        self.sent().map_or("", |document| &document.text)
    }

    pub fn cut(&self) -> Option<&Cut> {
        self.excerpt.as_ref()?.cut.as_ref()
    }

    /// Why the file is skipped, or how it is used.
    pub fn reason(&self) -> &str {
        if let (None, Some(cut)) = (&self.skip, self.cut()) {
            return &cut.reason;
        }
        match (&self.skip, self.kind) {
            (Some(skip), _) => &skip.reason,
            (None, FileKind::System) => "its text replaces the agent's own prompt",
            (None, FileKind::Append) => "its text is appended to the agent's own prompt",
            (None, FileKind::Skill) => "its name and description are in the prompt; the rest is read on demand",
            (None, _) if self.importer.is_some() => "another file imports its text into the prompt",
            (None, _) => "its whole text is in the prompt",
        }
    }

    pub fn holding(self, document: Option<Arc<Document>>) -> Self {
        Self { document, ..self }
    }

    /// The model gets this text instead of the file as it is.
    pub fn sent_as(self, text: Arc<Document>) -> Self {
        Self { excerpt: Some(Excerpt { text, cut: None }), ..self }
    }

    pub fn skipped(self, skip: Skip) -> Self {
        Self { skip: Some(skip), ..self }
    }
}

/// What the model gets of a file that the agent shortens or rewrites.
#[derive(Clone)]
pub struct Excerpt {
    pub text: Arc<Document>,
    pub cut: Option<Cut>,
}

/// Describes how the agent's size limit truncates a file or a skill's description.
#[derive(Clone)]
pub struct Cut {
    /// The text that is lost, from the cut to the end of the file.
    pub lost: Location,
    pub lost_headings: Vec<String>,
    pub reason: String,
    pub fix: String,
}

/// A symlink in the repository that points outside it, or into its `.git` folder.
#[derive(Clone, Debug, PartialEq)]
pub struct Escape {
    pub link: String,
    pub target: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    System,
    Append,
    Context,
    Skill,
    Template,
    Settings,
    Extension,
    /// A file that the model may read later. `importer` is set if an instruction file tells the model to read it.
    Reference,
    /// Code in a skill's folder.
    Script,
    Other,
}

impl FileKind {
    /// The word for a loaded file of this kind.
    pub fn role(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::Append => "append",
            Self::Skill => "skill",
            _ => "context",
        }
    }

    pub fn is_instruction(self) -> bool {
        matches!(self, Self::System | Self::Append | Self::Context)
    }
}

/// Where a file comes from: the user's global setup, the project, or a command-line flag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    Global,
    Project,
    Flag,
}

/// Who a text belongs to, which decides where it may be shown. Ordered from the most public to the most private.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// The file is in the repository, and git does not ignore it.
    Team,
    /// The user's own: files in the home folder, ignored Markdown, `*.local.md`, and text from a flag.
    Personal,
    /// A credentials file, a file outside the repository that the repository points to, or text of unknown origin.
    #[default]
    Private,
}

pub struct Skill {
    pub name: String,
    /// The description as the model gets it, before any escaping.
    pub description: String,
    /// Whether the skill comes from a package. If names collide, a skill that is not from a package wins.
    pub packaged: bool,
}

#[derive(Clone)]
pub struct Skip {
    pub cause: Cause,
    pub reason: String,
    pub fix: String,
    pub decided_by: Option<Location>,
    /// Where the file must be for the agent to load it. Set only if the author clearly meant that path.
    pub belongs_at: Option<String>,
    /// Whether the file was written for this agent, so that skipping it is a finding.
    pub is_lost: bool,
}

impl Skip {
    pub fn new(cause: Cause, reason: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { cause, reason: reason.into(), fix: fix.into(), decided_by: None, belongs_at: None, is_lost: false }
    }

    pub fn lost(self) -> Self {
        Self { is_lost: true, ..self }
    }

    pub fn unreadable(error: &impl Display) -> Self {
        Self::new(Cause::Unreadable, format!("it cannot be read: {error}"), "Make the file readable.")
    }

    pub fn template() -> Self {
        Self::on_demand("it is a prompt template, sent only when you type its command")
    }

    pub fn on_demand(reason: impl Into<String>) -> Self {
        Self::new(Cause::OnDemand, reason, "Nothing to do.")
    }

    pub fn empty() -> Self {
        Self::new(Cause::Empty, "it is empty", "Write something in it, or remove it.")
    }

    pub fn belonging_at(self, file: String) -> Self {
        Self { belongs_at: Some(file), ..self }
    }

    pub fn by_flag(flag: &str) -> Self {
        Self::new(Cause::SwitchedOff, format!("{flag} is given"), format!("Run without {flag}."))
    }

    pub fn by(self, place: impl Into<Option<Location>>) -> Self {
        Self { decided_by: place.into(), ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    /// Another file in the same folder comes first.
    Shadowed,
    /// Like `Shadowed`, but the other file's name marks it as an override.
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
    /// An instruction file that this agent never reads, although other agents would.
    Unsupported,
    OtherAgent,
    BelowFolder,
    OnDemand,
    /// The agent does not load it, but an extension that we do not run may.
    ByExtension,
    LeavesRepository,
    Unreadable,
    /// The file does not fit within the agent's size limit.
    OverBudget,
    NotInPrompt,
}
