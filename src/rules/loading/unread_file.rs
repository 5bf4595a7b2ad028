use crate::model::{Facts, Finding, LoadErrorKind, Severity, Stack};
use crate::rules::reported::load_error;
use crate::rules::rule::{Check, Context, EVERYWHERE, Job, Rule};

pub static RULE: Rule = Rule {
    id: "unread-file",
    severity: Severity::Warning,
    jobs: EVERYWHERE,
    summary: "A file or folder could not be read, or is past a limit",
    why: "Nothing is known about what it holds. `check` makes it an error, since the policy cannot be shown to \
          hold.",
    example: &["AGENTS.md   <- 10 MiB, which is also too much for `prompt` to answer"],
    fix: "Make it a readable file of ordinary size, or remove it.",
    check: Check::Stack(check),
};

fn check(stack: &Stack, context: &Context) -> Vec<Finding> {
    let severity = if context.job == Job::Check { Severity::Error } else { Severity::Warning };
    let mut findings = Vec::new();
    for error in stack.diagnostics.errors.iter().filter(|error| error.kind != LoadErrorKind::Refusal) {
        let name = error.place.as_ref().map(|place| context.repo.show(&place.path)).unwrap_or_default();
        let finding = load_error(&RULE, error, &format!("{name} was not read in full"));
        findings.push(finding.at_level(severity).with_facts(Facts::Unread));
    }
    findings
}
