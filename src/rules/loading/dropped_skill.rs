use crate::model::{Cause, Severity};
use crate::rules::rule::{Check, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "dropped-skill",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "The agent drops a skill file",
    why: "A skill needs valid YAML frontmatter at the very start of a UTF-8 file, with a description that is text.",
    example: &["description: Use when: asked     <- not YAML", "description: \"Use when: asked\""],
    fix: "Mend the line that is shown; quoting the value is usually enough.",
    check: Check::Skipped(Cause::Dropped),
};
