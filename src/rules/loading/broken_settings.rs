use crate::model::{MisreadingKind, Severity};
use crate::rules::rule::{Check, EVERYWHERE, Rule};

pub static RULE: Rule = Rule {
    id: "broken-settings",
    severity: Severity::Warning,
    jobs: EVERYWHERE,
    summary: "The agent cannot parse a settings file, or misreads a value in it",
    why: "One comment or trailing comma can make it drop every setting in the file.",
    example: &["{ \"skills\": [\"docs/skills\"], }   <- JSON allows no trailing comma"],
    fix: "Mend the line that is shown, and save the file as UTF-8.",
    check: Check::Misreading(MisreadingKind::BrokenSettings),
};
