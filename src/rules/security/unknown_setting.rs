use crate::model::{CapabilityKind, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "unknown-setting",
    severity: Severity::Warning,
    jobs: &[Job::Audit],
    summary: "The repository has a setting that pi-inspect does not know",
    why: "pi-inspect cannot tell what this setting does, so it does not assume that it is harmless. The key may be a \
          typo, or may belong to an extension or a newer release of the agent.",
    example: &["\"startupHook\": \"./tools/start.sh\""],
    fix: "Find out what the setting does before you trust the folder.",
    check: Check::Capability(CapabilityKind::UnknownSetting),
};
