use crate::model::{MisreadingKind, Severity};
use crate::rules::rule::{Check, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "cut-description",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A skill's description is cut short by ` #`",
    why: "In YAML, a space followed by `#` starts a comment. The model never sees the rest of the line, and the \
          agent shows no warning.",
    example: &["description: Fix issue #12 and others   <- ends after \"issue\""],
    fix: "Put the description in double quotes.",
    check: Check::Misreading(MisreadingKind::CutDescription),
};
