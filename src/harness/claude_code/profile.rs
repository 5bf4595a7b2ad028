//! The facts about Claude Code that the budget and the rules need: its paths, its prompt tags, and the advice to show.

use crate::model::{Advice, Homes, Paths, Profile, Skill};

pub static PROFILE: Profile = Profile {
    name: "claude-code",
    title: "Claude Code",
    paths: Paths {
        homes: Homes { rules: super::instructions::SHARED, skills: ".claude/skills" },
        rule_files: &[".claude/CLAUDE.md", "CLAUDE.local.md"],
        rule_folders: &[".claude/rules"],
        skill_folders: &[".claude/skills"],
        home_files: &[".claude/CLAUDE.md"],
    },
    telltale: None,
    own_names: &[".claude", ".mcp.json", "CLAUDE.md"],
    wrappers: &["system-reminder"],
    sections: &["system-reminder"],
    expands_imports: true,
    skill_listing: |skill, _| skill_line(skill, None),
    essential_tools: &[],
    runnable_paths: &[".claude/settings.json", ".claude/settings.local.json", ".mcp.json"],
    advice: Advice {
        trust: "Trust",
        grant_trust: |_| "Start claude here and trust the folder.",
        distrust: "start claude with --setting-sources user",
        revoke_trust: "Set `hasTrustDialogAccepted` to false for this folder in ~/.claude.json.",
        keep_out: "claude --setting-sources user",
        unlist_skill: "Set its name to \"user-invocable-only\" under `skillOverrides` in settings.json, and call it by name. \
            For a plugin's skill, disable the plugin.",
        drop_tool: |tool| format!("If you never need it, pass --disallowedTools {tool}."),
    },
};

pub fn skill_line(Skill { name, description, .. }: &Skill, alias: Option<&str>) -> String {
    let alias = alias.map(|alias| format!(" ({alias})")).unwrap_or_default();
    let colon = if description.is_empty() { "" } else { ": " };
    format!("- {name}{alias}{colon}{description}\n")
}
