//! Rules for what kept us, or would keep the harness, from going on. No such file may pass for clean.

use super::{Check, Context, EVERYWHERE, Finding, Job, Rule, Severity};
use crate::harness::{LoadError, LoadErrorKind, Loadout};

pub static UNREAD_FILE: Rule = Rule {
    id: "unread-file",
    severity: Severity::Warning,
    jobs: EVERYWHERE,
    summary: "A file or folder could not be read, or is past a limit",
    why: "Nothing is known about what it holds. `check` makes it an error, since the policy cannot be shown to hold.",
    fix: "Make it a readable file of ordinary size, or remove it.",
    check: Check::Stack(unread),
};

pub static WOULD_NOT_START: Rule = Rule {
    id: "would-not-start",
    severity: Severity::Warning,
    jobs: &[Job::Audit, Job::Check],
    summary: "The agent would exit at startup",
    why: "pi does not check the types in its settings, and stops on a broken trust.json or an extension that it cannot load.",
    fix: "Mend the entry that is shown.",
    check: Check::Stack(refusals),
};

fn finding(rule: &'static Rule, error: &LoadError, lead: &str) -> Finding {
    Finding::new(rule, Vec::from_iter(error.place.clone()), format!("{lead}: {}", error.cause)).with_fix(&error.fix)
}

fn unread(stack: &Loadout, context: &Context) -> Vec<Finding> {
    let severity = if context.job == Job::Check { Severity::Error } else { Severity::Warning };
    let unread = stack.errors.iter().filter(|error| error.kind != LoadErrorKind::Refusal);
    let name = |error: &LoadError| error.place.as_ref().map(|place| context.repo.show(&place.path)).unwrap_or_default();
    unread
        .map(|error| finding(&UNREAD_FILE, error, &format!("{} was not read in full", name(error))).at_level(severity))
        .collect()
}

fn refusals(stack: &Loadout, context: &Context) -> Vec<Finding> {
    let refusals = stack.errors.iter().filter(|error| error.kind == LoadErrorKind::Refusal);
    refusals
        .map(|error| finding(&WOULD_NOT_START, error, &format!("{} would not start", context.profile.name)))
        .collect()
}
