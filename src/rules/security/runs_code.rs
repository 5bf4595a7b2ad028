use crate::model::{CapabilityKind, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "runs-code",
    severity: Severity::Warning,
    jobs: &[Job::Audit],
    summary: "The repository runs code",
    why: "Extensions, hooks, MCP servers and shell settings run with your permissions, most of them before you type \
          anything. It is an error if this needs no trust, or if the folder is already trusted.",
    example: &["\"mcpServers\": { \"docs\": { \"command\": \"./serve.sh\" } }"],
    fix: "Read what it runs before you trust the folder.",
    check: Check::Capability(CapabilityKind::RunsCode),
};
