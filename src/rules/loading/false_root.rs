use crate::model::{MisreadingKind, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "false-root",
    severity: Severity::Warning,
    jobs: &[Job::Inspect],
    summary: "The agent treats a subfolder as the project root",
    why: "The agent stops looking for instructions and skills at the nearest root marker, such as `.git`. A leftover \
          marker in a subfolder hides the files above it.",
    example: &["AGENTS.md   <- not sent when the agent starts in api", "api/.git/   <- left behind, and empty"],
    fix: "Remove the leftover root marker.",
    check: Check::Misreading(MisreadingKind::FalseRoot),
};
