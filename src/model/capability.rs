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
    /// Whether the variable decides what runs or where requests go. Only then is its value shown.
    pub steers: bool,
}

/// Commands, variables, the URL and values are stored as written, so they may hold secrets. `rules::capability` masks
/// them. The prose fields are never masked, so they must not repeat a value from the repository.
#[derive(Clone, Default)]
pub struct Capability {
    pub kind: CapabilityKind,
    /// The kind and name of what starts the capability. The name is a hook's events, or a server, setting or skill.
    pub trigger: Option<(Trigger, String)>,
    /// For a hook: each of its events, with hashes of the `matcher` and `if` values that limit when it runs.
    pub matchers: BTreeSet<(String, Vec<[u8; 32]>)>,
    /// Whether the capability takes effect only after the folder is trusted.
    pub gated: bool,
    /// Whether it takes effect only after the user installs the skill, package or plugin that contains it.
    pub needs_install: bool,
    /// Set if we cannot tell whether the capability takes effect.
    pub is_uncertain: bool,
    /// Whether it uses a file from outside the repository. No honest repository needs that, so it is an error.
    pub reaches_outside: bool,
    /// Each command is a shell line or a program, followed by its arguments.
    pub commands: Vec<Vec<String>>,
    /// Where the commands run, if that is not the agent's working directory.
    pub folder: Option<String>,
    /// The environment variables that the capability sets.
    pub variables: Vec<Variable>,
    /// The names of the user's environment variables that are passed to the capability.
    pub user_variables: Vec<String>,
    pub url: Option<String>,
    /// The repository's files that the capability runs, or that its commands and variables name.
    pub files: Vec<String>,
    /// Other details to show: a setting's value, permission rules, packages or keys.
    pub values: Vec<String>,
    /// Describes what the capability does, beyond the fields above. Without a trigger, this is the whole sentence.
    pub what: String,
    /// Replaces `what` when several files do the same thing: "pi runs these at startup".
    pub what_of_several: Option<String>,
    /// When or why it happens, as the end of the sentence: "if you also approve it".
    pub condition: String,
    pub places: Vec<Location>,
    /// How to prevent it, if refusing to trust the folder is not enough.
    pub fix: Option<String>,
    pub remedy: Remedy,
    /// The text that this setting sends to the model. The setting is at the capability's first location.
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
    /// Starting the agent with the `keep_out` command from its profile.
    #[default]
    UsualFlags,
    /// Starting the agent with that command and this extra flag.
    Flag(&'static str),
    /// No flag helps. The user must remove the file at the capability's first location.
    RemoveFile,
}

/// A capability as a finding reports it, with its secrets masked.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    /// The trust that the capability needs, in words such as "once trusted".
    pub when: &'static str,
    /// Whether the capability certainly takes effect without the agent asking the user first.
    pub is_unasked: bool,
    pub what: String,
    pub what_of_several: Option<String>,
    /// The data that the finding's fingerprint is made from.
    pub identity: Vec<String>,
    /// A hash of everything that the capability does, except its values. Secrets are included, so it is never printed.
    pub digest: [u8; 32],
    /// A hash of each of the capability's values, such as a permission rule.
    pub value_digests: Vec<[u8; 32]>,
    /// The files and folders that the capability uses.
    pub files: Vec<String>,
}

/// A skill, package or plugin that users install, as one agent reads it. A separate `Stack` holds its files and
/// capabilities.
pub struct Installable {
    /// What it is, such as "pi package".
    pub kind: &'static str,
    pub name: Option<String>,
    /// What an install would add from elsewhere, each with the place that asks for it.
    pub not_read: Vec<(String, Location)>,
}
