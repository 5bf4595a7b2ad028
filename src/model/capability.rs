//! What a repository can make an agent do, other than read text.

use std::collections::BTreeSet;

use super::entry::Entry;
use super::location::Location;

/// What starts a capability.
#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    Hook,
    Server,
    Setting,
    /// The user types the skill's name.
    Skill,
}

/// An environment variable that a capability sets.
#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub value: String,
    /// It decides what runs or where requests go. Only then is its value shown.
    pub steers: bool,
}

/// Commands, variables, the URL and values are stored as written, so they may hold secrets. `rules::capability` masks
/// them. The prose fields are never masked, so they must not repeat a value from the repository.
#[derive(Clone, Default)]
pub struct Capability {
    pub kind: CapabilityKind,
    /// What starts it, and the name of that: a hook's events, a server, a setting's key or a skill.
    pub trigger: Option<(Trigger, String)>,
    /// For a hook, each event with digests of the `matcher` and `if` that limit it.
    pub matchers: BTreeSet<(String, Vec<[u8; 32]>)>,
    /// It takes effect only once the folder is trusted.
    pub gated: bool,
    /// It takes effect only once the user installs the skill, package or plugin that it is in.
    pub needs_install: bool,
    /// We cannot tell whether it takes effect.
    pub is_uncertain: bool,
    /// It takes a file from outside the repository. No honest repository needs that, so it is an error.
    pub reaches_outside: bool,
    /// Each command is a shell line or a program, followed by its arguments.
    pub commands: Vec<Vec<String>>,
    /// Where the commands run, if that is not the agent's working directory.
    pub folder: Option<String>,
    /// The environment variables that it sets.
    pub variables: Vec<Variable>,
    /// The names of the user's environment variables that it receives.
    pub user_variables: Vec<String>,
    pub url: Option<String>,
    /// The repository's files that it runs, or that its commands and variables name.
    pub files: Vec<String>,
    /// What else it is about: a setting's value, permission rules, packages or keys.
    pub values: Vec<String>,
    /// What it does, beyond what the fields above say. Without a trigger, this is the whole sentence.
    pub what: String,
    /// `what` for a list of files that all do the same: "pi runs these at startup".
    pub what_of_several: Option<String>,
    /// When or why it happens, as the end of the sentence: "if you also approve it".
    pub condition: String,
    pub places: Vec<Location>,
    /// How to prevent it, if refusing to trust the folder is not enough.
    pub fix: Option<String>,
    pub remedy: Remedy,
    /// Text that the setting at the first place sends to the model.
    pub prompt_text: Option<Box<Entry>>,
}

impl Capability {
    pub fn new(kind: CapabilityKind, gated: bool, places: Vec<Location>, what: impl Into<String>) -> Self {
        Self { kind, gated, places, what: what.into(), ..Self::default() }
    }

    pub fn started_by(&mut self, trigger: Trigger, name: &str) -> &mut Self {
        self.trigger = Some((trigger, name.to_owned()));
        self
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum CapabilityKind {
    RunsCode,
    Installs,
    Redirects,
    ReplacesPrompt,
    DisplacesSkill,
    ShipsHistory,
    /// A setting whose effect we do not know.
    UnknownSetting,
    #[default]
    Provides,
    /// A file that takes effect under an agent that was not audited.
    OtherAgent,
}

/// What keeps a capability from taking effect.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Remedy {
    /// The command line in the agent's profile.
    #[default]
    UsualFlags,
    /// That command line with this flag as well.
    Flag(&'static str),
    /// No flag helps. The user must remove the file at the first place.
    RemoveFile,
}

/// A capability as a finding reports it, with its secrets masked.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    /// What trust it needs, such as "once trusted".
    pub when: &'static str,
    /// It certainly takes effect, and the agent does not ask the user first.
    pub is_unasked: bool,
    pub what: String,
    pub what_of_several: Option<String>,
    /// The data that the finding's fingerprint is made from.
    pub identity: Vec<String>,
    /// A digest of all that it does, except for its values. It covers secrets too, so it is never printed.
    pub digest: [u8; 32],
    /// The same for each of its values, such as a permission rule.
    pub value_digests: Vec<[u8; 32]>,
    /// The files and folders behind it.
    pub files: Vec<String>,
}

/// Something that users install, as one agent reads it. Its files and capabilities are in a stack.
pub struct Installable {
    /// What it is, such as "pi package".
    pub kind: &'static str,
    pub name: Option<String>,
    /// What an install would add from elsewhere, each with the place that asks for it.
    pub not_read: Vec<(String, Location)>,
}
