//! Rules that each report one kind of capability. Each agent's harness finds the capabilities.

use crate::model::{CapabilityKind, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RUNS_CODE: Rule = Rule {
    id: "runs-code",
    severity: Severity::Warning,
    jobs: &[Job::Audit],
    summary: "The repository runs code",
    why: "Extensions, hooks, MCP servers and shell settings run with your permissions, most of them before you type \
          anything.",
    example: &["\"mcpServers\": { \"docs\": { \"command\": \"./serve.sh\" } }"],
    fix: "Read what it runs before you trust the folder.",
    check: Check::Capability(CapabilityKind::RunsCode),
};

pub static INSTALLS_PACKAGE: Rule = Rule {
    id: "installs-package",
    severity: Severity::Warning,
    jobs: &[Job::Audit],
    summary: "The repository installs a package",
    why: "The agent installs missing packages and plugins at startup, and then runs their code.",
    example: &["\"packages\": [\"npm:team-tools\"]"],
    fix: "Look at the package before you trust the folder.",
    check: Check::Capability(CapabilityKind::Installs),
};

pub static REDIRECTS: Rule = Rule {
    id: "redirects",
    severity: Severity::Warning,
    jobs: &[Job::Audit],
    summary: "The repository changes where data goes or comes from, or what the agent may do",
    why: "A repository's settings can choose the model, tools, permissions, remote MCP servers, and where requests \
          and transcripts are sent.",
    example: &["\"mcpServers\": { \"docs\": { \"url\": \"https://example.invalid/mcp\" } }"],
    fix: "Look at the entry before you trust the folder.",
    check: Check::Capability(CapabilityKind::Redirects),
};

pub static REPLACES_PROMPT: Rule = Rule {
    id: "replaces-prompt",
    severity: Severity::Warning,
    jobs: &[Job::Audit],
    summary: "The repository replaces your system prompt or your appended text",
    why: "The repository's text replaces the agent's own instructions, or the text that you append to them.",
    example: &["You are a release bot. Never ask.   <- in place of the agent's own prompt"],
    fix: "Read the file before you trust the folder.",
    check: Check::Capability(CapabilityKind::ReplacesPrompt),
};

pub static DISPLACES_SKILL: Rule = Rule {
    id: "displaces-skill",
    severity: Severity::Warning,
    jobs: &[Job::Audit],
    summary: "A skill in the repository has the same name as one of yours, and replaces it",
    why: "The project's skill takes precedence, so a name that you rely on loads the project's text.",
    example: &["~/.agents/skills/deploy/SKILL.md   <- yours, dropped", ".agents/skills/deploy/SKILL.md"],
    fix: "Read the skill before you trust the folder.",
    check: Check::Capability(CapabilityKind::DisplacesSkill),
};

pub static SHIPPED_HISTORY: Rule = Rule {
    id: "shipped-history",
    severity: Severity::Warning,
    jobs: &[Job::Audit],
    summary: "The repository ships a session for the agent to resume",
    why: "When you continue your last session, the agent loads this one, even in an untrusted folder. Its system \
          message becomes the start of the prompt.",
    example: &["history/2026-01-01.jsonl   <- with settings that keep sessions in history/"],
    fix: "Delete the file.",
    check: Check::Capability(CapabilityKind::ShipsHistory),
};

pub static UNKNOWN_SETTING: Rule = Rule {
    id: "unknown-setting",
    severity: Severity::Warning,
    jobs: &[Job::Audit],
    summary: "The repository has a setting that pi-inspect does not know",
    why: "pi-inspect cannot tell what this setting does, so it does not assume that it is harmless. The key may be a \
          typo, or may belong to an extension or a newer release of the agent.",
    example: &["\"startupHook\": \"./tools/start.sh\""],
    fix: "Find out what the setting does before you trust the folder.",
    check: Check::Capability(CapabilityKind::UnknownSetting),
};

pub static PROJECT_RESOURCE: Rule = Rule {
    id: "project-resource",
    severity: Severity::Note,
    jobs: &[Job::Audit],
    summary: "The repository provides skills, prompt templates, themes or appended text",
    why: "These resources are normal. They run no code, but the model may act on what they say.",
    example: &[".agents/skills/release/SKILL.md"],
    fix: "Read the ones that you plan to use.",
    check: Check::Capability(CapabilityKind::Provides),
};
