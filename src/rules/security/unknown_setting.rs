use crate::model::{CapabilityKind, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "unknown-setting",
    severity: Severity::Warning,
    jobs: &[Job::Audit],
    summary: "The repository has a setting that the audit does not know",
    why: "Each key is known as harmless or as something that acts. One that is neither may be a typo, or belong to \
          an extension or a newer release, so it does not pass for harmless.",
    example: &["\"startupHook\": \"./tools/start.sh\""],
    fix: "Find out what reads the key before you trust the folder.",
    check: Check::Capability(CapabilityKind::UnknownSetting),
};
