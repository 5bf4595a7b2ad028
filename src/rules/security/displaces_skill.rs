use crate::model::{CapabilityKind, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "displaces-skill",
    severity: Severity::Warning,
    jobs: &[Job::Audit],
    summary: "A skill of the repository takes the name of one of yours",
    why: "The project's skill wins, so a name that you rely on leads to its text. It is an error when it needs no \
          trust, or when the folder is trusted already.",
    example: &["~/.agents/skills/deploy/SKILL.md   <- yours, dropped", ".agents/skills/deploy/SKILL.md"],
    fix: "Read the skill before you trust the folder.",
    check: Check::Capability(CapabilityKind::DisplacesSkill),
};
