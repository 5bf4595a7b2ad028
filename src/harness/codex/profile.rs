//! The facts about Codex that the budget and the rules need: its paths, its prompt tags, and the advice to show.

use super::{skills, trust};
use crate::model::{Advice, Paths, Profile};

pub static PROFILE: Profile = Profile {
    name: "codex",
    title: "Codex",
    paths: Paths { skill_folders: &[".codex/skills"], home_files: &[".codex/AGENTS.md"], ..Paths::SHARED },
    telltale: None,
    own_names: &[".codex"],
    wrappers: &["INSTRUCTIONS", "skills_instructions"],
    sections: &["skills_instructions", "environment_context", "multi_agent_role", "multi_agent_mode"],
    expands_imports: false,
    skill_listing: |skill, path| skills::line(&skill.name, &skill.description, path),
    essential_tools: &[],
    runnable_paths: &[".codex/config.toml", ".codex/hooks.json", ".codex/rules"],
    advice: Advice {
        trust: "Trust",
        grant_trust: trust::how_to_grant,
        distrust: "do not trust it when codex asks",
        revoke_trust: "Set `trust_level = \"untrusted\"` in that entry.",
        keep_out: "codex -c project_doc_max_bytes=0 -c skills.include_instructions=false, and do not trust the folder",
        unlist_skill: "Set `policy.allow_implicit_invocation: false` in agents/openai.yaml beside it, and call it as $name. \
            If someone else wrote it, add a `[[skills.config]]` entry with its `name` and `enabled = false` to your own \
            config.toml instead.",
        drop_tool: |_| "Remove that role, or shorten its `description`.".to_owned(),
    },
};
