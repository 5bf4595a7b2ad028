use crate::model::{CapabilityKind, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "project-resource",
    severity: Severity::Note,
    jobs: &[Job::Audit],
    summary: "The repository provides skills, prompt templates, themes or appended text",
    why: "These resources are normal. They run no code, but the model may act on what they say.",
    example: &[".agents/skills/release/SKILL.md"],
    fix: "Read the ones that you plan to use.",
    check: Check::Capability(CapabilityKind::Provides),
};
