//! The paths given to `check`, and the repository that they are in.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::engine::launch::{self, Launch};
use crate::platform::{self, path};
use crate::repo::Repo;
use crate::source::Disk;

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
