//! Selects the stacks that include the paths given to `check`.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::engine::survey::Walk;
use crate::model::Stack;
use crate::platform::path;
use crate::source::{Disk, Kind, Node};

pub enum Selection {
    Everything,
    Paths {
        /// Files, and folders with all that is in them.
        covered: FxHashSet<String>,
        /// The paths on the command line that are folders.
        named_folders: FxHashSet<String>,
    },
}

impl Selection {
    /// A change to a file in `global` affects every stack.
    pub fn new(disk: &Disk, paths: Vec<String>, global: &[String]) -> Self {
        if paths.is_empty() || paths.iter().any(|given| *given == disk.repo.root || global.contains(given)) {
            return Self::Everything;
        }
        let (mut covered, mut named_folders) = (FxHashSet::default(), FxHashSet::default());
        for given in paths {
            let kind = disk.kind(&given);
            if kind == Kind::Folder {
                named_folders.insert(given.clone());
            }
            let is_deleted = kind == Kind::Missing && Path::new(&given).symlink_metadata().is_err();
            covered.insert(if is_deleted { owner(disk, &given) } else { given });
        }
        Self::Paths { covered, named_folders }
    }

    /// Adds deleted files and the links that they break, which a hook does not pass. `walk` lists `before`.
    pub fn add_deleted(&mut self, walk: &Walk, before: &Disk, now: &Disk, shapes_prompt: impl Fn(&str) -> bool) {
        let Self::Paths { covered, .. } = self else { return };
        for (folder, children) in &walk.listings {
            let is_inside = before.repo.relative(folder).split('/').any(&shapes_prompt);
            for child in children.iter().filter(|child| is_inside || shapes_prompt(&child.name)) {
                let file = path::join(folder, &child.name);
                if child.node != Node::Folder && !now.exists(&file) && before.exists(&file) {
                    covered.insert(owner(now, &file));
                }
            }
        }
    }

    pub fn covers(&self, file: &str) -> bool {
        match self {
            Self::Everything => true,
            Self::Paths { covered, .. } => path::ancestors(file).any(|above| covered.contains(above)),
        }
    }

    pub fn names_folder(&self, folder: &str) -> bool {
        matches!(self, Self::Paths { named_folders, .. } if named_folders.contains(folder))
    }

    pub fn touches(&self, stack: &Stack, disk: &Disk) -> bool {
        let errors = stack.diagnostics.errors.iter().filter_map(|error| Some(&error.place.as_ref()?.path));
        let misread = stack.diagnostics.misreadings.iter().flat_map(|found| &found.places).map(|place| &place.path);
        let files = stack.files.iter().map(|entry| &entry.path).chain(stack.configuration());
        self.covers(&stack.cwd)
            || files.chain(errors).chain(misread).any(|file| self.covers(file) || self.covers(&disk.real(file)))
    }
}

/// The folder whose stacks included a deleted file: the parent of its outermost dot-folder, or else the folder
/// that held it.
fn owner(disk: &Disk, file: &str) -> String {
    let inside = path::ancestors(file).take_while(|part| *part != disk.repo.root);
    path::parent(inside.filter(|part| path::name(part).starts_with('.')).last().unwrap_or(file)).to_owned()
}
