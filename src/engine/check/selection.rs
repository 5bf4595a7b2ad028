//! Which stacks the paths given to `check` are part of.

use crate::model::Loadout;
use crate::platform::path;
use crate::source::{Disk, Kind};

pub enum Selection {
    Everything,
    Paths { files: rustc_hash::FxHashSet<String>, folders: Vec<String> },
}

impl Selection {
    /// A change to one of `global` bears on every stack.
    pub fn new(disk: &Disk, paths: Vec<String>, global: &[String]) -> Self {
        if paths.is_empty() || paths.iter().any(|given| *given == disk.repo.root || global.contains(given)) {
            return Self::Everything;
        }
        let (mut files, mut folders) = (rustc_hash::FxHashSet::default(), Vec::new());
        for given in paths {
            match disk.kind(&given) {
                Kind::Folder => folders.push(given),
                // A file that was deleted is in no stack, but was in those of the folder above it.
                Kind::Missing if std::path::Path::new(&given).symlink_metadata().is_err() => {
                    folders.push(owner(disk, &given))
                }
                _ => drop(files.insert(given)),
            }
        }
        Self::Paths { files, folders }
    }

    pub fn covers(&self, file: &str) -> bool {
        match self {
            Self::Everything => true,
            Self::Paths { files, folders } => {
                files.contains(file) || folders.iter().any(|folder| path::contains(folder, file))
            }
        }
    }

    pub fn touches(&self, stack: &Loadout, disk: &Disk) -> bool {
        let errors = stack.diagnostics.errors.iter().filter_map(|error| Some(&error.place.as_ref()?.path));
        let mut parts = stack.files.iter().map(|entry| &entry.path).chain(stack.configuration()).chain(errors);
        self.covers(&stack.cwd) || parts.any(|file| self.covers(file) || self.covers(&disk.real(file)))
    }
}

/// The folder that a file was for: the one above its outermost dot-folder, or else its own.
fn owner(disk: &Disk, file: &str) -> String {
    let inside = path::ancestors(file).take_while(|part| *part != disk.repo.root);
    path::parent(inside.filter(|part| path::name(part).starts_with('.')).last().unwrap_or(file)).to_owned()
}
