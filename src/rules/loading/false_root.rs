use crate::model::{MisreadingKind, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "false-root",
    severity: Severity::Warning,
    jobs: &[Job::Inspect],
    summary: "The agent takes a subfolder for the root of the project",
    why: "The agent looks for instructions and skills no higher than the nearest root marker, so a stray one hides \
          all that is above it.",
    example: &["AGENTS.md   <- not sent when the agent starts in api", "api/.git/   <- left behind, and empty"],
    fix: "Remove the stray marker.",
    check: Check::Misreading(MisreadingKind::FalseRoot),
};
