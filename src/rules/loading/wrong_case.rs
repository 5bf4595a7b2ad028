use crate::model::{Cause, Severity};
use crate::rules::rule::{Check, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "wrong-case",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A file's name has the wrong letter case",
    why: "`agents.md` loads on most Windows and macOS disks, but not on Linux. `skill.md` is never accepted as \
          `SKILL.md`.",
    example: &["git mv agents.md AGENTS.md"],
    fix: "Rename the file with `git mv`, so that git records the change.",
    check: Check::Skipped(Cause::WrongCase),
};
