//! Which pi to model: the one given, the one installed, or the newest in our cache.

use anyhow::{Result, anyhow, bail};
use semver::Version;

use super::package::Install;
use super::{cache, launcher};
use crate::harness::pi::version;
use crate::harness::{Need, Startup};
use crate::platform::{self, path};
use crate::repo::Repo;

/// What `--pi` names.
enum Choice<'a> {
    Release(Version),
    Latest,
    Folder(&'a str),
}

impl<'a> Choice<'a> {
    /// A version comes before a folder, or a clone could ship a folder named like one.
    fn parse(given: &'a str) -> Self {
        match Version::parse(given.strip_prefix('v').unwrap_or(given)) {
            Ok(version) => Self::Release(version),
            Err(_) if given == "latest" => Self::Latest,
            Err(_) => Self::Folder(given),
        }
    }
}

pub fn choose(given: Option<&str>, startup: &Startup) -> Result<Install> {
    match (startup.need, given) {
        (Need::Request, _) => with_builder(given, startup.repo),
        (Need::Audit, _) => for_audit(given, startup.repo),
        (Need::Loading | Need::Shared, Some(given)) => named(given),
        (Need::Loading, None) => Ok(found(startup.repo)),
        (Need::Shared, None) => Ok(Install::assumed(startup.pinned.cloned().unwrap_or(version::NEWEST))),
    }
}

/// For the commands that render a prompt. A release that is not on this machine is downloaded.
pub fn with_builder(given: Option<&str>, repo: &Repo) -> Result<Install> {
    let mut install = match given.map(Choice::parse) {
        None => found(repo),
        Some(Choice::Folder(folder)) => with_cached_builder(in_folder(folder)?, repo),
        Some(Choice::Latest) => Install::read(&cache::download("latest", repo)?)?,
        Some(Choice::Release(version)) => {
            let fetch = || cache::fetch(&version, repo);
            match launcher::installed(repo).filter(|own| own.version == version) {
                Some(own) if own.builder.is_some() => own,
                Some(own) => Install { builder: Some(fetch()?), ..own },
                None => Install::read(&fetch()?)?,
            }
        }
    };
    install.cited = package_variable(repo).or(install.cited);
    Ok(install)
}

/// For an audit, which needs only the version, and takes none from the clone.
fn for_audit(given: Option<&str>, repo: &Repo) -> Result<Install> {
    let install = given.map_or_else(|| Ok(found(repo)), named)?;
    if let Some(folder) = install.folder.as_ref().filter(|folder| repo.supplies(folder)) {
        bail!(
            "--pi {folder} is inside the clone, which has no say in its audit; give a version, such as {}",
            version::NEWEST
        );
    }
    Ok(install)
}

/// The version alone, with no download.
fn named(given: &str) -> Result<Install> {
    match Choice::parse(given) {
        Choice::Release(version) => Ok(Install::assumed(version)),
        Choice::Latest => Ok(Install::assumed(version::NEWEST)),
        Choice::Folder(folder) => in_folder(folder),
    }
}

fn found(repo: &Repo) -> Install {
    let installed =
        package_variable(repo).and_then(|folder| Install::read(&folder).ok()).or_else(|| launcher::installed(repo));
    let cached = || Install::read(&cache::newest(repo)?).ok();
    installed
        .map(|install| with_cached_builder(install, repo))
        .or_else(cached)
        .unwrap_or_else(|| Install::assumed(version::NEWEST))
}

/// A single binary has no builder of its own, but the cache may hold that of its release.
fn with_cached_builder(mut install: Install, repo: &Repo) -> Install {
    install.builder = install.builder.or_else(|| cache::find(&install.version, repo));
    install
}

fn in_folder(folder: &str) -> Result<Install> {
    let remedy = format!("give pi's package folder, a whole version such as {}, or `latest`", version::NEWEST);
    let real = platform::real_path(folder).map_err(|error| anyhow!("--pi {folder}: {}; {remedy}", error.kind()))?;
    Install::read(&real).or_else(|error| {
        launcher::near(&real).ok_or_else(|| anyhow!("--pi {folder} is no pi install ({error:#}); {remedy}"))
    })
}

fn package_variable(repo: &Repo) -> Option<String> {
    let folder = path::expand(&platform::variable("PI_PACKAGE_DIR")?, repo.home.as_deref());
    let folder = path::resolve(&path::from_os(&std::path::absolute(folder).ok()?), ".");
    (!repo.supplies(&folder)).then_some(folder)
}
