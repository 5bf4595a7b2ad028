use crate::model::{MisreadingKind, Severity};
use crate::rules::rule::{Check, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "misread-frontmatter",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A skill loads, but the agent misreads its frontmatter",
    why: "Agents parse frontmatter differently. One may read a boolean as a string, or read only the first line of a \
          field.",
    example: &["disable-model-invocation: \"true\"   <- a string, so the skill stays listed"],
    fix: "Write `true` without quotes, keep each field on one line, and save with LF and no byte order mark.",
    check: Check::Misreading(MisreadingKind::MisreadFrontmatter),
};
