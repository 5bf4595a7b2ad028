use crate::model::{MisreadingKind, Severity};
use crate::rules::rule::{Check, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "broken-symlink",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A symlink to an instruction file or a skill is broken, or was checked out as a text file",
    why: "The model does not get the instructions or the skill, and the agent shows no warning. By default, Git on \
          Windows checks out a symlink as a small text file.",
    example: &[
        "AGENTS.md -> CLAUDE.md   <- CLAUDE.md has moved",
        "AGENTS.md:  CLAUDE.md    <- the model gets only this file name",
    ],
    fix: "Point the link at the file's new location, or replace the link with the file.",
    check: Check::Misreading(MisreadingKind::BrokenLink),
};
