//! Runs the rules over many stacks, and keeps each finding once.

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::rule::{Check, Context, Job, Rule};
use super::{registry, reported};
use crate::limits;
use crate::model::{Cause, Document, Entry, Finding, Location, Stack};

/// Each finding once, the gravest first.
pub fn run(stacks: &[&Stack], context: &Context) -> Vec<Finding> {
    let rules: Vec<_> = registry::all().filter(|rule| rule.jobs.contains(&context.job)).collect();
    run_rules(&rules, stacks, context)
}

pub fn run_only(rule: &'static Rule, stacks: &[&Stack], context: &Context) -> Vec<Finding> {
    run_rules(&[rule], stacks, context)
}

fn run_rules(rules: &[&'static Rule], stacks: &[&Stack], context: &Context) -> Vec<Finding> {
    let escaped: FxHashSet<&str> = stacks.iter().flat_map(|stack| &stack.reads.escaped).map(String::as_str).collect();
    let (in_files, in_stacks): (_, Vec<_>) = rayon::join(
        || in_files(rules, stacks, context),
        || rules.par_iter().map(|rule| in_stacks(rule, stacks, context)).collect(),
    );
    let mut by_rule = in_files.into_iter().into_group_map_by(|finding| finding.rule);
    let mut all = Vec::new();
    for (rule, in_stacks) in rules.iter().zip(in_stacks) {
        let mut findings = by_rule.remove(rule.id).unwrap_or_default();
        findings.extend(in_stacks);
        // Nothing may quote a file outside the repository, and even a message can.
        findings.retain(|finding| {
            finding.facts.names_paths_only()
                || finding.locations.iter().all(|place| !escaped.contains(place.path.as_str()))
        });
        all.extend(match (&rule.check, context.job) {
            // Whatever the repository can run is always named.
            (Check::Capability(_), _) => findings,
            (_, Job::Audit) => capped(findings, limits::AUDIT_FINDINGS_PER_FILE),
            _ => capped(findings, limits::FINDINGS_PER_FILE),
        });
    }
    sort(&mut all);
    all
}

/// One thread takes a file through all rules, so that none waits for what another is deriving from it.
fn in_files(rules: &[&'static Rule], stacks: &[&Stack], context: &Context) -> Vec<Finding> {
    let judge = |&(entry, document): &(&Entry, &Document)| {
        let apply = |rule: &&Rule| match rule.check {
            Check::Text(check) => check(entry, document, context),
            _ => Vec::new(),
        };
        rules.iter().flat_map(apply).collect_vec()
    };
    texts(stacks, context).par_iter().with_max_len(1).flat_map_iter(judge).collect()
}

fn in_stacks(rule: &'static Rule, stacks: &[&Stack], context: &Context) -> Vec<Finding> {
    let check = |stack: &Stack| match rule.check {
        Check::Text(check) => in_settings(stack, check, context),
        Check::Stack(check) => check(stack, context),
        Check::Misreading(kind) => reported::misreadings(rule, kind, stack),
        Check::Skipped(cause) => reported::skipped(rule, cause, stack, context),
        Check::Capability(kind) => reported::capabilities(rule, kind, stack, context),
        Check::AllStacks(_) | Check::Command => Vec::new(),
    };
    if let Check::AllStacks(check) = rule.check { check(stacks, context) } else { in_batches(stacks, check) }
}

pub fn sort(findings: &mut [Finding]) {
    let line = |finding: &Finding| finding.locations.first().and_then(|place| place.line);
    findings.sort_by(|left, right| {
        (Reverse(left.severity), left.path(), line(left)).cmp(&(Reverse(right.severity), right.path(), line(right)))
    });
}

/// The files whose text is judged: what reaches the model from here, or for a whole repository all that could.
fn texts<'a>(stacks: &[&'a Stack], context: &Context) -> Vec<(&'a Entry, &'a Document)> {
    let is_judged = |entry: &&Entry| match entry.cause() {
        None | Some(Cause::ManualOnly | Cause::NoReadingTool) => true,
        Some(cause) => context.job != Job::Inspect && cause != Cause::NotASkill,
    };
    let mut seen = FxHashSet::default();
    // Loaded files go first, so that a file with several names is reported under the one that counts.
    let entries = stacks.iter().flat_map(|stack| stack.loaded()).chain(stacks.iter().flat_map(|stack| &stack.files));
    let with_text = entries.filter(is_judged).filter_map(|entry| Some((entry, entry.document.as_ref()?)));
    with_text
        .filter(|(_, document)| seen.insert(Arc::as_ptr(document)))
        .map(|(entry, document)| (entry, &**document))
        .collect()
}

/// Judges the text that settings put in the prompt. A finding quotes that text, at the line of its setting.
fn in_settings(
    stack: &Stack,
    check: fn(&Entry, &Document, &Context) -> Vec<Finding>,
    context: &Context,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for capability in &stack.capabilities {
        let (Some(entry), Some(setting)) = (&capability.prompt_text, capability.places.first()) else { continue };
        for mut finding in entry.document.iter().flat_map(|document| check(entry, document, context)) {
            for place in &mut finding.locations {
                *place = Location { quote: place.quote.take(), ..setting.clone() };
            }
            findings.push(finding);
        }
    }
    findings
}

/// Drops repeats as it goes, since a thousand stacks can share one file's findings.
fn in_batches(stacks: &[&Stack], check: impl Fn(&Stack) -> Vec<Finding> + Sync) -> Vec<Finding> {
    let mut findings = IndexMap::new();
    for batch in stacks.chunks(64) {
        for finding in batch.par_iter().flat_map_iter(|stack| check(stack)).collect::<Vec<_>>() {
            let severity = finding.severity;
            let kept = findings.entry((finding.message.clone(), finding.locations.clone())).or_insert(finding);
            kept.severity = kept.severity.max(severity);
        }
    }
    findings.into_values().collect()
}

/// Keeps the gravest findings of one rule in each file, and says that it did.
fn capped(mut findings: Vec<Finding>, most: usize) -> Vec<Finding> {
    sort(&mut findings);
    let mut counts = FxHashMap::<String, usize>::default();
    findings.retain_mut(|finding| {
        let count = counts.entry(finding.path().to_owned()).or_default();
        *count += usize::from(finding.facts.folder().is_none());
        if *count == most {
            finding.detail.push(format!("No more than {count} findings of this rule are given for one file."));
        }
        *count <= most
    });
    findings
}
