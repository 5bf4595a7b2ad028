use crate::model::{Finding, LoadErrorKind, Severity, Stack};
use crate::rules::reported::load_error;
use crate::rules::rule::{Check, Context, Job, Rule};

pub static RULE: Rule = Rule {
    id: "would-not-start",
    severity: Severity::Warning,
    jobs: &[Job::Audit, Job::Check],
    summary: "The agent would exit at startup",
    why: "The agent exits if a setting has the wrong type, or if it cannot load a file that it needs.",
    example: &["\"skills\": [1]   <- not a list of strings"],
    fix: "Fix the entry shown.",
    check: Check::Stack(check),
};

fn check(stack: &Stack, context: &Context) -> Vec<Finding> {
    let lead = format!("{} would not start", context.profile.name);
    let refusals = stack.diagnostics.errors.iter().filter(|error| error.kind == LoadErrorKind::Refusal);
    refusals.map(|error| load_error(&RULE, error, &lead)).collect()
}
