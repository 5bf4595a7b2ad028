//! Finds the agents that a repository is set up for, so that a check can say which of them it left out.

use std::path::Path;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::samples;
use super::selection::Selection;
use crate::config::Policy;
use crate::engine::launch::{self, Launch};
use crate::engine::survey::{Nested, Survey, Walk};
use crate::harness::{near_miss, registry};
use crate::model::{Entry, Homes};
use crate::platform::path;
use crate::report::Unchecked;
use crate::source::Disk;

/// The files and folders that belong to one agent, each with that agent's name. Skips samples and templates.
fn own_files<'a>(walk: &'a Walk, disk: &'a Disk) -> impl Iterator<Item = (&'static str, String)> + 'a {
    let mut found = Vec::new();
    for (folder, children) in &walk.listings {
        for profile in registry::AGENTS.iter().map(|agent| agent.profile) {
            let own = children.iter().filter(|child| profile.own_names.contains(&child.name.as_str()));
            found.extend(own.map(|child| (profile.name, path::join(folder, &child.name))));
        }
    }
    found.into_iter().filter(|(_, file)| !samples::is_material(disk, path::parent(file)))
}

pub fn files_read(surveys: &[Survey]) -> usize {
    let mut files = FxHashSet::default();
    for stack in surveys.iter().flat_map(|survey| &survey.stacks) {
        files.extend(stack.files.iter().map(|entry| &entry.path).chain(stack.configuration()));
    }
    files.len()
}

/// The agents that were not checked, each with its files that no checked agent loads.
pub fn unchecked(
    launches: &[Launch],
    (walk, disk): (&Walk, &Disk),
    policy: &Policy,
    selection: &Selection,
    files: &[Entry],
) -> Vec<Unchecked> {
    let loaded = files.iter().filter(|entry| entry.skip.is_none());
    let loaded: FxHashSet<_> = loaded.map(|entry| disk.real(&entry.path)).collect();
    let others = own_files(walk, disk).filter(|(agent, _)| launches.iter().all(|launch| launch.name() != *agent));
    let mut unchecked: Vec<Unchecked> = Vec::new();
    for (agent, file) in others.chain(near_miss::files_of_other_agents(disk, &disk.repo.root)) {
        let is_wanted = selection.overlaps(&file) && !policy.exclude.covers(&disk.repo.relative(&file));
        if !is_wanted || loaded.contains(&disk.real(&file)) {
            continue;
        }
        match unchecked.iter_mut().find(|known| known.agent == agent) {
            Some(known) => known.paths.push(file),
            None => {
                unchecked.push(Unchecked { agent, is_supported: registry::find(agent).is_some(), paths: vec![file] })
            }
        }
    }
    unchecked
}

/// The agents that the repository of `folder` is set up for. A file that many agents read counts for the default agent.
pub fn agents_in_use(folder: &Path) -> Result<Vec<&'static str>> {
    let (repo, _) = launch::locate(folder)?;
    if !repo.is_project {
        return Ok(Vec::new());
    }
    let disk = Disk::shared(&repo);
    let walk = Walk::new(&disk, &repo.root, Nested::Skip, &|name| name == Homes::SHARED.rules);
    let mut used: Vec<_> = own_files(&walk, &disk).map(|(agent, _)| agent).collect();
    let has_rules = walk.marked.iter().any(|marked| !samples::is_material(&disk, &marked.folder));
    if has_rules || disk.exists(&path::resolve(&repo.root, Homes::SHARED.skills)) {
        used.push(registry::default().profile.name);
    }
    Ok(registry::names().filter(|name| used.contains(name)).collect())
}
