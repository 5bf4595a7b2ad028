use crate::model::{MisreadingKind, Severity};
use crate::rules::rule::{Check, LOADING, Rule};

pub static RULE: Rule = Rule {
    id: "skill-limits",
    severity: Severity::Note,
    jobs: LOADING,
    summary: "A skill's name or description is beyond the usual limits",
    why: "This agent loads the skill and warns at each start. Others may refuse it.",
    example: &["name: Release_Notes   <- write release-notes"],
    fix: "Keep a name to 64 lower-case letters, digits and single hyphens, and a description to 1,024 characters.",
    check: Check::Misreading(MisreadingKind::SkillLimit),
};
