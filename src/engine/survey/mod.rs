//! Lists the folders of a repository whose prompts differ, and loads each. It judges nothing.

mod selection;
mod walk;

use rayon::prelude::*;

pub use selection::Selection;
pub use walk::{Nested, Walk};

use crate::harness::{self, Cause, Entry, Harness, LoadError, Loadout, Scope, Skip};
use crate::limits;
use crate::model::Location;
use crate::platform::path;
use crate::source::Disk;

/// Folders loaded between two looks at the limit. A fixed number keeps the answer the same on every machine.
const BATCH: usize = 16;

/// Instruction text that counts as one step, since the rules go over it again for each stack.
const BYTES_PER_STEP: usize = 512;

pub struct Survey {
    /// In path order.
    pub stacks: Vec<Loadout>,
    pub walk: Walk,
}

impl Survey {
    /// `top`, and each folder below it that has something of its own and that `keep` accepts.
    pub fn new(
        harness: &dyn Harness,
        disk: &Disk,
        top: &str,
        nested: Nested,
        keep: impl Fn(&str) -> bool,
        load: impl Fn(&str) -> Loadout + Sync,
    ) -> Self {
        let walk = Walk::new(disk, top, nested, &|name| harness.shapes_prompt(name));
        let below = walk.marked.iter().map(|(folder, _)| folder.clone()).filter(|folder| folder != top && keep(folder));
        let folders: Vec<_> = std::iter::once(top.to_owned()).chain(below).collect();
        let mut survey = Self { stacks: Vec::new(), walk };
        survey.load(&folders, &load);
        survey
    }

    fn load(&mut self, folders: &[String], load: &(impl Fn(&str) -> Loadout + Sync)) {
        let mut steps: usize = self.stacks.iter().map(cost).sum();
        for (index, batch) in folders.chunks(BATCH).enumerate() {
            if steps > limits::SURVEY_STEPS {
                let left = folders.len() - index * BATCH;
                let cause = format!(
                    "loading all folders is over the limit of {} steps; {left} from this one on are left",
                    limits::SURVEY_STEPS
                );
                return self.walk.over_limit(&batch[0], cause);
            }
            let stacks: Vec<_> = batch.par_iter().map(|folder| load(folder)).collect();
            steps += stacks.iter().map(cost).sum::<usize>();
            self.stacks.extend(stacks);
        }
    }

    /// The folders whose files or tools are not their parent's, as the user would get them.
    pub fn of_differing(harness: &dyn Harness, disk: &Disk, unignored: &Disk) -> Self {
        let (root, load) = (&disk.repo.root, |folder: &str| harness::load(harness, disk, folder, None));
        let mut survey = Self::new(harness, unignored, root, Nested::Skip, |_| true, load);
        // A subfolder with nothing of its own still differs when the parent has something that is not inherited.
        let is_marked = |folder: &String| survey.walk.marked.binary_search_by(|(marked, _)| marked.cmp(folder)).is_ok();
        let plain = survey.walk.marked.iter().flat_map(|(folder, names)| {
            names.iter().filter(|name| !name.starts_with('.')).map(|name| path::join(folder, name))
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

    fn above(&self, folder: &str) -> Option<&Loadout> {
        let position = |folder: &str| self.stacks.binary_search_by(|stack| stack.cwd.as_str().cmp(folder)).ok();
        path::ancestors(folder).skip(1).find_map(position).map(|position| &self.stacks[position])
    }

    /// The stacks, and the walk's own record.
    pub fn with_walk(&self) -> Vec<&Loadout> {
        self.stacks.iter().chain([&self.walk.record]).collect()
    }

    /// Each file once: as loaded if any stack loads it.
    pub fn files(&self) -> Vec<Entry> {
        let mut seen = rustc_hash::FxHashSet::default();
        let entries =
            self.stacks.iter().flat_map(Loadout::loaded).chain(self.stacks.iter().flat_map(|stack| &stack.files));
        entries.filter(|entry| seen.insert(&entry.path)).cloned().collect()
    }

    pub fn errors(&self) -> impl Iterator<Item = &LoadError> {
        self.walk.record.errors.iter().chain(self.stacks.iter().flat_map(|stack| &stack.errors))
    }
}

fn cost(stack: &Loadout) -> usize {
    let bytes: usize = stack.instructions().map(|(_, document)| document.text.len()).sum();
    stack.steps + stack.files.len() + bytes / BYTES_PER_STEP
}

fn same_prompt(left: &Loadout, right: &Loadout) -> bool {
    let model = |stack: &Loadout| stack.model.as_ref().map(|model| model.id.clone());
    left.tools == right.tools
        && model(left) == model(right)
        && left.loaded().map(|entry| &entry.path).eq(right.loaded().map(|entry| &entry.path))
}

/// Adds the files that load only when the harness starts further down.
pub fn add_files_below(harness: &dyn Harness, disk: &Disk, unignored: &Disk, loadout: &mut Loadout) {
    let load = |folder: &str| harness::load(harness, disk, folder, Some(true));
    let survey = Survey::new(harness, unignored, &loadout.cwd, Nested::Enter, |_| true, load);
    let mut seen: rustc_hash::FxHashSet<String> = loadout.files.iter().map(|entry| entry.path.clone()).collect();
    for stack in survey.stacks.iter().skip(1) {
        let (name, folder) = (harness.profile().name, disk.repo.show(&stack.cwd));
        let below = Skip::new(
            Cause::BelowFolder,
            format!("it is below the folder where {name} starts"),
            format!("Start {name} in {folder}."),
        );
        let own =
            stack.files.iter().filter(|entry| entry.scope == Scope::Project && path::contains(&stack.cwd, &entry.path));
        for entry in own.filter(|entry| seen.insert(entry.path.clone())) {
            let skip = match &entry.skip {
                Some(there) => Skip {
                    reason: format!("{}; and there too, {}", below.reason, there.reason),
                    fix: format!("{} {}", there.fix, below.fix),
                    decided_by: there.decided_by.clone().or_else(|| Some(Location::file(&entry.path))),
                    cause: below.cause,
                },
                None => below.clone(),
            };
            loadout.files.push(entry.clone().holding(None).skipped(skip));
        }
    }
    loadout.errors.extend(survey.walk.record.errors);
}
