//! Downloads pi releases with npm and caches them. No other code leaves files on the disk.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use semver::Version;
use sha2::{Digest, Sha256};

use super::code;
use super::package::{Install, PACKAGE, has_builder};
use crate::archive::npm;
use crate::phrase;
use crate::platform::{self, path};
use crate::repo::Repo;
use crate::source::{self, process};

const PARTIAL: &str = ".partial-";
const CHECKSUM: &str = "checksum";

/// The modules of `dist/core` that the sandbox can load.
const MODULES: &str = "system-prompt skills tools/read tools/bash tools/powershell tools/edit tools/write tools/grep \
                       tools/find tools/ls tools/truncate";

fn root(repo: &Repo) -> Option<String> {
    platform::cache_folder().map(|cache| path::join(&cache, "pi")).filter(|root| !repo.supplies(root))
}

pub fn find(version: &Version, repo: &Repo) -> Option<String> {
    Some(path::join(&root(repo)?, &version.to_string())).filter(|folder| is_whole(folder))
}

/// Takes the release from the cache, or else from npm.
pub fn fetch(version: &Version, repo: &Repo) -> Result<String> {
    find(version, repo).map_or_else(|| download(&version.to_string(), repo), Ok)
}

fn is_whole(folder: &str) -> bool {
    source::read_text(&path::join(folder, CHECKSUM)).is_ok_and(|stored| stored == checksum(folder))
}

fn checksum(folder: &str) -> String {
    let modules = MODULES.split(' ').map(|module| format!("dist/core/{module}.js"));
    let mut hasher = Sha256::new();
    for file in modules.chain(["package.json".to_owned()]) {
        hasher.update(source::read_text(&path::join(folder, &file)).unwrap_or_default());
    }
    phrase::hex(&hasher.finalize())
}

pub fn newest(repo: &Repo) -> Option<String> {
    let names = fs::read_dir(root(repo)?).ok()?.flatten().map(|entry| entry.file_name());
    let mut versions: Vec<_> = names.filter_map(|name| Version::parse(name.to_str()?).ok()).collect();
    versions.sort();
    versions.iter().rev().find_map(|version| find(version, repo))
}

/// Downloads into a temporary folder and then renames it, so that the cache never has a partial release.
pub fn download(release: &str, repo: &Repo) -> Result<String> {
    let remedy = "or give the folder of an installed pi with --pi DIR";
    let npm = process::command("npm", repo)
        .with_context(|| format!("fetching pi {release} needs npm, and none is on PATH; install npm, {remedy}"))?;
    let root = root(repo)
        .with_context(|| format!("there is no cache folder outside the repository; set XDG_CACHE_HOME, {remedy}"))?;
    let unwritable = || format!("cannot write to {root}; set XDG_CACHE_HOME to a writable folder");
    let _turn = take_turn(&root).with_context(unwritable)?;
    let scratch = tempfile::Builder::new().prefix(PARTIAL).tempdir_in(&root).with_context(unwritable)?;

    let tarball = npm::pack(npm, &format!("{PACKAGE}@{release}"), scratch.path())
        .with_context(|| format!("npm could not fetch pi {release}; check the version and the network, {remedy}"))?;
    let unpacked = unpack(&tarball, scratch.path())
        .with_context(|| format!("the download of pi {release} is damaged; try again"))?;
    let folder = path::join(&root, &Install::read(&unpacked)?.version.to_string());
    if !is_whole(&folder) {
        // Ignore a failure here: either there is no old copy, or the next line reports the problem.
        let _ = fs::rename(&folder, scratch.path().join("damaged"));
        fs::rename(&unpacked, &folder).with_context(|| format!("cannot write {folder}"))?;
    }
    Ok(folder)
}

/// Locks the cache, waiting for other downloads. Then removes the partial folders that killed downloads left.
fn take_turn(root: &str) -> Result<File> {
    fs::create_dir_all(root)?;
    let lock = File::create(format!("{root}.lock"))?;
    lock.lock()?;
    for entry in fs::read_dir(root)?.flatten().filter(|entry| entry.file_name().to_string_lossy().starts_with(PARTIAL))
    {
        // A leftover folder that cannot be removed does no harm.
        let _ = fs::remove_dir_all(entry.path());
    }
    Ok(lock)
}

/// Unpacks only the files that the sandbox can load, and those whose functions we compare.
fn unpack(tarball: &Path, scratch: &Path) -> Result<String> {
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(File::open(tarball)?));
    for entry in archive.entries()? {
        let mut entry = entry?;
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let Some(name) = name.strip_prefix("package/") else { continue };
        let is_core = name.starts_with("dist/core/") && name.ends_with(".js");
        let is_needed = name == "package.json" || is_core || code::is_mirrored(name);
        if is_needed && entry.header().entry_type().is_file() {
            entry.unpack_in(scratch)?;
        }
    }
    let unpacked = path::from_os(&scratch.join("package"));
    ensure!(has_builder(&unpacked), "it has no prompt builder");
    fs::write(path::join(&unpacked, CHECKSUM), checksum(&unpacked))?;
    Ok(unpacked)
}
