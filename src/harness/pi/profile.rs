//! The facts about pi that the budget and the rules need: its paths, its prompt tags, and the advice to show.

use super::render::skill_listing;
use crate::model::{Advice, Decider, Paths, Profile};

pub static PROFILE: Profile = Profile {
    name: "pi",
    title: "pi",
    paths: Paths { skill_folders: &[".pi/skills"], ..Paths::SHARED },
    telltale: None,
    own_names: &[".pi"],
    wrappers: &["project_instructions", "project_context", "available_skills", "mcp_servers", "skill", "addendum"],
    sections: &["tools", "rules", "docs", "addendum", "skills", "model", "cwd"],
    expands_imports: false,
    skill_listing,
    essential_tools: &["read", "bash", "edit", "write"],
    runnable_paths: &[".pi/extensions", ".pi/settings.json", ".pi/mcp.json"],
    advice: Advice {
        trust: "--approve",
        grant_trust: |decided_by| match decided_by {
            Decider::Flag => "Pass --approve instead of --no-approve.",
            Decider::Undecided => "Pass --approve, or start the agent here and trust the folder.",
            _ => "Pass --approve, or change that entry.",
        },
        distrust: "start pi with --no-approve",
        revoke_trust: "Store `false` for this folder in trust.json, or start pi with --no-approve.",
        keep_out: "pi --no-approve --no-context-files --no-session",
        unlist_skill: "Shorten its description, or add `disable-model-invocation: true` and call it by name.",
        drop_tool: |tool| format!("If you never need it, pass --exclude-tools {tool}."),
    },
};
