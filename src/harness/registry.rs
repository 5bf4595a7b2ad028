//! The supported agents.

use super::interface::Agent;

/// The first is the default.
pub static AGENTS: &[&Agent] =
    &[&super::pi::AGENT, &super::tiny_agent::AGENT, &super::codex::AGENT, &super::claude_code::AGENT];

pub fn default() -> &'static Agent {
    AGENTS[0]
}

pub fn names() -> impl Iterator<Item = &'static str> {
    AGENTS.iter().map(|agent| agent.profile.name)
}

pub fn find(name: &str) -> Option<&'static Agent> {
    AGENTS.iter().copied().find(|agent| agent.profile.name == name)
}
