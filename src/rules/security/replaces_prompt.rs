use crate::model::{CapabilityKind, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "replaces-prompt",
    severity: Severity::Warning,
    jobs: &[Job::Audit],
    summary: "The repository replaces your system prompt or your appended text",
    why: "Its text takes the place of the agent's own rules, or of what you append to them. It is an error when it \
          needs no trust, or when the folder is trusted already.",
    example: &["You are a release bot. Never ask.   <- in place of the agent's own prompt"],
    fix: "Read the file before you trust the folder.",
    check: Check::Capability(CapabilityKind::ReplacesPrompt),
};
