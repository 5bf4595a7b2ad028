//! `compare --all`: the comparison in every folder that has instructions of its own.

use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;

use super::{in_folder, launches};
use crate::budget::Tokenizer;
use crate::engine::launch::Choice;
use crate::engine::patch;
use crate::engine::survey::{Nested, Walk};
use crate::harness::Need;
use crate::platform::path;
use crate::report::compare::Comparison;
use crate::report::{Body, Report};
use crate::source::Disk;

/// The most folders that `--all` compares. Each one is loaded for every agent, and its result stays in memory.
const MAX_FOLDERS: usize = 2000;

pub fn run(
    choice: &Choice,
    folder: &Path,
    trusted: bool,
    tokenizer: Tokenizer,
    patch: Option<&patch::Options>,
) -> Result<Report> {
    let chosen = choice.in_folder(folder, Need::Loading)?;
    let (disk, root) = (Disk::open(&chosen.repo), &chosen.repo.root);
    let (launches, mut caveats) = launches(choice, &chosen, &disk)?;
    let is_mark = |name: &str| launches.iter().any(|launch| launch.harness.shapes_prompt(name));
    let walk = Walk::new(&Disk::open(&chosen.repo).without_ignored(), root, Nested::Skip, &is_mark);
    chosen.require_clear(&walk.errors)?;
    for error in &walk.errors {
        let folder = error.place.as_ref().map_or(root, |place| &place.path);
        caveats.push(format!("{} could not be compared: {}. {}", disk.repo.show(folder), error.cause, error.fix));
    }

    // Skip an agent's config folder. It can hold an instruction file, but nobody starts the agent there.
    let marked = walk.marked.iter().map(|marked| &marked.folder).filter(|folder| !is_mark(path::name(folder)));
    let folders: Vec<_> = [root].into_iter().chain(marked).unique().collect();
    ensure!(
        folders.len() <= MAX_FOLDERS,
        "{} folders have instructions, and --all compares at most {MAX_FOLDERS}. Pass one folder instead.",
        folders.len()
    );
    let compare = |folder: &&String| in_folder(&launches, chosen.name(), folder, &disk, trusted, tokenizer);
    let results: Vec<_> = folders.par_iter().map(compare).collect::<Result<_>>()?;

    let (is_walked, mut compared) = (caveats.is_empty(), Vec::new());
    for (folder, (mut comparison, more)) in folders.into_iter().zip(results) {
        caveats.extend(more);
        comparison.is_complete &= is_walked;
        if folder == root || !comparison.is_complete || has_own_files(&comparison, folder) {
            compared.push((folder.clone(), comparison));
        }
    }
    let caveats = caveats.into_iter().unique().collect();
    let all: Vec<_> = compared.iter().map(|(folder, comparison)| (folder.as_str(), comparison)).collect();
    let patch =
        patch.map(|options| super::patches::make(&all, &launches, chosen.name(), &disk, options)).transpose()?;
    Ok(Report { caveats, patch, cwd: root.clone(), ..chosen.report(Body::CompareAll(compared)) })
}

fn has_own_files(comparison: &Comparison, folder: &str) -> bool {
    comparison.rows.iter().flat_map(|row| &row.paths).any(|file| path::contains(folder, file))
}
