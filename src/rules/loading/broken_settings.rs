use crate::model::{MisreadingKind, Severity};
use crate::rules::rule::{Check, EVERYWHERE, Rule};

pub static RULE: Rule = Rule {
    id: "broken-settings",
    severity: Severity::Warning,
    jobs: EVERYWHERE,
    summary: "The agent cannot parse a settings file, or misreads a value in it",
    why: "A single comment or trailing comma can make the agent ignore every setting in the file.",
    example: &["{ \"skills\": [\"docs/skills\"], }   <- JSON allows no trailing comma"],
    fix: "Fix the line shown, and save the file as UTF-8.",
    check: Check::Misreading(MisreadingKind::BrokenSettings),
};
