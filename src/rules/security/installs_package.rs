use crate::model::{CapabilityKind, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "installs-package",
    severity: Severity::Warning,
    jobs: &[Job::Audit],
    summary: "The repository installs a package",
    why: "The agent installs missing packages and plugins at startup, and then runs their code. It is an error if \
          this needs no trust, or if the folder is already trusted.",
    example: &["\"packages\": [\"npm:team-tools\"]"],
    fix: "Look at the package before you trust the folder.",
    check: Check::Capability(CapabilityKind::Installs),
};
