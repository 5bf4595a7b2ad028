use crate::model::{Cause, Severity};
use crate::rules::rule::{Check, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "wrong-case",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A file's name has the wrong letter case",
    why: "`agents.md` loads on most Windows and macOS disks and not on Linux; `skill.md` is no SKILL.md anywhere.",
    example: &["git mv agents.md AGENTS.md"],
    fix: "Rename it, with `git mv` so that git sees the change.",
    check: Check::Skipped(Cause::WrongCase),
};
