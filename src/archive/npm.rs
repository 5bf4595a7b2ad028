//! Downloads a package with the user's npm. No other code uses the network.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use crate::platform;
use crate::repo::Repo;
use crate::source::process;

const TIME_LIMIT: Duration = Duration::from_secs(300);

/// Writes the package's archive into the empty `folder`, and returns its path.
pub fn pack(mut npm: Command, package: &str, folder: &Path) -> Result<PathBuf> {
    // Without a prefix, npm obeys any .npmrc in or above its working directory. The user's own .npmrc could also change
    // where the archive goes, or stop it from being written.
    npm.current_dir(folder).args(["pack", "--ignore-scripts", "--loglevel=error", "--dry-run=false"]);
    npm.arg("--prefix").arg(folder).arg("--pack-destination").arg(folder);
    process::output(npm.arg(package), TIME_LIMIT, 1 << 20)?;
    let mut files = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    files.find(|file| file.extension().is_some_and(|ending| ending == "tgz")).context("npm wrote no archive")
}

/// Like [`pack`], for an untrusted `NAME[@VERSION]`. npm writes only inside `folder`.
pub fn fetch(package: &str, folder: &Path, unpacked: &Repo) -> Result<PathBuf> {
    let spec = registry_spec(package)?;
    // The current folder may be an untrusted clone too, so never run an npm that is inside it.
    let here = platform::working_directory(Path::new(".")).ok().map(|cwd| Repo::around(&cwd, platform::home()));
    let mut npm = process::command("npm", here.as_ref().filter(|repo| repo.is_repository).unwrap_or(unpacked))
        .with_context(|| format!("fetching {package} needs npm, and none is on PATH; install npm, or pass a .tgz"))?;
    npm.env("npm_config_cache", folder.join("cache")).env("npm_config_update_notifier", "false");
    npm.env("NODE_DISABLE_COMPILE_CACHE", "1");
    pack(npm, &spec, folder)
        .with_context(|| format!("npm could not fetch {package}; check the name, the version and the network"))
}

/// Accepts only a package in the registry. npm also accepts folders, URLs and git repositories, but may run their
/// scripts to pack them.
fn registry_spec(package: &str) -> Result<String> {
    let split = package.rsplit_once('@').filter(|(name, _)| !name.is_empty());
    let (name, version) = split.unwrap_or((package, "latest"));
    let is_word = |word: &str, marks: &str| {
        !word.is_empty()
            && !word.starts_with(['.', '-'])
            && !super::has_archive_ending(word)
            && word.chars().all(|letter| letter.is_ascii_alphanumeric() || marks.contains(letter))
    };
    let is_name = match name.strip_prefix('@').and_then(|scoped| scoped.split_once('/')) {
        Some((scope, name)) => is_word(scope, "-._") && is_word(name, "-._"),
        None => is_word(name, "-._"),
    };
    ensure!(
        is_name && is_word(version.trim(), "-._+^~*<>=| "),
        "`npm:{package}` does not name a package in the registry. Write npm:NAME or npm:NAME@VERSION."
    );
    Ok(format!("{name}@{}", version.trim()))
}

#[cfg(test)]
mod tests {
    use super::registry_spec;

    #[test]
    fn only_packages_of_the_registry_are_fetched() {
        for (given, spec) in [("kit", "kit@latest"), ("@a/kit", "@a/kit@latest"), ("@a/kit@^1.2", "@a/kit@^1.2")] {
            assert_eq!(registry_spec(given).unwrap(), spec);
        }
        for given in ["", ".", "-g", "a/kit", "kit@", "kit@a/b", "kit@file:x", "kit@..", "kit@ .", "kit.tgz", "@a"] {
            assert!(registry_spec(given).is_err(), "{given}");
        }
    }
}
