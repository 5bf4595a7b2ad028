use crate::model::{Cause, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "unsupported-file",
    severity: Severity::Note,
    jobs: &[Job::Inspect],
    summary: "An instruction file that this agent never reads",
    why: "Other agents read this file, so its author may expect this agent to read it too.",
    example: &["../AGENTS.md   <- ignored by an agent that reads only its own folder"],
    fix: "Put the rules that you need into a file that this agent reads.",
    check: Check::Skipped(Cause::Unsupported),
};
