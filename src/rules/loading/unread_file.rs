use crate::model::{Facts, Finding, LoadError, LoadErrorKind, Severity, Stack};
use crate::rules::reported::load_error;
use crate::rules::rule::{Check, Context, EVERYWHERE, Job, Rule};

pub static RULE: Rule = Rule {
    id: "unread-file",
    severity: Severity::Warning,
    jobs: EVERYWHERE,
    summary: "A file or folder could not be read, or exceeds a read limit",
    why: "pi-inspect could not check its contents. `check` reports an error, because it cannot confirm that the \
          policy is met.",
    example: &["AGENTS.md   <- 10 MiB, too large even for `prompt`"],
    fix: "Make the file readable and of a normal size, or remove it.",
    check: Check::Stack(check),
};

fn check(stack: &Stack, context: &Context) -> Vec<Finding> {
    let unread = stack.diagnostics.errors.iter().filter(|error| error.kind != LoadErrorKind::Refusal);
    unread.map(|error| finding(error, context)).collect()
}

pub fn finding(error: &LoadError, context: &Context) -> Finding {
    let severity = if context.job == Job::Check { Severity::Error } else { Severity::Warning };
    let name = error.place.as_ref().map(|place| context.repo.show(&place.path)).unwrap_or_default();
    load_error(&RULE, error, &format!("{name} was not read in full")).at_level(severity).with_facts(Facts::Unread)
}
