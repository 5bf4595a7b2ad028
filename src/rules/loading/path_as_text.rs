use crate::model::{MisreadingKind, Severity};
use crate::rules::rule::{Check, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "path-as-text",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A path became the prompt's text",
    why: "When a flag that takes a text or a file names no readable file, the agent sends the string itself, and \
          still leaves out the file that it would have found.",
    example: &["@notes/extra.md   <- the model is told these 15 characters"],
    fix: "Correct the path, and put no `@` before it.",
    check: Check::Misreading(MisreadingKind::PathAsText),
};
