use crate::model::{MisreadingKind, Severity};
use crate::rules::rule::{Check, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "misread-frontmatter",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A skill loads, but its frontmatter is not read as it was meant",
    why: "Each agent parses frontmatter in its own way: a word may be text where a boolean was meant, or a field \
          may end with its first line.",
    example: &["disable-model-invocation: \"true\"   <- text, so the skill stays listed"],
    fix: "Write `true` without quotes, keep each field on one line, and save with LF and no byte order mark.",
    check: Check::Misreading(MisreadingKind::MisreadFrontmatter),
};
