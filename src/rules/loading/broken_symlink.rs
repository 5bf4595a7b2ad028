use crate::model::{MisreadingKind, Severity};
use crate::rules::rule::{Check, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "broken-symlink",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A link to an instruction file or a skill leads nowhere, or was checked out as text",
    why: "The agent says nothing, and the model goes without the rules or the skill. Git on Windows writes a link as a \
          small text file unless it is told otherwise.",
    example: &[
        "AGENTS.md -> CLAUDE.md   <- CLAUDE.md has moved",
        "AGENTS.md:  CLAUDE.md    <- all that the model gets",
    ],
    fix: "Point the link at the new place, or replace it with the file itself.",
    check: Check::Misreading(MisreadingKind::BrokenLink),
};
