//! Fixes that get an instruction file to the agents that skip it: merge it into another file, or add a bridge to it.
//!
//! A bridge is a file with an agent's own name that imports the shared file or links to it. An import is not followed
//! when the agent starts in a subfolder, and a link fails in a checkout without symlinks. So an import is tried first.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::passages::{gist, gists, kept_lines};
use super::{Original, Workspace};
use crate::model::{Cause, Edit, Finding, Fix, Homes, Stack};
use crate::phrase;
use crate::platform::path;
use crate::rules::size::is_for_people;
use crate::source::{Chooser, Disk, Node};

const SHARED: &str = Homes::SHARED.rules;

/// A sentence that names the merge's target file, and has at most this many words, is only a pointer and not a rule.
const POINTER_WORDS: usize = 12;

/// An agent's own file with at most this many lines is a short addition to the shared file, and not a full guide.
const NOTE_LINES: usize = 15;

#[derive(Clone, Copy, PartialEq)]
pub enum Bridge {
    Import,
    Link,
}

impl Bridge {
    /// The bridge that works wherever the agent starts in or below this folder.
    pub fn for_all_below(folder: &str, disk: &Disk) -> Self {
        let children = disk.list(folder).unwrap_or_default();
        let has_subfolders = children.iter().any(|child| child.node == Node::Folder && !child.name.starts_with('.'));
        if has_subfolders { Self::Link } else { Self::Import }
    }
}

pub fn for_shadowed(finding: &Finding, workspace: &Workspace) -> Vec<Fix> {
    let [lost, winner] = &finding.locations[..] else { return Vec::new() };
    // An override is meant to replace the other file, so merging them would be a guess.
    let skips = |stack: &Stack| stack.entry(&lost.path).is_some_and(|entry| entry.cause() == Some(Cause::Shadowed));
    let Some((homes, _)) = workspace.stacks.iter().find(|(_, stack)| skips(stack)) else { return Vec::new() };
    if homes.rules == SHARED || path::name(&lost.path) != SHARED {
        return Vec::from_iter(merge_shadowed(&lost.path, &winner.path, workspace));
    }
    let folder = path::parent(&lost.path);
    let starts_below =
        |(own, stack): &(Homes, &Stack)| own == homes && stack.cwd != folder && path::contains(folder, &stack.cwd);
    let ways: &[_] =
        if workspace.stacks.iter().any(starts_below) { &[Bridge::Link] } else { &[Bridge::Import, Bridge::Link] };
    ways.iter().filter_map(|&how| bridges(&lost.path, how, *homes, workspace)).collect()
}

fn bridges(lost: &str, how: Bridge, homes: Homes, workspace: &Workspace) -> Option<Fix> {
    let mut files = vec![lost];
    if how == Bridge::Link {
        // Once the agent finds a file with its own name, it stops reading shared files. So the shared files that it now
        // reads in subfolders need a bridge too.
        let stacks = workspace.stacks.iter().filter(|(own, _)| *own == homes);
        let loaded = stacks.flat_map(|(_, stack)| stack.instructions()).map(|(entry, _)| entry);
        let unbridged = loaded.filter(|entry| entry.importer.is_none() && path::name(&entry.path) == SHARED);
        let is_below = |file: &&str| *file != lost && path::contains(path::parent(lost), file);
        files.extend(unbridged.map(|entry| entry.path.as_str()).filter(is_below).unique());
    }
    let edits = files.iter().map(|file| bridge(path::parent(file), how, homes, workspace.disk));
    let edits: Vec<_> = edits.collect::<Option<_>>()?;
    let names: Vec<_> = edits.iter().map(|edit| workspace.show(edit.path())).collect();
    let title = match (&edits[..], how) {
        ([_, _, ..], _) => format!("Add {}, each as a link to the {SHARED} beside it", phrase::some_of(&names, 3)),
        ([Edit::Replace { .. }], _) => format!("Import {SHARED} in {}", names[0]),
        (_, Bridge::Import) => format!("Add {}, to import {SHARED}", phrase::some_of(&names, 3)),
        (_, Bridge::Link) => format!("Add {}, as a link to {SHARED}", phrase::some_of(&names, 3)),
    };
    Some(Fix { title, is_safe: !has_own_guide(path::parent(lost), homes, workspace.disk), edits })
}

/// Whether the agent has a full guide of its own in this folder. Sending the shared one too would merge two guides.
fn has_own_guide(folder: &str, homes: Homes, disk: &Disk) -> bool {
    let own = disk.read(&path::join(folder, homes.rules)).unwrap_or_default();
    gists(&own).len() > NOTE_LINES
}

/// The edit that makes the agent load the folder's shared file. The text in the agent's own file is kept.
pub fn bridge(folder: &str, how: Bridge, homes: Homes, disk: &Disk) -> Option<Edit> {
    let own = path::join(folder, homes.rules);
    if !disk.exists(&own) {
        return Some(new_bridge(&own, how, &path::join(folder, SHARED)));
    }
    if how == Bridge::Link {
        // The usual path is taken, so put the link in the agent's config folder, where the agent also looks for this
        // file.
        let spare = path::join(path::parent(&path::resolve(folder, homes.skills)), homes.rules);
        return Some(new_bridge(&spare, how, &path::join(folder, SHARED)));
    }
    let file = Original::read(disk, &own).filter(|file| file.path == own)?;
    let line = format!("@{SHARED}\n");
    Some(if file.text().starts_with("---") { file.append(&line) } else { file.replace(0..0, &format!("{line}\n")) })
}

pub fn new_bridge(at: &str, how: Bridge, shared: &str) -> Edit {
    let target = path::forward_slashes(&path::relative(path::parent(at), shared));
    match how {
        Bridge::Import => Edit::Create { path: at.to_owned(), text: format!("@{target}\n") },
        Bridge::Link => Edit::Link { path: at.to_owned(), target },
    }
}

fn merge_shadowed(lost: &str, winner: &str, workspace: &Workspace) -> Option<Fix> {
    let (disk, folder) = (workspace.disk, path::parent(lost));
    if folder != path::parent(winner) || disk.origin(lost, Chooser::User) != disk.origin(winner, Chooser::User) {
        return None;
    }
    workspace.read(winner).filter(|file| !is_for_people(&file.path))?;
    let source = workspace.read(lost).filter(|file| file.path == lost)?;
    let mut edits = Vec::from_iter(merge(&[source], winner, disk));
    // Another agent may read only this name, wherever it starts, so a bridge takes the file's place.
    let how = Bridge::for_all_below(folder, disk);
    edits.extend([Edit::Delete { path: lost.to_owned() }, new_bridge(lost, how, winner)]);
    let (name, into) = (workspace.show(lost), workspace.show(winner));
    let bridge = if how == Bridge::Link { "a link" } else { "an import" };
    Some(Fix::not_safe(format!("Move the rules of {name} into {into}, and replace {name} with {bridge}"), edits))
}

/// The edit that appends to `hub` the text that only `sources` have. `None` if there is no such text, or if `hub`
/// cannot be edited.
pub fn merge(sources: &[Original], hub: &str, disk: &Disk) -> Option<Edit> {
    let existing = if disk.exists(hub) { Some(Original::read(disk, hub)?) } else { None };
    let mut known: FxHashSet<_> = existing.iter().flat_map(|file| gists(&file.document)).collect();
    let mut parts = Vec::new();
    for source in sources {
        let is_merged = |import: &str| {
            let file = disk.real(&path::resolve(path::parent(&source.path), import));
            file == disk.real(hub) || sources.iter().any(|other| other.path == file)
        };
        let is_spent = |line: &str| match line.trim().strip_prefix('@') {
            Some(import) if is_merged(import) => true,
            _ => gist(line).is_some_and(|gist| known.contains(gist)) || is_pointer(line, path::name(hub)),
        };
        let kept = kept_lines(&source.document, is_spent);
        let is_title = |line: &str| line.trim_start_matches(['#', ' ']).trim_end() == path::name(&source.path);
        let lines = source.document.lf_text().lines().zip(kept).filter(|(line, stays)| *stays && !is_title(line));
        parts.push(lines.map(|(line, _)| line).join("\n").trim_matches('\n').to_owned());
        known.extend(gists(&source.document));
    }
    parts.retain(|part| !part.is_empty());
    let text = parts.join("\n\n") + "\n";
    (!parts.is_empty()).then(|| match &existing {
        Some(file) => file.append(&text),
        None => Edit::Create { path: hub.to_owned(), text },
    })
}

fn is_pointer(line: &str, file_name: &str) -> bool {
    let words = line.split_whitespace().count() + line.chars().filter(|letter| !letter.is_ascii()).count() / 2;
    !line.trim_start().starts_with(['-', '*']) && line.contains(file_name) && words <= POINTER_WORDS
}
