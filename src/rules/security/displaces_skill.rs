use crate::model::{CapabilityKind, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "displaces-skill",
    severity: Severity::Warning,
    jobs: &[Job::Audit],
    summary: "A skill in the repository has the same name as one of yours, and replaces it",
    why: "The project's skill takes precedence, so a name that you rely on loads the project's text. It is an error \
          if this needs no trust, or if the folder is already trusted.",
    example: &["~/.agents/skills/deploy/SKILL.md   <- yours, dropped", ".agents/skills/deploy/SKILL.md"],
    fix: "Read the skill before you trust the folder.",
    check: Check::Capability(CapabilityKind::DisplacesSkill),
};
