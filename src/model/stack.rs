//! What an agent would load in one folder, what it would not, and why.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::capability::Capability;
use super::diagnostics::{Diagnostics, LoadError};
use super::document::Document;
use super::entry::{Cause, Entry, FileKind, Scope, Skill};
use super::location::Location;
use super::ownership::Adjustment;
use super::trust::Trust;

/// Everything that an agent loads or skips when it starts in one folder. It is called a stack because the folder's
/// files are added on top of those from the folders above.
#[derive(Default)]
pub struct Stack {
    pub cwd: String,
    pub trust: Trust,
    /// The loaded files in prompt order, then the skipped ones.
    pub files: Vec<Entry>,
    pub inputs: Inputs,
    pub reads: Reads,
    pub diagnostics: Diagnostics,
    pub capabilities: Vec<Capability>,
    /// The stack for the same folder if it were trusted. Set only if something is skipped for lack of trust.
    pub if_trusted: Option<Box<Stack>>,
}

/// The inputs to the request other than context files and skills.
#[derive(Default)]
pub struct Inputs {
    /// The text that replaces the agent's own opening.
    pub base: Option<Text>,
    pub appended: Vec<Text>,
    /// The text before the first skill, for an agent that sends or omits the skill list as a whole.
    pub skills_preface: Option<String>,
    pub tools: Vec<String>,
    pub model: Option<Model>,
    /// The user's other texts, each with the agent's name for the part of the request that holds it.
    pub extras: Vec<(&'static str, Text)>,
    /// The enabled plugins.
    pub plugins: Vec<Plugin>,
}

impl Inputs {
    pub fn extra(&self, part: &str) -> impl Iterator<Item = &Text> {
        self.extras.iter().filter(move |(name, _)| *name == part).map(|(_, text)| text)
    }
}

/// A group of files that are installed and disabled together.
pub struct Plugin {
    pub name: String,
    pub folder: String,
    pub scope: Scope,
    pub files: FxHashSet<String>,
    /// Tells the user how to disable the plugin, and what they lose by that.
    pub advice: String,
    pub edits: Vec<Adjustment>,
}

#[derive(Clone)]
pub struct Text {
    /// The file that holds the text. `None` if the text comes from a flag or a setting.
    pub path: Option<String>,
    pub document: Arc<Document>,
}

/// The files that were read during loading, and how much work it took.
#[derive(Default)]
pub struct Reads {
    /// Files that the agent uses without putting their text in the prompt, each with what it is for.
    pub consulted: Vec<(String, Purpose)>,
    /// Where the repository points to credentials files. Collected only on a sealed disk, which sees only the
    /// repository.
    pub credentials: Vec<Reach>,
    /// The work done so far, which is limited by [`crate::limits::LOAD_STEPS`].
    pub steps: usize,
}

/// A link, an import or a setting of the repository that names a credentials file, which need not exist.
#[derive(Clone)]
pub struct Reach {
    /// `link`, `import` or `setting`.
    pub by: &'static str,
    pub place: Location,
    pub target: String,
}

impl Stack {
    pub fn loaded(&self) -> impl Iterator<Item = &Entry> {
        self.files.iter().filter(|entry| entry.skip.is_none())
    }

    pub fn loaded_of(&self, kind: FileKind) -> impl Iterator<Item = (&Entry, &Document)> {
        self.loaded()
            .filter(move |entry| entry.kind == kind)
            .filter_map(|entry| Some((entry, &**entry.document.as_ref()?)))
    }

    /// The system, append and context files that are in the prompt, each with its text on disk.
    pub fn instructions(&self) -> impl Iterator<Item = (&Entry, &Document)> {
        self.loaded()
            .filter(|entry| entry.kind.is_instruction())
            .filter_map(|entry| Some((entry, &**entry.document.as_ref()?)))
    }

    pub fn listed_skills(&self) -> impl Iterator<Item = (&Entry, &Skill)> {
        self.loaded().filter_map(|entry| Some((entry, &**entry.skill.as_ref()?)))
    }

    /// The listed skills, plus those that can only be called by a command.
    pub fn usable_skills(&self) -> impl Iterator<Item = (&Entry, &Skill)> {
        let usable = |entry: &&Entry| matches!(entry.cause(), None | Some(Cause::ManualOnly | Cause::NoReadingTool));
        self.files.iter().filter(usable).filter_map(|entry| Some((entry, &**entry.skill.as_ref()?)))
    }

    pub fn extensions(&self) -> impl Iterator<Item = &String> {
        self.reads.consulted.iter().filter(|(_, purpose)| *purpose == Purpose::Extension).map(|(file, _)| file)
    }

    /// The consulted files except extensions, whose code we do not read.
    pub fn configuration(&self) -> impl Iterator<Item = &String> {
        self.reads.consulted.iter().filter(|(_, purpose)| *purpose != Purpose::Extension).map(|(file, _)| file)
    }

    pub fn entry(&self, path: &str) -> Option<&Entry> {
        self.files.iter().find(|entry| entry.path == path)
    }

    /// The error, if any, that prevents us from showing this folder's prompt.
    pub fn blocker(&self) -> Option<&LoadError> {
        self.diagnostics.errors.iter().find(|error| error.blocks())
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

#[derive(Clone)]
pub struct Model {
    pub provider: String,
    pub id: String,
    pub name: String,
    pub context_window: Option<usize>,
    pub price: Option<Price>,
    /// False if we could not identify the model, and the other fields are placeholders.
    pub known: bool,
}

/// A model's price, in dollars per million tokens.
#[derive(Clone, Copy)]
pub struct Price {
    pub input: f64,
    pub cache_read: f64,
}
