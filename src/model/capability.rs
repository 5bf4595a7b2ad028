//! What a repository can make an agent do, other than read text.

use super::entry::Entry;
use super::location::Location;

#[derive(Clone)]
pub struct Capability {
    pub kind: CapabilityKind,
    /// It takes effect only once the folder is trusted.
    pub gated: bool,
    /// False when we cannot tell whether it acts, which keeps it from being an error.
    pub is_certain: bool,
    pub what: String,
    /// `what` for a list of files that all do the same: "pi runs these at startup".
    pub what_of_several: Option<String>,
    pub places: Vec<Location>,
    /// How to prevent it, where the agent's usual way of distrusting a folder does not.
    pub fix: Option<String>,
    pub remedy: Remedy,
    /// Text that the setting at the first place puts before the model.
    pub prompt_text: Option<Box<Entry>>,
}

impl Capability {
    pub fn new(kind: CapabilityKind, gated: bool, places: Vec<Location>, what: impl Into<String>) -> Self {
        Self {
            kind,
            gated,
            is_certain: true,
            what: what.into(),
            what_of_several: None,
            places,
            fix: None,
            remedy: Remedy::UsualFlags,
            prompt_text: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CapabilityKind {
    RunsCode,
    Installs,
    Redirects,
    ReplacesPrompt,
    DisplacesSkill,
    ShipsHistory,
    /// A setting that we know neither as harmless nor as a capability.
    UnknownSetting,
    Provides,
    /// A file that acts under an agent other than the audited ones.
    OtherAgent,
}

/// What keeps a capability from acting.
#[derive(Clone, Copy, PartialEq)]
pub enum Remedy {
    /// The command line in the agent's profile.
    UsualFlags,
    /// That command line with this flag as well.
    Flag(&'static str),
    /// No flag does: the file at the first place must go.
    RemoveFile,
}

/// A capability as a finding tells it.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    /// "once trusted", or the like.
    pub when: &'static str,
    pub what: String,
    pub what_of_several: Option<String>,
}
