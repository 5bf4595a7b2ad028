//! Rules about whether the agent starts as the user expects, and whether we could read all that it loads.

use crate::model::{Cause, Facts, Finding, LoadError, LoadErrorKind, Location, Severity, Stack};
use crate::phrase;
use crate::platform::path;
use crate::rules::reported::load_error;
use crate::rules::rule::{Check, Context, EVERYWHERE, Job, Rule};

pub static WOULD_NOT_START: Rule = Rule {
    id: "would-not-start",
    severity: Severity::Warning,
    jobs: &[Job::Audit, Job::Check],
    summary: "The agent would exit at startup",
    why: "The agent exits if a setting has the wrong type, or if it cannot load a file that it needs.",
    example: &["\"skills\": [1]   <- not a list of strings"],
    fix: "Fix the entry shown.",
    check: Check::Stack(would_not_start),
};

fn would_not_start(stack: &Stack, context: &Context) -> Vec<Finding> {
    let lead = format!("{} would not start", context.profile.name);
    let refusals = stack.diagnostics.errors.iter().filter(|error| error.kind == LoadErrorKind::Refusal);
    refusals.map(|error| load_error(&WOULD_NOT_START, error, &lead)).collect()
}

pub static TRUST_GAP: Rule = Rule {
    id: "trust-gap",
    severity: Severity::Note,
    jobs: &[Job::Inspect],
    summary: "Project files are not loaded because the project is not trusted",
    why: "A non-interactive agent cannot ask for trust. It silently skips the project's settings and the resources \
          that they add.",
    example: &[".agents/skills/release/SKILL.md   <- listed on your machine, not in CI"],
    fix: "Trust the folder. Run `pi-inspect audit` first to see what that allows.",
    check: Check::Stack(trust_gap),
};

fn trust_gap(stack: &Stack, context: &Context) -> Vec<Finding> {
    let withheld: Vec<_> = stack.files.iter().filter(|entry| entry.cause() == Some(Cause::Untrusted)).collect();
    let Some(skip) = withheld.first().and_then(|entry| entry.skip.as_ref()) else { return Vec::new() };
    let names: Vec<_> = withheld.iter().map(|entry| context.repo.show(&entry.path)).collect();
    let places = withheld.iter().map(|entry| Location::file(&entry.path)).chain(skip.decided_by.clone()).collect();
    let message = format!("the project is not trusted, which leaves out {}", phrase::some_of(&names, 3));
    vec![TRUST_GAP.finding(places, message).with_fix(&skip.fix).with_facts(Facts::Withheld)]
}

pub static UNREAD_FILE: Rule = Rule {
    id: "unread-file",
    severity: Severity::Warning,
    jobs: EVERYWHERE,
    summary: "A file or folder could not be read, or exceeds a read limit",
    why: "pi-inspect could not check its contents. `check` reports an error, because it cannot confirm that the \
          policy is met.",
    example: &["AGENTS.md   <- 10 MiB, too large even for `prompt`"],
    fix: "Make the file readable and of a normal size, or remove it.",
    check: Check::Stack(unread_file),
};

fn unread_file(stack: &Stack, context: &Context) -> Vec<Finding> {
    let unread = stack.diagnostics.errors.iter().filter(|error| error.kind != LoadErrorKind::Refusal);
    unread.map(|error| unread_file_finding(error, context)).collect()
}

pub fn unread_file_finding(error: &LoadError, context: &Context) -> Finding {
    let severity = if context.job == Job::Check { Severity::Error } else { Severity::Warning };
    let name = error.place.as_ref().map(|place| context.repo.show(&place.path)).unwrap_or_default();
    load_error(&UNREAD_FILE, error, &format!("{name} was not read in full"))
        .at_level(severity)
        .with_facts(Facts::Unread)
}

pub static OTHER_HARNESS: Rule = Rule {
    id: "other-harness",
    severity: Severity::Note,
    jobs: EVERYWHERE,
    summary: "The report may be for the wrong agent: the folder is set up for another one",
    why: "The report is for the default agent, which loads different files. This note is not shown for agents that \
          teams commonly use together with the default one.",
    example: &["pi-inspect prompt . --harness NAME"],
    fix: "Choose the agent with --harness.",
    check: Check::Command,
};

pub fn other_harness_finding(folder: &str, other: &str, answered: &str) -> Finding {
    let message = format!("this folder has {}, but this report is for {answered}", path::name(folder));
    let fix = format!("Pass --harness {other} to inspect that agent, or --harness {answered} to hide this note.");
    OTHER_HARNESS.finding(vec![Location::file(folder)], message).with_fix(fix)
}
