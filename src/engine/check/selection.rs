//! Resolves the paths given to `check`, and selects the stacks that include them.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rustc_hash::FxHashSet;

use crate::engine::launch::{self, Launch};
use crate::engine::survey::Walk;
use crate::model::Stack;
use crate::platform::{self, path};
use crate::repo::Repo;
use crate::source::{Disk, Kind, Node};

pub enum Selection {
    Everything,
    Paths {
        /// The selected files and folders. A folder includes everything in it.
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
            covered.insert(if is_deleted { owner(disk, &given).to_owned() } else { given });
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
                    covered.insert(owner(now, &file).to_owned());
                }
            }
        }
    }

    /// Selects every stack, and keeps the sample folders that were named.
    pub fn widened(&self, root: &str) -> Self {
        let Self::Paths { named_folders, .. } = self else { return Self::Everything };
        Self::Paths { covered: FxHashSet::from_iter([root.to_owned()]), named_folders: named_folders.clone() }
    }

    pub fn covers(&self, file: &str) -> bool {
        match self {
            Self::Everything => true,
            Self::Paths { covered, .. } => path::ancestors(file).any(|above| covered.contains(above)),
        }
    }

    /// Whether `file`, or something inside it, is selected.
    pub fn overlaps(&self, file: &str) -> bool {
        self.covers(file)
            || matches!(self, Self::Paths { covered, .. } if covered.iter().any(|given| path::contains(file, given)))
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

/// The folder whose stacks include a file: the parent of its outermost dot-folder, or else the folder
/// that holds it.
pub fn owner<'a>(disk: &Disk, file: &'a str) -> &'a str {
    let inside = path::ancestors(file).take_while(|part| *part != disk.repo.root);
    path::parent(inside.filter(|part| path::name(part).starts_with('.')).last().unwrap_or(file))
}

/// The repository that the paths are in, and the paths in absolute form below its root.
pub fn repository(paths: &[PathBuf]) -> Result<(Repo, Vec<String>)> {
    let here = platform::working_directory(".".as_ref())?;
    let absolute = |given: &PathBuf| -> Result<(String, String)> {
        let file = path::resolve(&here, &path::from_os(given));
        let is_folder = |folder: &&str| {
            Path::new(folder).is_dir()
                && (*folder != file || !Path::new(folder).is_symlink() || !path::contains(&here, folder))
        };
        let folder = path::ancestors(&file).find(is_folder).unwrap_or(&here);
        let real = platform::working_directory(folder.as_ref())?;
        Ok((path::resolve(&real, &format!("./{}", path::relative(folder, &file))), real))
    };
    let (paths, folders): (Vec<_>, Vec<_>) = paths.iter().map(absolute).collect::<Result<_>>()?;
    let (around_here, _) = launch::locate(here.as_ref())?;
    let first = folders.first().map(|folder| launch::locate(folder.as_ref())).transpose()?.map(|(repo, _)| repo);
    // Without a `.git`, the current folder is the root for the files below it.
    let is_below_here = |repo: &Repo| {
        !repo.is_repository
            && around_here.is_project
            && paths.iter().all(|file| around_here.contains(file) && !Path::new(file).is_dir())
    };
    let repo = first.filter(|repo| !is_below_here(repo)).unwrap_or(around_here.clone());
    let repo = if paths.iter().all(|file| repo.contains(file)) { repo } else { around_here };
    if let Some(outside) = paths.iter().find(|file| !repo.contains(file)) {
        bail!("{outside} is outside the repository {}; check one repository at a time", repo.root);
    }
    Ok((Repo { home: None, ..repo }, paths))
}

/// Fails on a mistyped path, which would otherwise pass. A hook may still name a deleted instruction file.
pub fn require_known(paths: &[String], launches: &[Launch], disk: &Disk) -> Result<()> {
    let repo = &disk.repo;
    let is_unknown = |file: &&String| {
        let is_deleted_instruction = path::ancestors(file)
            .take_while(|part| **part != repo.root)
            .any(|part| launches.iter().any(|launch| launch.harness.shapes_prompt(path::name(part))));
        Path::new(file).symlink_metadata().is_err() && !disk.exists(file) && !is_deleted_instruction
    };
    if let Some(missing) = paths.iter().find(is_unknown) {
        bail!("{missing} does not exist. Pass files or folders in the repository, or no path to check all of it.");
    }
    Ok(())
}
