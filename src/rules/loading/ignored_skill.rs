use crate::model::{Cause, Severity};
use crate::rules::rule::{Check, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "ignored-skill",
    severity: Severity::Note,
    jobs: LOADING,
    summary: "An ignore file hides a skill",
    why: "The agent applies ignore files inside a skills folder, and does not report the skills that they exclude.",
    example: &["skills/.gitignore:  draft-*   <- hides skills/draft-notes/SKILL.md"],
    fix: "Remove the line, or move it to .git/info/exclude.",
    check: Check::Skipped(Cause::Ignored),
};
