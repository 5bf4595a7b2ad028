use crate::model::{CapabilityKind, Finding, Severity, Stack};
use crate::rules::rule::{Check, Context, Job, Rule};

pub static RULE: Rule = Rule {
    id: "other-agent",
    severity: Severity::Note,
    jobs: &[Job::Audit],
    summary: "A file can run commands under an agent that was not audited",
    why: "The verdict and the exit code cover only the audited agents. Another agent may start hooks or MCP servers \
          from its own files.",
    example: &[".mcp.json   <- the audited agent ignores it, but another agent uses it"],
    fix: "Run `pi-inspect audit --harness all` before you start another agent here.",
    check: Check::Stack(check),
};

fn check(stack: &Stack, _: &Context) -> Vec<Finding> {
    let others = stack.capabilities.iter().filter(|capability| capability.kind == CapabilityKind::OtherAgent);
    others.map(|other| RULE.finding(other.places.clone(), &other.what)).collect()
}
