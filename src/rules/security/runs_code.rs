use crate::model::{CapabilityKind, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "runs-code",
    severity: Severity::Warning,
    jobs: &[Job::Audit],
    summary: "The repository runs code",
    why: "Extensions, hooks, MCP servers and shell settings run with your rights, most of them before you type \
          anything. It is an error when it needs no trust, or when the folder is trusted already.",
    example: &["\"mcpServers\": { \"docs\": { \"command\": \"./serve.sh\" } }"],
    fix: "Read what it runs before you trust the folder.",
    check: Check::Capability(CapabilityKind::RunsCode),
};
