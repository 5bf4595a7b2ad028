//! What the later stages need to know about an agent. Each harness fills one in.

use super::entry::Skill;
use super::trust::Decider;

pub struct Profile {
    /// As `--harness` takes it.
    pub name: &'static str,
    /// A folder that shows a project to be set up for this agent in place of the default one.
    pub telltale: Option<&'static str>,
    /// Tags that enclose the user's text in the prompt.
    pub wrappers: &'static [&'static str],
    /// Tags of the agent's own sections.
    pub sections: &'static [&'static str],
    /// Whether `@path` brings a file in.
    pub expands_imports: bool,
    /// A skill's entry in the list, given the path that it shows.
    pub skill_listing: fn(&Skill, &str) -> String,
    /// Tools that the agent cannot work without, so that dropping them is no advice.
    pub essential_tools: &'static [&'static str],
    pub advice: Advice,
}

/// The agent's own flags and settings for what a fix asks of the user.
pub struct Advice {
    /// What trusts a folder, as the subject of a sentence: a flag, or "Trust".
    pub trust: &'static str,
    /// How to trust a folder, given who decided against it.
    pub grant_trust: fn(Decider) -> &'static str,
    /// How to keep out all that needs trust, as a clause: "start it with …".
    pub distrust: &'static str,
    /// How to take back the trust that a folder inherits.
    pub revoke_trust: &'static str,
    /// How to start the agent in an untrusted clone so that nothing of the clone acts.
    pub keep_out: &'static str,
    pub unlist_skill: &'static str,
    pub drop_tool: fn(&str) -> String,
}
