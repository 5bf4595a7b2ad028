//! Merges findings that have the same cause, so that it is not reported again for each file or path.

use std::collections::BTreeSet;
use std::hash::Hash;

use indexmap::IndexMap;
use itertools::Itertools;

use super::content::dead_reference;
use super::identity::identity;
use super::loading::shadowed_file;
use super::size::prompt_too_large;
use crate::model::{Facts, Finding, Fix, Location};
use crate::phrase;
use crate::repo::Repo;

/// How many of the merged findings are listed below the one that replaces them.
const LISTED: usize = 10;

/// Up to this many findings with one cause stay apart, so that each has its own quote and fix.
const MOST_APART: usize = 3;

/// When one of these rules has many findings, the cause is usually one decision about how the files are organized.
const HABITS: [&str; 4] = ["duplicate-text", "shadowed-file", "skill-collision", "unexpanded-import"];

/// Merges findings about one file that agents reach through different symlinks. `real` resolves symlinks in a path.
pub fn through_links(findings: Vec<Finding>, repo: &Repo, real: impl Fn(&str) -> String) -> Vec<Finding> {
    let mut groups = IndexMap::<_, Vec<Finding>>::new();
    for finding in findings {
        let mut resolved = finding.clone();
        resolved.locations.iter_mut().for_each(|place| place.path = real(&place.path));
        let places = resolved.locations.iter().map(|place| (place.path.clone(), place.span.clone())).collect_vec();
        let group = groups.entry((identity(&resolved, repo), places)).or_default();
        let paths = |finding: &Finding| finding.locations.iter().map(|place| place.path.clone()).collect_vec();
        let Some(kept) = group.first_mut().filter(|kept| paths(kept) != paths(&finding)) else {
            group.push(finding);
            continue;
        };
        let agents = kept.agents.iter().chain(&finding.agents).copied().unique().collect();
        if (finding.severity, finding.path() == resolved.path()) > (kept.severity, kept.path() == resolved.path()) {
            *kept = finding;
        }
        kept.agents = agents;
    }
    groups.into_values().flatten().collect()
}

/// Merges findings that have the same cause. Call it after the comparison with a baseline, so that a new finding is
/// never merged into a known one.
pub fn common_causes(findings: &mut Vec<Finding>, repo: &Repo) {
    prompt_too_large::fold_nested(findings);
    merge_by(findings, |finding| finding.heavy_parent.clone(), |group| heavy_parent(group, repo));
    let of_rule = |finding: &Finding, rule: &str| (finding.rule == rule).then_some(());
    // Report a shadowed file once, even if files in several subfolders shadow it.
    let lost_file = |finding: &Finding| {
        of_rule(finding, shadowed_file::RULE.id).map(|()| (finding.path().to_owned(), finding.agents.clone()))
    };
    merge_by(findings, lost_file, with_every_winner);
    let winner = |finding: &Finding| {
        of_rule(finding, shadowed_file::RULE.id).map(|()| (finding.locations.last().cloned(), finding.fix.clone()))
    };
    merge_by(findings, winner, |group| shadowed_file::merged(group, repo));
    let both_files = |finding: &Finding| {
        let [lost, winner] = finding.locations.as_slice() else { return None };
        of_rule(finding, shadowed_file::RULE.id).map(|()| BTreeSet::from([lost.path.clone(), winner.path.clone()]))
    };
    merge_by(findings, both_files, shadowed_file::mutual);
    let same_mistake = |group| with_all_places(group, "the same is true in", "other place", repo);
    let file = |finding: &Finding| of_rule(finding, "unexpanded-import").map(|()| finding.path().to_owned());
    merge_by(findings, file, same_mistake);
    let wording = |finding: &Finding| {
        of_rule(finding, "misread-frontmatter").map(|()| (finding.message.clone(), finding.fix.clone()))
    };
    merge_by(findings, wording, same_mistake);
    let original = |finding: &Finding| {
        let is_whole = finding.locations.iter().all(|place| place.span.is_none());
        of_rule(finding, "duplicate-text").filter(|()| is_whole).map(|()| finding.locations.last().cloned())
    };
    merge_by(findings, original, same_mistake);
    let pair = |finding: &Finding| {
        of_rule(finding, "duplicate-text")
            .map(|()| finding.locations.iter().map(|place| place.path.clone()).collect_vec())
    };
    merge_by(findings, pair, |group| repeated_passages(group, repo));
    let outer_rule = |finding: &Finding| match (finding.rule, &finding.facts) {
        ("conflict", Facts::Named(setting)) => Some((setting.clone(), finding.locations.get(1).cloned())),
        _ => None,
    };
    merge_by(findings, outer_rule, |group| with_all_places(group, "the first also conflicts with", "other file", repo));
    let listing = |finding: &Finding| finding.listing.map(|start| (finding.path().to_owned(), start));
    merge_many(findings, MOST_APART, listing, |group| stale_listing(group, repo));
    // A few paths of one folder stay apart, because each has its own correction.
    let folder = |finding: &Finding| of_rule(finding, "dead-reference").and(finding.cause.clone());
    merge_many(findings, LISTED, folder, |group| {
        let lead = format!("{}, which also breaks", group[0].cause.as_deref().unwrap_or_default());
        let fix = "Correct that folder in each of these paths, or remove the lines.";
        let group = group.into_iter().map(|finding| finding.with_fix(fix)).collect();
        with_all_places(group, &lead, "other reference", repo)
    });
    merge_many(findings, MOST_APART, shared_cause, same_mistake);
    let copied_line = |finding: &Finding| match (finding.rule, finding.locations.as_slice()) {
        ("dead-reference", [place]) => Some((place.quote.clone()?, shared_cause(finding)?, finding.fix.clone())),
        _ => None,
    };
    merge_by(findings, copied_line, same_mistake);
    merge_many(findings, MOST_APART, |finding| HABITS.into_iter().find(|rule| *rule == finding.rule), habit);
}

/// The cause, for mistakes that tend to be repeated in many places.
fn shared_cause(finding: &Finding) -> Option<String> {
    match (finding.rule, &finding.facts) {
        ("dead-reference", Facts::Named(target)) => Some(target.clone()),
        ("link-leaves-repo", _) => Some(finding.fix.clone()),
        _ => finding.cause.clone(),
    }
}

/// Replaces each group of two or more findings that have the same key, rule and severity.
fn merge_by<K: Hash + Eq>(
    findings: &mut Vec<Finding>,
    key: impl Fn(&Finding) -> Option<K>,
    merge: impl Fn(Vec<Finding>) -> Finding,
) {
    merge_many(findings, 1, key, merge);
}

/// Like `merge_by`, but groups of up to `most_apart` findings stay apart.
fn merge_many<K: Hash + Eq>(
    findings: &mut Vec<Finding>,
    most_apart: usize,
    key: impl Fn(&Finding) -> Option<K>,
    merge: impl Fn(Vec<Finding>) -> Finding,
) {
    let mut groups = IndexMap::<_, Vec<Finding>>::new();
    for finding in std::mem::take(findings) {
        match key(&finding) {
            Some(key) => groups.entry((key, finding.rule, finding.severity, finding.known)).or_default().push(finding),
            None => findings.push(finding),
        }
    }
    for mut group in groups.into_values() {
        if group.len() <= most_apart {
            findings.append(&mut group);
            continue;
        }
        let agents = group.iter().flat_map(|finding| &finding.agents).copied().unique().collect();
        let patches: Option<Vec<_>> = group.iter().map(|finding| finding.patch.clone()).collect();
        let patch = patches.and_then(|all| all.into_iter().reduce(Fix::with));
        findings.push(Finding { agents, patch, ..merge(group) });
    }
}

/// Merges the findings that one large file in a parent folder causes. It keeps the fix of the worst finding, which also
/// works for the others.
fn heavy_parent(mut group: Vec<Finding>, repo: &Repo) -> Finding {
    group.sort_by_key(|finding| std::cmp::Reverse(finding.facts.amount()));
    let parent = group[0].heavy_parent.clone().unwrap_or_default();
    let effect = match group[0].facts {
        Facts::StackSize { .. } => {
            format!("the text loaded in {} is over the limit", phrase::count(group.len(), "folder"))
        }
        _ => format!("the agent cuts {} below it", phrase::count(group.len(), "instruction file")),
    };
    let message = format!("{} takes so much room that {effect}", repo.show(&parent));
    let summary = |finding: &Finding| finding.message.split("; its most").next().unwrap_or_default().to_owned();
    let detail = listed(group.iter().map(summary));
    Finding { message, detail, locations: vec![Location::file(&parent)], ..group.swap_remove(0) }
}

fn stale_listing(mut group: Vec<Finding>, repo: &Repo) -> Finding {
    let message = format!("{} lists {} files or folders that do not exist", repo.show(group[0].path()), group.len());
    let locations = group.iter().flat_map(|finding| finding.locations.clone()).collect();
    let detail = listed(group.iter().filter_map(|finding| match &finding.facts {
        Facts::Named(path) if finding.fix == dead_reference::RULE.fix => Some(path.clone()),
        Facts::Named(path) => Some(format!("{path}: {}", finding.fix)),
        _ => None,
    }));
    let merged = Finding { message, locations, detail, cause: None, facts: Facts::None, ..group.swap_remove(0) };
    merged.with_fix("Update the list, or remove it. The model can list the files itself.")
}

/// The first finding, with the messages of the others listed below it.
fn habit(mut group: Vec<Finding>) -> Finding {
    let message = format!("{}; there are {} more findings like this", group[0].message, group.len() - 1);
    let locations = group.iter().flat_map(|finding| finding.locations.clone()).unique().collect();
    let detail = listed(group[1..].iter().map(|finding| finding.message.clone()));
    Finding { message, locations, detail, ..group.swap_remove(0) }
}

/// The first `LISTED` lines, and the number of the others.
fn listed(mut lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut listed: Vec<_> = lines.by_ref().take(LISTED).collect();
    listed.extend(lines.count().checked_sub(1).map(|more| format!("and {} more", more + 1)));
    listed
}

fn with_every_winner(mut group: Vec<Finding>) -> Finding {
    let winners = group.iter().filter_map(|finding| finding.locations.last());
    let locations = group[0].locations.iter().chain(winners).unique().cloned().collect();
    Finding { locations, ..group.swap_remove(0) }
}

/// The first finding, with the places of the whole group. Its message ends with `lead` and the number of the others.
/// Fixes that differ from the first are listed below it.
fn with_all_places(mut group: Vec<Finding>, lead: &str, noun: &str, repo: &Repo) -> Finding {
    let message = format!("{}; {lead} {}", group[0].message, phrase::count(group.len() - 1, noun));
    let locations = group.iter().flat_map(|finding| finding.locations.clone()).unique().collect();
    let others = group.iter().unique_by(|finding| &finding.fix).skip(1);
    let fixes = others.filter_map(|finding| {
        Some(format!("{}: {}", finding.locations.first()?.cited_as(&repo.show(finding.path())), finding.fix))
    });
    let detail = group[0].detail.iter().cloned().chain(listed(fixes)).collect();
    Finding { message, locations, detail, ..group.swap_remove(0) }
}

fn repeated_passages(mut group: Vec<Finding>, repo: &Repo) -> Finding {
    let tokens = group.iter().filter_map(|finding| finding.facts.amount()).sum();
    let source = group[0].locations.last().map(|place| repo.show(&place.path)).unwrap_or_default();
    let what = format!("{} repeats {} of {source}", repo.show(group[0].path()), phrase::count(group.len(), "passage"));
    let message = format!("{what}, which wastes {} on every request", phrase::count(tokens, "token"));
    let locations = group.iter().flat_map(|finding| finding.locations.clone()).collect();
    Finding { message, locations, facts: Facts::Repeat { what, tokens }, ..group.swap_remove(0) }
}
