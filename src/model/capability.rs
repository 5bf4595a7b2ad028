//! What a repository can make an agent do, other than read text.

use super::location::Location;

#[derive(Clone)]
pub struct Capability {
    pub kind: CapabilityKind,
    /// It takes effect only once the folder is trusted.
    pub gated: bool,
    pub what: String,
    pub places: Vec<Location>,
    /// How to prevent it, where the agent's usual way of distrusting a folder does not.
    pub fix: Option<String>,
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
