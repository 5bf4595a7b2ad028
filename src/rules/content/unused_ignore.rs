use crate::model::Severity;
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "unused-ignore",
    severity: Severity::Note,
    jobs: &[Job::Check],
    summary: "An ignore entry in pi-inspect.toml matches no finding",
    why: "An unused entry would hide a future finding at that path. It is reported only when the whole repository is \
          checked.",
    example: &[
        "[[ignore]]",
        "rule = \"shadowed-file\"",
        "path = \"CLAUDE.md\"   <- that file is gone",
        "reason = \"Kept for now.\"",
    ],
    fix: "Remove the entry.",
    check: Check::Command,
};
