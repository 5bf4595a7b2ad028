use crate::model::{CapabilityKind, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "shipped-history",
    severity: Severity::Error,
    jobs: &[Job::Audit],
    summary: "The repository ships a session for the agent to resume",
    why: "When you continue your last session, the agent loads this one, even in an untrusted folder. Its system \
          message becomes the start of the prompt.",
    example: &["history/2026-01-01.jsonl   <- with settings that keep sessions in history/"],
    fix: "Delete the file.",
    check: Check::Capability(CapabilityKind::ShipsHistory),
};
