use crate::model::{MisreadingKind, Severity};
use crate::rules::rule::{Check, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "path-as-text",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A file path is sent to the model instead of the file's contents",
    why: "Some flags accept either text or a file path. If the file cannot be read, the agent sends the path as \
          text. It also skips the file that it would load without the flag.",
    example: &["@notes/extra.md   <- the model gets this path, not the file"],
    fix: "Correct the path, and do not put `@` before it.",
    check: Check::Misreading(MisreadingKind::PathAsText),
};
