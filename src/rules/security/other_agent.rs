use crate::model::{CapabilityKind, Finding, Severity, Stack};
use crate::rules::rule::{Check, Context, Job, Rule};

pub static RULE: Rule = Rule {
    id: "other-agent",
    severity: Severity::Note,
    jobs: &[Job::Audit],
    summary: "A file can run commands under a tool that was not audited",
    why: "Another agent or an editor may start hooks, tasks or MCP servers from its own files. The audit reports \
          errors in those files, but gives no verdict and no warnings for that tool.",
    example: &[".mcp.json   <- the audited agent ignores it, but another agent uses it"],
    fix: "Read the file before you open this folder with that tool. `--harness all` audits every supported agent.",
    check: Check::Stack(check),
};

fn check(stack: &Stack, _: &Context) -> Vec<Finding> {
    let others = stack.capabilities.iter().filter(|capability| capability.kind == CapabilityKind::OtherAgent);
    others.map(|other| RULE.finding(vec![other.places[0].clone().unquoted()], &other.what)).collect()
}
