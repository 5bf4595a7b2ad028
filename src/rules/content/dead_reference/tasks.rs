//! Whether a cited make target, just recipe or package script is defined.

use std::sync::Arc;

use super::reference::{Command, Runner, is_placeholder};
use super::tree::{TaskFile, Tree};
use super::{Missing, States};
use crate::phrase;
use crate::platform::path;

/// The most tasks that are compared with a missing one to suggest a new name.
const COMPARED: usize = 1_000;

/// Looks up a cited task. Returns `None` if it is defined, or may be. `bases` are the folders where the command may be
/// run, nearest first. A task that was already missing before this change is returned only if `wants_old` is set.
pub fn look_up(command: &Command, bases: &[&str], states: &States, wants_old: bool) -> Option<Missing> {
    let (now, name) = (&states.now, &command.name);
    let sent_to = command.folder.iter().flat_map(|folder| bases.iter().map(|base| path::resolve(base, folder)));
    let sent_to: Vec<_> = sent_to.filter(|folder| now.disk.repo.contains(folder)).collect();
    let sent_to: Vec<_> = sent_to.iter().map(String::as_str).collect();
    let nearby = if command.folder.is_some() { &sent_to[..] } else { bases };
    let files = task_files(nearby, command.runner, now);
    if files.iter().any(|file| file.may_have(name)) {
        return None;
    }
    if let Some(before) = &states.before {
        if let Some(old) = task_files(nearby, command.runner, before).into_iter().find(|file| file.has(name)) {
            return removed(name, &old, files.iter().find(|file| file.path == old.path).map(Arc::as_ref), now);
        }
        if !now.all_tasks(command.runner).may_have(name) && before.all_tasks(command.runner).names.contains(name) {
            return Some(Missing { was_there: true, ..Missing::default() });
        }
    }
    if !wants_old || is_placeholder(name) {
        return None;
    }
    // `yarn tsc` runs a program, not a script. A script can also belong to a package outside this repository.
    if command.runner == Runner::Package || !files.iter().all(|file| file.is_complete()) {
        return None;
    }
    let nearest = files.first()?;
    // After a `cd`, authors often write the next command as if they were still in the first folder.
    let is_above = task_files(bases, command.runner, now).iter().any(|file| file.has(name) || !file.is_complete());
    if is_above || now.all_tasks(command.runner).may_have(name) {
        return None;
    }
    let similar = nearest.names().take(COMPARED).filter(|other| strsim::jaro_winkler(name, other) > 0.9);
    Some(Missing { task_file: Some(nearest.path.clone()), suggestion: suggest(name, similar), ..Missing::default() })
}

fn suggest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    phrase::nearest(name, candidates).map(|task| format!("`{task}`"))
}

fn task_files(folders: &[&str], runner: Runner, tree: &Tree) -> Vec<Arc<TaskFile>> {
    folders.iter().filter_map(|folder| tree.task_file(folder, runner)).collect()
}

fn removed(name: &str, old: &TaskFile, new: Option<&TaskFile>, now: &Tree) -> Option<Missing> {
    // The name may now be in a variable that generates the target.
    let is_named = |file: &TaskFile| now.disk.read_ours(&file.path).is_ok_and(|document| document.text.contains(name));
    if new.is_some_and(|file| file.parts.iter().any(|tasks| tasks.is_computed) && is_named(file)) {
        return None;
    }
    let added = new.into_iter().flat_map(TaskFile::names).take(COMPARED).filter(|other| !old.has(other));
    Some(Missing {
        was_there: true,
        task_file: Some(old.path.clone()),
        suggestion: suggest(name, added),
        ..Missing::default()
    })
}
