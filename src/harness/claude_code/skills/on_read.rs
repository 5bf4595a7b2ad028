//! The skills that are listed when the model reads a file: those with matching `paths`, and those of subfolders.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::listing::Summary;
use super::{discover, no_list, open, overrides, unlisted};
use crate::harness::claude_code::launch::{Launch, Root};
use crate::harness::claude_code::{layout, paths};
use crate::harness::{Addition, Loader};
use crate::model::{Cause, Entry, FileKind, Scope, Skill, Skip};

/// Returns the skills that reading `file` adds. `folders` are the subfolders between the working directory and the
/// file.
pub fn load(folders: &[&str], file: Option<&str>, launch: &Launch, loader: &mut Loader) -> Vec<Addition> {
    let mut added = file.map_or(Vec::new(), |file| with_matching_paths(file, launch, loader));
    let overrides = overrides(launch);
    for folder in folders {
        let is_ignored = loader.disk.git_ignores(folder).unwrap_or_default();
        let ignored = || Skip::new(Cause::Ignored, "git ignores its folder", "Start claude in that folder.");
        let off = launch.off_by_source("project").or_else(|| no_list(launch)).or_else(|| is_ignored.then(ignored));
        let root = Root { folder: layout::inside(folder, "skills"), scope: Scope::Project, off };
        for candidate in discover::skills(&root, loader) {
            let mut entry = loader.entry(&candidate.file, FileKind::Skill, Scope::Project);
            match open(&candidate, &mut FxHashMap::default(), loader) {
                Ok(document) => {
                    let summary = Summary::of(&document);
                    // A subfolder's skill is listed whatever its `paths` say.
                    entry.skip = unlisted(&candidate, &document, &summary, overrides.get(&candidate.name))
                        .filter(|skip| skip.cause != Cause::OnDemand);
                    let (description, _) = summary.text(false, super::MAX_DESCRIPTION as usize);
                    entry.skill = Some(Arc::new(Skill { name: candidate.name.clone(), description, packaged: false }));
                    entry.document = Some(document);
                }
                Err(skip) => entry.skip = Some(skip),
            }
            if entry.skip.is_some() {
                loader.add(entry);
            } else {
                added.push(Addition { entry, reason: format!("it applies to everything in {}", loader.show(folder)) });
            }
        }
    }
    added
}

fn with_matching_paths(file: &str, launch: &Launch, loader: &mut Loader) -> Vec<Addition> {
    super::load(launch, loader);
    let mut names: FxHashSet<_> = loader.stack.listed_skills().map(|(_, skill)| skill.name.clone()).collect();
    let is_waiting = |entry: &&Entry| entry.cause() == Some(Cause::OnDemand) && no_list(launch).is_none();
    let waiting: Vec<_> = loader.stack.files.iter().filter(is_waiting).cloned().collect();
    let mut added = Vec::new();
    for entry in waiting {
        let (Some(skill), Some(document)) = (&entry.skill, &entry.document) else { continue };
        let Some(pattern) = paths::matching(&Summary::of(document).paths, &entry.path, loader.cwd, file, loader) else {
            continue;
        };
        if names.insert(skill.name.clone()) {
            added.push(Addition::matching(Entry { skip: None, ..entry }, &pattern));
        }
    }
    added
}
