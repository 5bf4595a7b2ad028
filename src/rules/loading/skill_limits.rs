use crate::model::{MisreadingKind, Severity};
use crate::rules::rule::{Check, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "skill-limits",
    severity: Severity::Note,
    jobs: LOADING,
    summary: "A skill's name or description breaks the usual limits",
    why: "This agent loads the skill but prints a warning at each start. Other agents may reject it.",
    example: &["name: Release_Notes   <- write release-notes"],
    fix: "Use at most 64 lower-case letters, digits and single hyphens in a name, and at most 1,024 characters in a \
          description.",
    check: Check::Misreading(MisreadingKind::SkillLimit),
};
