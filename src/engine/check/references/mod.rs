//! Looks up what the instruction files and skills cite, and passes the missing ones to the `dead-reference` rule.

mod paths;
mod tasks;
mod tree;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use tree::Tree;

use crate::model::{Cause, Document, Entry, FileKind, Finding, Stack};
use crate::platform::path;
use crate::rules::content::dead_reference::{self, Missing};
use crate::text::markdown::Markdown;
use crate::text::reference::{self, Target};

/// The maximum number of distinct references that are looked up for one file.
const LOOKUPS: usize = 5_000;

/// Files in these folders describe the future or the past, so they may cite paths that do not exist now.
const PLANS: [&str; 6] = ["specs", "plans", "rfcs", "proposals", "archive", "archived"];

/// The repository now, and before the change if there is one.
pub struct States<'a> {
    pub now: Tree<'a>,
    pub before: Option<Tree<'a>>,
}

/// Each stack comes with whether it was selected. Unselected stacks report only what this change broke.
pub fn dead<'a>(stacks: impl Iterator<Item = (&'a Stack, bool)>, states: &States) -> Vec<Finding> {
    let mut files = FxHashMap::<*const Document, (&Entry, &Document, bool)>::default();
    for (stack, is_selected) in stacks.filter(|(_, is_selected)| *is_selected || states.before.is_some()) {
        for entry in stack.files.iter().filter(|entry| is_read_by_agents(entry)) {
            let Some(document) = &entry.document else { continue };
            files.entry(Arc::as_ptr(document)).or_insert((entry, document, false)).2 |= is_selected;
        }
    }
    let mut files: Vec<_> = files.into_values().collect();
    files.sort_by_key(|(entry, ..)| &entry.path);
    files
        .par_iter()
        .flat_map_iter(|(entry, document, is_selected)| in_file(entry, document, *is_selected, states))
        .collect()
}

fn is_read_by_agents(entry: &Entry) -> bool {
    (entry.kind.is_instruction() || entry.kind == FileKind::Skill)
        && !matches!(entry.cause(), Some(Cause::NotASkill | Cause::Misplaced))
}

fn in_file(entry: &Entry, document: &Document, is_selected: bool, states: &States) -> Vec<Finding> {
    let disk = states.now.disk;
    // A linked file is reported at its target, but its paths may be relative to the link or to the target.
    let real = Some(disk.real(&entry.path)).filter(|real| disk.repo.contains(real)).unwrap_or(entry.path.clone());
    let mut seen = FxHashSet::default();
    let above = [&real, &entry.path].into_iter().flat_map(|file| path::ancestors(file).skip(1));
    let bases: Vec<_> = above.filter(|folder| disk.repo.contains(folder) && seen.insert(*folder)).collect();

    // A bare word is reported only if it named a file before this change.
    let with_prose = states.before.is_some();
    let references = reference::references(document.lf_text(), &document.derived(Markdown::parse), with_prose);
    let mut spans = FxHashMap::<&Target, Vec<_>>::default();
    for reference in &references {
        if spans.len() < LOOKUPS {
            spans.entry(&reference.target).or_default().push(reference.span.clone());
        }
    }
    let is_plan = disk.repo.relative(&real).split('/').any(|name| PLANS.contains(&name));
    let mut missing = Vec::new();
    for (target, spans) in spans {
        let lookup = match target {
            Target::Path(written, form) => paths::look_up(written, *form, &bases, states),
            Target::Task(command) => tasks::look_up(command, &bases, states),
        };
        // Skills are copied between repositories, so they name common commands that this one may not have.
        let may_be_generic = entry.kind == FileKind::Skill && matches!(target, Target::Task(_));
        let lookup = lookup.filter(|lookup| lookup.was_there || is_selected && !is_plan && !may_be_generic);
        missing.extend(lookup.map(|lookup| Missing { target, spans, lookup }));
    }
    let is_broken = missing.iter().any(|missing| missing.lookup.was_there);
    let earlier = states.before.as_ref().filter(|_| is_broken).and_then(|before| before.disk.read(&real).ok());
    dead_reference::check(&real, document, earlier.as_deref(), missing, &disk.repo)
}
