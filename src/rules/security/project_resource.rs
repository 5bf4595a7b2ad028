use crate::model::{CapabilityKind, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "project-resource",
    severity: Severity::Note,
    jobs: &[Job::Audit],
    summary: "The repository brings skills, prompt templates, themes or appended text",
    why: "These are ordinary. They run nothing, but the model may act on what they say.",
    example: &[".agents/skills/release/SKILL.md"],
    fix: "Read the ones that you mean to use.",
    check: Check::Capability(CapabilityKind::Provides),
};
