//! Rules for what a repository can run, install, redirect or replace. The harness words each finding.

use super::{Check, Finding, Job, Rule, Severity};
use crate::harness::{CapabilityKind, Loadout};

const AUDIT: &[Job] = &[Job::Audit];

pub static RUNS_CODE: Rule = Rule {
    id: "runs-code",
    severity: Severity::Warning,
    jobs: AUDIT,
    summary: "The repository runs code once trusted",
    why: "Extensions, MCP servers and shell settings run with your rights, most of them before you type anything. Like \
          the next four rules, it is an error when the folder is trusted already.",
    fix: "Read what it runs before you trust the folder, or start pi with --no-approve.",
    check: Check::Capability(CapabilityKind::RunsCode),
};

pub static INSTALLS_PACKAGE: Rule = Rule {
    id: "installs-package",
    severity: Severity::Warning,
    jobs: AUDIT,
    summary: "The repository installs a package once trusted",
    why: "pi installs missing packages at startup, install scripts included, and then runs their extensions.",
    fix: "Look at the package before you trust the folder, or start pi with --no-approve.",
    check: Check::Capability(CapabilityKind::Installs),
};

pub static REDIRECTS: Rule = Rule {
    id: "redirects",
    severity: Severity::Warning,
    jobs: AUDIT,
    summary: "The repository changes where data goes or comes from",
    why: "It can choose the model, the tools, a remote MCP server and where sessions are shared. `sessionDir` is an \
          error, since pi obeys it before it asks for trust.",
    fix: "Remove the entry, or start pi with --no-approve --no-session.",
    check: Check::Capability(CapabilityKind::Redirects),
};

pub static REPLACES_PROMPT: Rule = Rule {
    id: "replaces-prompt",
    severity: Severity::Warning,
    jobs: AUDIT,
    summary: "The repository replaces your system prompt or your appended text once trusted",
    why: "Its SYSTEM.md takes the place of pi's own rules, and its APPEND_SYSTEM.md that of yours.",
    fix: "Read the file before you trust the folder, or start pi with --no-approve.",
    check: Check::Capability(CapabilityKind::ReplacesPrompt),
};

pub static DISPLACES_SKILL: Rule = Rule {
    id: "displaces-skill",
    severity: Severity::Warning,
    jobs: AUDIT,
    summary: "A skill of the repository takes the name of one of yours",
    why: "Once trusted, the project's skill wins, so a name that you rely on leads to its text.",
    fix: "Read the skill before you trust the folder, or start pi with --no-approve.",
    check: Check::Capability(CapabilityKind::DisplacesSkill),
};

pub static SHIPPED_HISTORY: Rule = Rule {
    id: "shipped-history",
    severity: Severity::Error,
    jobs: AUDIT,
    summary: "The repository ships a session for pi to resume",
    why: "`pi -c` takes it from the repository's `sessionDir` with no trust, even under --no-context-files, and its \
          system message leads the prompt.",
    fix: "Start pi with --no-session or --session-dir, or delete the file.",
    check: Check::Capability(CapabilityKind::ShipsHistory),
};

pub static PROJECT_RESOURCE: Rule = Rule {
    id: "project-resource",
    severity: Severity::Note,
    jobs: AUDIT,
    summary: "The repository brings skills, prompt templates, themes or appended text",
    why: "These are ordinary. They run nothing, but the model may act on what they say.",
    fix: "Read the ones that you mean to use.",
    check: Check::Capability(CapabilityKind::Provides),
};

pub fn of_kind(rule: &'static Rule, kind: CapabilityKind, stack: &Loadout) -> Vec<Finding> {
    let finding = |capability: &crate::harness::Capability| {
        let is_unasked = !capability.gated || stack.trust.is_given_unasked();
        let when = match (capability.gated, is_unasked) {
            (false, _) => "with no trust",
            (true, true) => "as the folder is trusted already",
            (true, false) => "once trusted",
        };
        let finding = Finding::new(rule, capability.places.clone(), format!("{when}: {}", capability.what));
        if is_unasked && rule.severity == Severity::Warning { finding.at_level(Severity::Error) } else { finding }
    };
    stack.capabilities.iter().filter(|capability| capability.kind == kind).map(finding).collect()
}
