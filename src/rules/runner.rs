//! Runs the rules over many stacks, and removes duplicate findings.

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

/// Returns the findings without duplicates, most severe first.
pub fn run(stacks: &[&Stack], context: &Context) -> Vec<Finding> {
    let rules: Vec<_> = registry::all().filter(|rule| rule.jobs.contains(&context.job)).collect();
    run_only(&rules, stacks, context)
}

pub fn run_only(rules: &[&'static Rule], stacks: &[&Stack], context: &Context) -> Vec<Finding> {
    let (in_files, in_stacks): (_, Vec<_>) = rayon::join(
        || in_files(rules, stacks, context),
        || rules.par_iter().map(|rule| in_stacks(rule, stacks, context)).collect(),
    );
    let mut by_rule = in_files.into_iter().into_group_map_by(|finding| finding.rule);
    let mut all = Vec::new();
    for (rule, in_stacks) in rules.iter().zip(in_stacks) {
        let mut findings = by_rule.remove(rule.id).unwrap_or_default();
        findings.extend(in_stacks);
        all.extend(match (&rule.check, context.job) {
            // No limit here: everything that the repository can run must be reported.
            (Check::Capability(_), _) => findings,
            (_, Job::Audit) => capped(findings, limits::AUDIT_FINDINGS_PER_FILE),
            _ => capped(findings, limits::FINDINGS_PER_FILE),
        });
    }
    sort(&mut all);
    all
}

/// Runs the rules that check a file's text. One thread runs them all on a file, so no thread waits for another to parse
/// that file.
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

/// The files to check: those that the model gets in this folder, or in `audit` and `check` all that it could get.
fn texts<'a>(stacks: &[&'a Stack], context: &Context) -> Vec<(&'a Entry, &'a Document)> {
    let is_judged = |entry: &&Entry| match entry.cause() {
        None | Some(Cause::ManualOnly | Cause::NoReadingTool) => true,
        Some(cause) => context.job != Job::Inspect && cause != Cause::NotASkill,
    };
    let mut seen = FxHashSet::default();
    // Loaded files come first, so that a file with several paths is reported under the path that is loaded.
    let entries = stacks.iter().flat_map(|stack| stack.loaded()).chain(stacks.iter().flat_map(|stack| &stack.files));
    let with_text = entries.filter(is_judged).filter_map(|entry| Some((entry, entry.document.as_ref()?)));
    with_text
        .filter(|(_, document)| seen.insert(Arc::as_ptr(document)))
        .map(|(entry, document)| (entry, &**document))
        .collect()
}

/// Checks text that settings add to the prompt. A finding quotes that text, and points at the setting's line.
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

/// Runs `check` on the stacks in batches. Duplicates are removed after each batch, because a thousand stacks can report
/// the same file.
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

/// Keeps the `most` most severe findings of one rule per file, and adds a remark when that limit is reached.
fn capped(mut findings: Vec<Finding>, most: usize) -> Vec<Finding> {
    sort(&mut findings);
    let mut counts = FxHashMap::<String, usize>::default();
    findings.retain_mut(|finding| {
        let count = counts.entry(finding.path().to_owned()).or_default();
        *count += usize::from(finding.facts.folder().is_none());
        if *count == most {
            finding.detail.push(format!("At most {count} findings of this rule are shown for one file."));
        }
        *count <= most
    });
    findings
}
