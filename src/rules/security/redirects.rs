use crate::model::{CapabilityKind, Severity};
use crate::rules::rule::{Check, Job, Rule};

pub static RULE: Rule = Rule {
    id: "redirects",
    severity: Severity::Warning,
    jobs: &[Job::Audit],
    summary: "The repository changes where data goes or comes from, or what the agent may do",
    why: "A repository's settings can choose the model, tools, permissions, remote MCP servers, and where requests \
          and transcripts are sent. It is an error if this needs no trust, or if the folder is already trusted.",
    example: &["\"mcpServers\": { \"docs\": { \"url\": \"https://example.invalid/mcp\" } }"],
    fix: "Look at the entry before you trust the folder.",
    check: Check::Capability(CapabilityKind::Redirects),
};
