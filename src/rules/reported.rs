//! Turns the problems that an agent's loader reported into findings.

use super::rule::{Context, Rule};
use crate::model::{
    CapabilityKind, Cause, Entry, Finding, LoadError, Location, Misreading, MisreadingKind, Skip, Stack,
};

pub fn skipped_for(stack: &Stack, cause: Cause) -> impl Iterator<Item = (&Entry, &Skip)> {
    stack.files.iter().filter_map(move |entry| Some((entry, entry.skip.as_ref().filter(|skip| skip.cause == cause)?)))
}

pub fn not_loaded(rule: &Rule, entry: &Entry, skip: &Skip, context: &Context) -> Finding {
    let places = match &skip.decided_by {
        Some(place) if place.path == entry.path => vec![place.clone()],
        other => [Location::file(&entry.path)]
            .into_iter()
            .chain(other.clone().map(|place| place.labelled("the cause")))
            .collect(),
    };
    let message = format!("{} is not loaded: {}", context.repo.show(&entry.path), skip.reason);
    Finding { cause: Some(skip.reason.clone()), ..rule.finding(places, message).with_fix(&skip.fix) }
}

pub fn skipped(rule: &Rule, cause: Cause, stack: &Stack, context: &Context) -> Vec<Finding> {
    // Leave out files marked `is_lost`, because the `dropped-file` rule reports them.
    skipped_for(stack, cause)
        .filter(|(_, skip)| !skip.is_lost)
        .map(|(entry, skip)| not_loaded(rule, entry, skip, context))
        .collect()
}

pub fn misreadings(rule: &Rule, kind: MisreadingKind, stack: &Stack) -> Vec<Finding> {
    let misreadings = stack.diagnostics.misreadings.iter().filter(|misreading| misreading.kind == kind);
    let finding = |Misreading { message, cause, fix, places, .. }: &Misreading| Finding {
        cause: cause.clone(),
        ..rule.finding(places.clone(), message).with_fix(fix)
    };
    misreadings.map(finding).collect()
}

pub fn load_error(rule: &Rule, error: &LoadError, lead: &str) -> Finding {
    rule.finding(Vec::from_iter(error.place.clone()), format!("{lead}: {}", error.cause)).with_fix(&error.fix)
}

pub fn capabilities(rule: &Rule, kind: CapabilityKind, stack: &Stack, context: &Context) -> Vec<Finding> {
    let of_kind = stack.capabilities.iter().filter(|capability| capability.kind == kind);
    of_kind.map(|found| super::capability::finding(rule, found, stack, context)).collect()
}
