use crate::model::{CapabilityKind, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "redirects",
    severity: Severity::Warning,
    jobs: &[Job::Audit],
    summary: "The repository changes where data goes or comes from, or what the agent may do",
    why: "It can choose the model, the tools, permissions, a remote MCP server, and where requests and transcripts \
          go. It is an error when it needs no trust, or when the folder is trusted already.",
    example: &["\"mcpServers\": { \"docs\": { \"url\": \"https://example.invalid/mcp\" } }"],
    fix: "Look at the entry before you trust the folder.",
    check: Check::Capability(CapabilityKind::Redirects),
};
