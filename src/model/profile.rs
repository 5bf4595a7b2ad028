//! What the later stages need to know about an agent. Each agent defines one.

use super::entry::Skill;
use super::trust::Decider;

pub struct Profile {
    /// The value of `--harness` that selects this agent.
    pub name: &'static str,
    /// The product's own name.
    pub title: &'static str,
    pub paths: Paths,
    /// A folder name that shows that a project is set up for this agent instead of the default one.
    pub telltale: Option<&'static str>,
    /// The names of files and folders that are written for this agent.
    pub own_names: &'static [&'static str],
    /// The XML-style tags that the agent puts around the user's text in the prompt.
    pub wrappers: &'static [&'static str],
    /// The XML-style tags that the agent puts around its own sections of the prompt.
    pub sections: &'static [&'static str],
    /// Whether `@path` imports a file.
    pub expands_imports: bool,
    /// Formats a skill's entry in the skill list, given the path to show.
    pub skill_listing: fn(&Skill, &str) -> String,
    /// Tools that the agent needs, so we never suggest removing them.
    pub essential_tools: &'static [&'static str],
    /// The files and folders of a project from which the agent can run commands.
    pub runnable_paths: &'static [&'static str],
    pub advice: Advice,
}

/// Where an agent reads rules and skills. The lists hold the paths that only this agent reads, so that we can tell
/// users of other agents why those files do not load.
pub struct Paths {
    pub homes: Homes,
    pub rule_files: &'static [&'static str],
    pub rule_folders: &'static [&'static str],
    pub skill_folders: &'static [&'static str],
    /// Relative to the home folder.
    pub home_files: &'static [&'static str],
}

/// Where a team should put its rules and its skills, relative to a folder of the project.
#[derive(Clone, Copy, PartialEq)]
pub struct Homes {
    pub rules: &'static str,
    pub skills: &'static str,
}

impl Homes {
    /// The locations that several agents have in common.
    pub const SHARED: Self = Self { rules: "AGENTS.md", skills: ".agents/skills" };
}

impl Paths {
    /// For an agent that reads only the shared locations.
    pub const SHARED: Self =
        Self { homes: Homes::SHARED, rule_files: &[], rule_folders: &[], skill_folders: &[], home_files: &[] };
}

/// Agent-specific wording for fixes, with the agent's own flags and settings.
pub struct Advice {
    /// The flag that trusts a folder, or the word "Trust". Used as the subject of a sentence.
    pub trust: &'static str,
    /// How to trust a folder, given the source of the decision not to trust it.
    pub grant_trust: fn(Decider) -> &'static str,
    /// How to disable everything that needs trust, as a clause such as "start the agent with this flag".
    pub distrust: &'static str,
    /// How to revoke the trust that a folder inherits.
    pub revoke_trust: &'static str,
    /// The command that starts the agent in an untrusted clone so that the clone has no effect.
    pub keep_out: &'static str,
    pub unlist_skill: &'static str,
    pub drop_tool: fn(&str) -> String,
}
