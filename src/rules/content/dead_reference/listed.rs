//! Finds the missing entries of a listing. If most of its entries exist, the listing describes this repository.

use std::cmp::Reverse;

use itertools::Itertools;

use super::reference::{Form, Listed, Listing, Reference, Target};
use super::tree::{Tree, resolve_in};
use super::{Citing, States};
use crate::platform::path;

/// How many entries are used to find a listing's folder, and how many files of the same name for each.
const SAMPLED: usize = 30;

/// How many folders the whole listing is compared with.
const COMPARED: usize = 5;

/// The percentage of entries that must exist. With fewer, the listing is often a plan, or a typical project's layout.
const FOUND_IN_TREE: usize = 80;
const FOUND_IN_LIST: usize = 75;

/// A reference for each missing entry, with its path from the repository's root. The entries inside a missing
/// folder are left out.
pub fn missing(listing: &Listing, citing: &Citing, states: &States) -> Vec<Reference> {
    let (Listing { entries, root, is_tree }, now) = (listing, &states.now);
    let needed = (entries.len() * if *is_tree { FOUND_IN_TREE } else { FOUND_IN_LIST }).div_ceil(100);
    if needed == entries.len() {
        return Vec::new();
    }
    let place = |folder: &str, entry: &Listed| resolve_in(folder, &entry.path);
    let is_known = |file: &String| now.has(file) || states.before.as_ref().is_some_and(|before| before.has(file));
    let found = |folder: &str| entries.iter().map(|entry| place(folder, entry)).filter(is_known).count();
    let counted = likely_folders(listing, citing, now).into_iter().map(|folder| (found(&folder), folder));
    let best = counted.filter(|(found, _)| *found >= needed).max_set_by_key(|(found, _)| *found);
    let Some((_, folder)) = best.first() else { return Vec::new() };
    // Skills are copied between repositories, and often show a typical project.
    let is_ours = !citing.is_skill || citing.folders.iter().any(|own| path::contains(own, folder));
    // A tree that does not say where it starts may be a pattern for many folders.
    let is_named = root.as_ref().is_some_and(|root| ends_with(folder, root).is_some());
    if !is_ours || *is_tree && !is_named && !citing.bases.contains(&folder.as_str()) {
        return Vec::new();
    }
    let is_missing = |entry: &&Listed| {
        best.iter().all(|(_, folder)| !now.has(&place(folder, entry)))
            && entry.parent.is_none_or(|parent| now.has(&place(folder, &entries[parent])))
            && (*is_tree || !now.has_end(&entry.path))
    };
    let reference = |entry: &Listed| {
        let slash = if entry.path.ends_with('/') { "/" } else { "" };
        let path = format!("{}{slash}", now.disk.repo.relative(&place(folder, entry)));
        Reference { span: entry.span.clone(), target: Target::Path(path, Form::Listed(entries[0].span.start)) }
    };
    entries.iter().filter(is_missing).map(reference).collect()
}

/// The folders that have most of the listing's top entries.
fn likely_folders(listing: &Listing, citing: &Citing, now: &Tree) -> Vec<String> {
    let mut folders = Vec::new();
    for entry in listing.entries.iter().filter(|entry| entry.parent.is_none()).take(SAMPLED) {
        let namesakes = now.namesakes(entry.path.trim_end_matches('/').rsplit('/').next().unwrap_or_default());
        let nearby = namesakes.below(citing.folders[0]).iter().take(SAMPLED);
        let namesakes = nearby.chain(namesakes.paths.iter().take(SAMPLED)).unique();
        folders.extend(namesakes.filter_map(|file| ends_with(file, &entry.path)).map(str::to_owned));
    }
    // Packages often have the same file names, so prefer the folders nearest to the instruction file.
    let has_some = |base: &&&str| folders.iter().any(|folder| path::contains(base, folder));
    let Some(nearest) = citing.bases.iter().find(has_some) else { return Vec::new() };
    folders.retain(|folder| path::contains(nearest, folder) || citing.bases.contains(&folder.as_str()));
    let votes = folders.iter().counts();
    folders.iter().unique().sorted_by_key(|folder| Reverse(votes[folder])).take(COMPARED).cloned().collect()
}

/// The folder from which `written` leads to `file`, if there is one.
fn ends_with<'a>(file: &'a str, written: &str) -> Option<&'a str> {
    let mut parts = written.rsplit('/').filter(|part| !matches!(*part, "" | "."));
    parts.try_fold(file, |rest, part| (path::name(rest) == part).then(|| path::parent(rest)))
}
