use crate::model::{Cause, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "unsupported-file",
    severity: Severity::Note,
    jobs: &[Job::Inspect],
    summary: "An instruction file that this agent never reads",
    why: "Other agents would read it from here, so its author may expect this one to.",
    example: &["../AGENTS.md   <- lost on an agent that reads only its own folder"],
    fix: "Put the rules that you need into a file that this agent reads.",
    check: Check::Skipped(Cause::Unsupported),
};
