use crate::model::{Cause, Severity};
use crate::rules::rule::{Check, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "dropped-skill",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "The agent drops a skill file",
    why: "A skill file must be UTF-8 and must start with valid YAML frontmatter whose `description` is a string.",
    example: &["description: Use when: asked     <- not YAML", "description: \"Use when: asked\""],
    fix: "Fix the line shown. Quoting the value is usually enough.",
    check: Check::Skipped(Cause::Dropped),
};
