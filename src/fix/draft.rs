//! Collects fixes that do not overlap, and applies them in memory.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};

use crate::model::{Content, Edit, FileChange, Fix};
use crate::platform::path;
use crate::source::Disk;

/// The edits of several fixes, under each path that they touch.
#[derive(Clone, Default)]
pub struct Draft(BTreeMap<String, Vec<Edit>>);

impl Draft {
    /// Whether this fix conflicts with an earlier one. Two different edits conflict if they change the same bytes or
    /// create the same path. Identical edits do not.
    pub fn overlaps(&self, fix: &Fix) -> bool {
        let clashes = |edit: &Edit, file: &str| {
            let others = self.0.get(file).map_or(&[][..], Vec::as_slice);
            let is_nested = edit.new_path() == Some(file) && self.is_nested(file);
            is_nested || !others.contains(edit) && others.iter().any(|other| !are_compatible(edit, other, file))
        };
        fix.edits.iter().any(|edit| edit.paths().any(|file| clashes(edit, file)))
    }

    /// Whether another edit is above or below this path, so that one would have to be both a file and a folder.
    fn is_nested(&self, file: &str) -> bool {
        let inside = path::join(file, "_");
        let first_below = self.0.range(inside[..inside.len() - 1].to_owned()..).next();
        path::ancestors(file).skip(1).any(|above| self.0.contains_key(above))
            || first_below.is_some_and(|(other, _)| path::contains(file, other))
    }

    pub fn add(&mut self, fix: &Fix) {
        for edit in &fix.edits {
            for file in edit.paths() {
                let edits = self.0.entry(file.to_owned()).or_default();
                if !edits.contains(edit) {
                    edits.push(edit.clone());
                }
            }
        }
    }

    /// What the edits do to each file, in path order.
    pub fn apply(&self, disk: &Disk) -> Result<Vec<FileChange>> {
        let mut changes = Vec::new();
        for (file, edits) in &self.0 {
            let name = disk.repo.show(file);
            let old = disk.content(file).with_context(|| format!("{name} cannot be read"))?;
            let change = change(file, old, edits).with_context(|| format!("{name} cannot be changed"))?;
            changes.extend((change.old != change.new).then_some(change));
        }
        Ok(changes)
    }
}

fn are_compatible(left: &Edit, right: &Edit, file: &str) -> bool {
    match (left, right) {
        (Edit::Replace { range: left, .. }, Edit::Replace { range: right, .. }) => {
            left.start != right.start && (left.end <= right.start || right.end <= left.start)
        }
        (Edit::Replace { .. }, Edit::Rename { path, .. }) | (Edit::Rename { path, .. }, Edit::Replace { .. }) => {
            path == file
        }
        _ => false,
    }
}

fn change(file: &str, old: Option<Content>, edits: &[Edit]) -> Result<FileChange> {
    let is_deleted = edits.iter().any(|edit| matches!(edit, Edit::Delete { .. }));
    let mut new = old.clone().filter(|_| !is_deleted).map(|content| (file.to_owned(), content));
    let mut replacements = Vec::new();
    for edit in edits {
        ensure!(edit.old_path() != Some(file) || old.is_some(), "it does not exist");
        ensure!(edit.new_path() != Some(file) || new.is_none(), "it exists already");
        match edit {
            Edit::Replace { range, text, .. } => replacements.push((range, text)),
            Edit::Create { text, .. } => new = Some((file.to_owned(), Content::File(text.as_bytes().into()))),
            Edit::Link { target, .. } => new = Some((file.to_owned(), Content::Link(target.clone()))),
            Edit::Rename { path, to } if path == file => new = new.map(|(_, content)| (to.clone(), content)),
            Edit::Rename { .. } => ensure!(old.is_none(), "it exists already"),
            Edit::Delete { .. } => {}
        }
    }
    if !replacements.is_empty() {
        let Some((_, Content::File(bytes))) = new.as_mut().filter(|_| !is_deleted) else { bail!("it is not a file") };
        replacements.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut edited, mut at) = (Vec::new(), 0);
        for (range, text) in replacements {
            edited.extend(bytes.get(at..range.start).context("two edits overlap")?);
            edited.extend(text.as_bytes());
            at = range.end;
        }
        edited.extend(bytes.get(at..).context("it is shorter than expected")?);
        *bytes = edited.into();
    }
    Ok(FileChange { old: old.map(|content| (file.to_owned(), content)), new })
}
