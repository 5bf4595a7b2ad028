//! Turns each capability into a finding: masks its secrets, writes its message and builds its identity.

mod exact;
mod padding;

use itertools::Itertools;

use super::rule::{Context, Rule};
use crate::model::{Capability, Effect, Facts, Finding, Location, Severity, Stack, Trigger, Variable};
use crate::phrase;
use crate::text::secrets;

/// A message lists at most this many values, and then says how many more there are.
const VALUES_SHOWN: usize = 12;

/// A name or value with more characters than this is truncated. Commands are never truncated.
const VALUE_CHARS: usize = 200;

pub fn finding(rule: &Rule, capability: &Capability, stack: &Stack, context: &Context) -> Finding {
    let needs_no_answer = !capability.gated || stack.trust.is_given_unasked();
    let when = match (capability.gated, needs_no_answer) {
        _ if capability.needs_install => "once installed",
        (false, _) => "without trust",
        (true, true) => "the folder is already trusted",
        (true, false) => "once trusted",
    };
    let masked = masked(capability);
    let (what, what_of_several) = sentences(&masked);
    // The rest of a line may hold a secret, so no line is quoted.
    let places = capability.places.iter().cloned().map(Location::unquoted);
    let places = places.unique_by(|place| (place.path.clone(), place.line)).collect();
    // `Rule::finding` would cut a long message short, and hide the end of a command.
    let mut finding = Finding { message: format!("{when}: {what}"), ..rule.finding(places, "") };
    let is_unasked = needs_no_answer && !capability.is_uncertain;
    finding.facts = Facts::Capability(Effect {
        when,
        is_unasked,
        what,
        what_of_several,
        identity: identity(masked, context),
        digest: exact::digest(capability),
        value_digests: exact::value_digests(capability),
        files: exact::files(capability),
    });
    if rule.severity == Severity::Note {
        return finding;
    }
    if capability.reaches_outside {
        finding.severity = Severity::Error;
    }
    if capability.needs_install {
        return finding
            .with_fix(capability.fix.as_deref().unwrap_or("Read the code that would run before you install it."));
    }
    let usual_fix = || format!("{}, or {}.", rule.fix.trim_end_matches('.'), context.profile.advice.distrust);
    finding.with_fix(capability.fix.clone().unwrap_or_else(usual_fix))
}

/// Describes the capability in one sentence, with its secrets masked.
pub fn describe(capability: &Capability) -> String {
    sentences(&masked(capability)).0
}

fn masked(capability: &Capability) -> Capability {
    let mut masked = capability.clone();
    // A command is masked as one line, because a flag can mark the next word as a secret.
    masked.commands = capability.commands.iter().map(|words| vec![secrets::hide(&words.join(" "))]).collect();
    for Variable { name, value, steers } in &mut masked.variables {
        *value = if *steers { secrets::hide(value) } else { "***".to_owned() };
        let assignment = secrets::hide(&format!("{name}={value}"));
        *value = assignment.strip_prefix(&format!("{name}=")).unwrap_or("***").to_owned();
    }
    let name = masked.trigger.iter_mut().map(|(_, name)| name);
    for text in name.chain(&mut masked.folder).chain(&mut masked.url).chain(&mut masked.values) {
        *text = secrets::hide(text);
    }
    masked
}

/// The parts of the finding's fingerprint. Secrets are masked, so nobody can test a guessed password against it.
fn identity(masked: Capability, context: &Context) -> Vec<String> {
    let mut parts: Vec<_> = masked.places.iter().map(|place| context.repo.show(&place.path)).unique().collect();
    if let Some((_, name)) = masked.trigger {
        // Two agents that start the same server need different fixes, so their findings must stay apart.
        parts.extend([context.profile.name.to_owned(), name]);
    }
    parts.extend(masked.variables.iter().map(assignment));
    parts.extend(masked.commands.concat().into_iter().chain(masked.folder).chain(masked.url));
    parts.extend(masked.user_variables.into_iter().chain(masked.values));
    parts.extend(masked.prompt_text.and_then(|entry| Some(secrets::hide(&entry.document?.text))));
    parts
}

/// Returns the sentence that describes this capability, and the plural form to use if several do the same thing.
fn sentences(masked: &Capability) -> (String, Option<String>) {
    let predicate = padding::remove(&predicate(masked));
    let Some((trigger, name)) = &masked.trigger else { return (predicate, masked.what_of_several.clone()) };
    let name = phrase::clip(name, VALUE_CHARS);
    let subject = match trigger {
        Trigger::Hook => format!("a hook on {name}"),
        Trigger::Server => format!("the MCP server `{name}`"),
        Trigger::Setting => format!("`{name}`"),
        Trigger::Skill => format!("typing /{name}"),
    };
    let of_several = (*trigger == Trigger::Server).then(|| format!("each of these MCP servers {predicate}"));
    (format!("{subject} {predicate}"), of_several)
}

fn predicate(masked: &Capability) -> String {
    let variables: String = masked.variables.iter().map(|variable| assignment(variable) + " ").collect();
    let mut actions = Vec::new();
    if !masked.commands.is_empty() {
        let lines = masked.commands.iter().map(|words| format!("`{variables}{}`", words.concat())).unique().join(", ");
        let folder = masked.folder.as_ref().map(|folder| format!(" in {folder}")).unwrap_or_default();
        actions.push(format!("runs {lines}{folder}"));
    }
    actions.extend(masked.url.iter().map(|url| format!("connects to {url}")));

    let mut clauses = vec![actions.join(" or ")];
    if masked.commands.is_empty() && !variables.is_empty() {
        clauses.push(format!("sets `{}`", variables.trim_end()));
    }
    if !masked.user_variables.is_empty() {
        clauses.push(format!("receives your ${}", masked.user_variables.iter().unique().join(", $")));
    }
    let values = masked.values.iter().unique().map(|value| format!("`{}`", phrase::clip(value, VALUE_CHARS)));
    let values = phrase::some_of(&values.collect_vec(), VALUES_SHOWN);
    clauses.push(match masked.trigger {
        _ if values.is_empty() => masked.what.clone(),
        Some((Trigger::Setting, _)) => format!("is set to {values}, so {}", masked.what),
        _ => format!("{}: {values}", masked.what),
    });
    clauses.retain(|clause| !clause.is_empty());
    format!("{} {}", clauses.join(", and "), masked.condition).trim_end().to_owned()
}

fn assignment(variable: &Variable) -> String {
    format!("{}={}", variable.name, variable.value)
}
