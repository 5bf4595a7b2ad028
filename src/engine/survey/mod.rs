//! Lists the folders of a repository whose prompts differ, and loads each. It runs no rules.

mod repeats;
mod walk;

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use walk::{Nested, Walk};

use crate::harness::{self, Harness, Loader, Visit};
use crate::limits;
use crate::model::{Cause, Entry, LoadError, Location, Scope, Skip, Stack};
use crate::platform::path;
use crate::source::Disk;
use repeats::Repeats;

/// How many folders are loaded between checks of the limit. It is fixed, so that every machine gets the same result.
const BATCH: usize = 16;

/// This many bytes of instructions count as one step toward the work limit. The rules read them again in each folder.
const BYTES_PER_STEP: usize = 512;

pub struct Survey {
    /// The files that load in each folder, in path order.
    pub stacks: Vec<Stack>,
    pub walk: Arc<Walk>,
    /// The errors of the walk and of the survey's own limit, which belong to no stack.
    pub errors: Vec<LoadError>,
    /// Tracks what earlier stacks hold. Set only with `Keep::EachFileOnce`.
    repeats: Option<Repeats>,
}

#[derive(PartialEq)]
pub enum Keep {
    WholeStacks,
    /// Each stack keeps only the files that no earlier stack has. That is enough to list and check files, but not to
    /// build a prompt.
    EachFileOnce,
}

impl Survey {
    /// Loads the top folder of the walk, and each folder below it that has its own agent files and that `wanted`
    /// accepts.
    pub fn over(
        walk: &Arc<Walk>,
        harness: &dyn Harness,
        keep: Keep,
        wanted: impl Fn(&str) -> bool,
        load: impl Fn(&str) -> Stack + Sync,
    ) -> Self {
        let mut folders = vec![walk.top.clone()];
        for marked in &walk.marked {
            if marked.folder != walk.top
                && marked.marks.iter().any(|name| harness.shapes_prompt(name))
                && wanted(&marked.folder)
            {
                folders.push(marked.folder.clone());
            }
        }
        let repeats = (keep == Keep::EachFileOnce).then(Repeats::default);
        let mut survey = Self { stacks: Vec::new(), walk: Arc::clone(walk), errors: walk.errors.clone(), repeats };
        survey.load(&folders, &load);
        survey
    }

    /// A survey of a stack that is already loaded. The walk's errors are left to the other surveys of that walk.
    pub fn of_one(walk: &Arc<Walk>, stack: Stack) -> Self {
        Self { stacks: vec![stack], walk: Arc::clone(walk), errors: Vec::new(), repeats: None }
    }

    fn below(
        top: &str,
        nested: Nested,
        harness: &dyn Harness,
        disk: &Disk,
        load: impl Fn(&str) -> Stack + Sync,
    ) -> Self {
        let walk = Walk::new(disk, top, nested, &|name| harness.shapes_prompt(name));
        Self::over(&Arc::new(walk), harness, Keep::WholeStacks, |_| true, load)
    }

    fn load(&mut self, folders: &[String], load: &(impl Fn(&str) -> Stack + Sync)) {
        let mut steps: usize = self.stacks.iter().map(cost).sum();
        for (index, batch) in folders.chunks(BATCH).enumerate() {
            if steps > limits::SURVEY_STEPS {
                let left = folders.len() - index * BATCH;
                let cause = format!(
                    "loading all folders is over the limit of {} steps; {left} were not loaded, starting with this one",
                    limits::SURVEY_STEPS
                );
                return self.errors.push(walk::limit_error(&batch[0], cause));
            }
            let mut stacks: Vec<_> = batch.par_iter().map(|folder| load(folder)).collect();
            steps += stacks.iter().map(cost).sum::<usize>();
            if let Some(repeats) = &mut self.repeats {
                stacks.iter_mut().for_each(|stack| repeats.remove_from(stack));
            }
            self.stacks.extend(stacks);
        }
    }

    /// The folders in which the user would get different files or tools than in the parent folder.
    pub fn of_differing(harness: &dyn Harness, disk: &Disk, unignored: &Disk) -> Self {
        let (root, load) = (&disk.repo.root, |folder: &str| harness::load(harness, disk, folder, None));
        let mut survey = Self::below(root, Nested::Skip, harness, unignored, load);
        // A subfolder without agent files still differs if the parent has files that subfolders do not inherit.
        let is_marked =
            |folder: &String| survey.walk.marked.binary_search_by(|marked| marked.folder.cmp(folder)).is_ok();
        let plain = survey.walk.marked.iter().flat_map(|marked| {
            marked.subfolders.iter().filter(|name| !name.starts_with('.')).map(|name| path::join(&marked.folder, name))
        });
        let plain: Vec<_> = plain.filter(|folder| !is_marked(folder)).collect();
        survey.load(&plain, &load);
        survey.stacks.sort_by(|left, right| left.cwd.cmp(&right.cwd));
        let keep: Vec<bool> = survey
            .stacks
            .iter()
            .map(|stack| survey.above(&stack.cwd).is_none_or(|parent| !same_prompt(parent, stack)))
            .collect();
        let mut keep = keep.into_iter();
        survey.stacks.retain(|stack| keep.next() == Some(true) || stack.blocker().is_some());
        survey
    }

    fn above(&self, folder: &str) -> Option<&Stack> {
        let position = |folder: &str| self.stacks.binary_search_by(|stack| stack.cwd.as_str().cmp(folder)).ok();
        path::ancestors(folder).skip(1).find_map(position).map(|position| &self.stacks[position])
    }

    pub fn errors(&self) -> impl Iterator<Item = &LoadError> {
        self.errors.iter().chain(self.stacks.iter().flat_map(|stack| &stack.diagnostics.errors))
    }
}

/// Lists each file once. A file counts as loaded if any stack loads it.
pub fn files(surveys: &[Survey]) -> Vec<Entry> {
    let stacks = || surveys.iter().flat_map(|survey| &survey.stacks);
    let entries = stacks().flat_map(Stack::loaded).chain(stacks().flat_map(|stack| &stack.files));
    let mut seen = FxHashSet::default();
    entries.filter(|entry| seen.insert(&entry.path)).cloned().collect()
}

fn cost(stack: &Stack) -> usize {
    let bytes: usize = stack.instructions().map(|(_, document)| document.text.len()).sum();
    stack.reads.steps + stack.files.len() + bytes / BYTES_PER_STEP
}

fn same_prompt(left: &Stack, right: &Stack) -> bool {
    let model = |stack: &Stack| stack.inputs.model.as_ref().map(|model| model.id.clone());
    left.inputs.tools == right.inputs.tools
        && model(left) == model(right)
        && left.loaded().map(|entry| &entry.path).eq(right.loaded().map(|entry| &entry.path))
}

/// Adds the files that load only when the agent starts in a subfolder.
pub fn add_files_below(harness: &dyn Harness, disk: &Disk, unignored: &Disk, stack: &mut Stack) {
    let load = |folder: &str| harness::load(harness, disk, folder, Some(true));
    let survey = Survey::below(&stack.cwd, Nested::Enter, harness, unignored, load);
    add_files_of(&survey.stacks[1..], harness, disk, stack);
    stack.diagnostics.errors.extend(survey.errors);
}

/// Adds the files that belong to subfolders. `subfolders` has what loads when the agent starts in each one.
pub fn add_files_of(subfolders: &[Stack], harness: &dyn Harness, disk: &Disk, stack: &mut Stack) {
    let mut seen: FxHashSet<String> = stack.files.iter().map(|entry| entry.path.clone()).collect();
    let later: Vec<_> = subfolders.par_iter().map(|lower| on_demand(&lower.cwd, &stack.cwd, harness, disk)).collect();
    for (lower, later) in subfolders.iter().zip(later) {
        stack.files.extend(later.into_iter().filter(|entry| seen.insert(entry.path.clone())));
        let (name, folder) = (harness.profile().name, disk.repo.show(&lower.cwd));
        let below = Skip::new(
            Cause::BelowFolder,
            format!("it is below the folder where {name} starts"),
            format!("Start {name} in {folder}."),
        );
        let own =
            lower.files.iter().filter(|entry| entry.scope == Scope::Project && path::contains(&lower.cwd, &entry.path));
        for entry in own.filter(|entry| seen.insert(entry.path.clone())) {
            let skip = match &entry.skip {
                Some(there) => Skip {
                    reason: format!("{}, and even in its own folder it would not load: {}", below.reason, there.reason),
                    fix: format!("{} {}", there.fix, below.fix),
                    decided_by: there.decided_by.clone().or_else(|| Some(Location::file(&entry.path))),
                    ..below.clone()
                },
                None => below.clone(),
            };
            stack.files.push(entry.clone().holding(None).skipped(skip));
        }
    }
}

/// The files in a subfolder that load when the model reads a file there, or a file that their patterns match.
fn on_demand(folder: &str, cwd: &str, harness: &dyn Harness, disk: &Disk) -> Vec<Entry> {
    let (mut loader, name) = (Loader::new(disk, cwd, None), harness.profile().name);
    let added = harness.load_on_read(Visit { folder, file: None }, &mut loader);
    let reason = format!("{name} starts higher up, so this file loads when the model reads a file in its folder");
    let skip = Skip::new(Cause::OnDemand, reason, format!("To load it at startup, start {name} in its folder."));
    let mut files: Vec<_> = added.into_iter().map(|added| added.entry.skipped(skip.clone())).collect();
    let is_decided_here = |entry: &Entry| matches!(entry.cause(), Some(Cause::OnDemand | Cause::Disabled));
    files.extend(loader.stack.files.into_iter().filter(is_decided_here));
    files.into_iter().filter(|entry| path::contains(folder, &entry.path)).map(|entry| entry.holding(None)).collect()
}
