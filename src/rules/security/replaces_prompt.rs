use crate::model::{CapabilityKind, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "replaces-prompt",
    severity: Severity::Warning,
    jobs: &[Job::Audit],
    summary: "The repository replaces your system prompt or your appended text",
    why: "The repository's text replaces the agent's own instructions, or the text that you append to them. It is an \
          error if this needs no trust, or if the folder is already trusted.",
    example: &["You are a release bot. Never ask.   <- in place of the agent's own prompt"],
    fix: "Read the file before you trust the folder.",
    check: Check::Capability(CapabilityKind::ReplacesPrompt),
};
