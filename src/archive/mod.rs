//! Unpacks an archive or an npm package into a temporary folder, for an audit. Nothing in it is run.

pub mod npm;
mod unpack;

use std::path::Path;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::platform::{self, Interrupt, path};
use crate::repo::Repo;

const ENDINGS: [&str; 3] = [".tgz", ".tar.gz", ".tar"];

/// The folder is removed when this is dropped.
pub struct Unpacked {
    /// The archive or the package, as the user wrote it.
    pub name: String,
    pub repo: Repo,
    _folder: TempDir,
    /// This field is dropped last, so Ctrl-C ends the program only after the folder is gone.
    _interrupt: Interrupt,
}

/// Whether the user means an archive or an npm package, and not a folder.
pub fn is_named_by(given: &Path) -> bool {
    let name = given.to_string_lossy();
    name.starts_with("npm:") || has_archive_ending(&name) && !given.is_dir()
}

pub fn open(given: &Path) -> Result<Unpacked> {
    let name = given.to_string_lossy().into_owned();
    let package = name.strip_prefix("npm:");
    let interrupt = Interrupt::catch()?;
    let folder = tempfile::Builder::new().prefix("pi-inspect-").tempdir().with_context(|| {
        format!("cannot make a temporary folder in {}; set TMPDIR to a writable folder", std::env::temp_dir().display())
    })?;
    let root = path::join(&platform::working_directory(folder.path())?, "package");
    // A git repository above the temporary folder has nothing to do with the package.
    let repo = Repo { root, home: platform::home(), is_project: true, is_repository: false, git_dir: None };
    let file = match package {
        Some(package) => npm::fetch(package, folder.path(), &repo)?,
        None => given.to_owned(),
    };
    unpack::unpack(&file, Path::new(&repo.root), package.is_some()).with_context(|| format!("cannot audit {name}"))?;
    Ok(Unpacked { name, repo, _folder: folder, _interrupt: interrupt })
}

fn has_archive_ending(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ENDINGS.iter().any(|ending| name.ends_with(ending))
}
