//! Finds files that can run commands under an agent that is not being audited.

use super::registry::AGENTS;
use crate::model::{Capability, CapabilityKind, Location};
use crate::platform::path;
use crate::source::Disk;

fn all(audited: &[&str]) -> impl Iterator<Item = (&'static str, &'static str)> {
    let others = AGENTS.iter().map(|agent| agent.profile).filter(|profile| !audited.contains(&profile.name));
    others.flat_map(|profile| profile.runnable_paths.iter().map(|file| (profile.name, *file)))
}

/// Whether `name` is the first path component of one of those files, such as `.codex`.
pub fn is_mark(audited: &[&str], name: &str) -> bool {
    name.starts_with('.')
        && all(audited).any(|(_, file)| file.split('/').next().is_some_and(|first| first.eq_ignore_ascii_case(name)))
}

/// Reports the files that exist, without reading them.
pub fn find(audited: &[&str], disk: &Disk, folder: &str) -> Vec<Capability> {
    let mut found = Vec::new();
    for (agent, name) in all(audited) {
        let file = path::join(folder, name);
        if disk.exists(&file) || disk.escape(&file).is_some_and(|escape| escape.link == file) {
            let what =
                format!("{} can run commands under {agent}, and was checked only for errors", disk.repo.show(&file));
            found.push(Capability::new(CapabilityKind::OtherAgent, false, vec![Location::file(&file)], what));
        }
    }
    found
}
