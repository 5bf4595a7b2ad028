//! Chooses which pi to use, without running it: the one given by `--pi`, the installed one, or the newest in our cache.

use anyhow::{Result, anyhow, bail};
use semver::Version;

mod cache;
pub mod code;
mod launcher;
mod package;

pub use package::Install;

use crate::harness::pi::version;
use crate::harness::{Need, Startup};
use crate::platform::{self, path};
use crate::repo::Repo;
use package::refuse_other_agent;

/// The value of `--pi`.
enum Choice<'a> {
    Release(Version),
    Latest,
    Folder(&'a str),
}

impl<'a> Choice<'a> {
    /// Tries a version before a folder, because a clone could contain a folder that is named like a version.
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
        (Need::Loading, _) => for_loading(given, startup.repo),
        (Need::Shared, Some(given)) => named(given, startup.repo),
        (Need::Shared, None) => Ok(Install::assumed(startup.pinned.cloned().unwrap_or(version::NEWEST))),
    }
}

/// Chooses the pi for a command that renders a prompt. A release that is not on this machine is downloaded.
pub fn with_builder(given: Option<&str>, repo: &Repo) -> Result<Install> {
    let mut install = match given.map(Choice::parse) {
        None => found(repo)?,
        Some(Choice::Folder(folder)) => with_cached_builder(in_folder(folder)?, repo),
        Some(Choice::Latest) => latest(repo)?,
        Some(Choice::Release(version)) => {
            let fetch = || cache::fetch(&version, repo);
            match launcher::installed(repo).ok().flatten().filter(|own| own.version == version) {
                Some(own) if own.builder.is_some() => own,
                Some(own) => Install { builder: Some(fetch()?), ..own },
                None => Install::read(&fetch()?)?,
            }
        }
    };
    install.cited = package_variable(repo).or(install.cited);
    Ok(install)
}

/// Chooses the pi for an audit, which needs only the version and never uses an install inside the clone.
fn for_audit(given: Option<&str>, repo: &Repo) -> Result<Install> {
    let install = for_loading(given, repo)?;
    if let Some(folder) = install.folder.as_ref().filter(|folder| repo.supplies(folder)) {
        bail!(
            "--pi {folder} is inside the clone being audited, so it cannot be trusted; give a version, such as {}",
            version::NEWEST
        );
    }
    Ok(install)
}

/// Chooses the pi for a command that needs only the loading rules. Uses the release's code if it is on this machine.
fn for_loading(given: Option<&str>, repo: &Repo) -> Result<Install> {
    let Some(given) = given else { return found(repo) };
    Ok(with_cached_builder(named(given, repo)?, repo))
}

/// Resolves `--pi` without downloading anything.
fn named(given: &str, repo: &Repo) -> Result<Install> {
    match Choice::parse(given) {
        Choice::Release(version) => Ok(Install::assumed(version)),
        Choice::Latest => latest(repo),
        Choice::Folder(folder) => in_folder(folder),
    }
}

/// The newest release. Always asks npm, because using the cache would make `latest` differ between machines.
fn latest(repo: &Repo) -> Result<Install> {
    Install::read(&cache::download("latest", repo)?)
}

fn found(repo: &Repo) -> Result<Install> {
    if let Some(install) = installed(repo)? {
        return Ok(with_cached_builder(install, repo));
    }
    let cached = cache::newest(repo).and_then(|folder| Install::read(&folder).ok());
    Ok(cached.unwrap_or_else(|| Install::assumed(version::NEWEST)))
}

fn installed(repo: &Repo) -> Result<Option<Install>> {
    if let Some(folder) = package_variable(repo) {
        refuse_other_agent(&folder)?;
        if let Ok(install) = Install::read(&folder) {
            return Ok(Some(install));
        }
    }
    launcher::installed(repo)
}

/// A single-binary pi has no prompt builder that we can run, so look for that version's builder in the cache.
fn with_cached_builder(mut install: Install, repo: &Repo) -> Install {
    install.builder = install.builder.or_else(|| cache::find(&install.version, repo));
    install
}

fn in_folder(folder: &str) -> Result<Install> {
    let remedy = format!("give pi's package folder, a full version such as {}, or `latest`", version::NEWEST);
    let real = platform::real_path(folder).map_err(|error| anyhow!("--pi {folder}: {}; {remedy}", error.kind()))?;
    refuse_other_agent(&real)?;
    Install::read(&real).or_else(|error| {
        launcher::near(&real).ok_or_else(|| anyhow!("--pi {folder} is not a pi install ({error:#}); {remedy}"))
    })
}

fn package_variable(repo: &Repo) -> Option<String> {
    let folder = path::expand(&platform::variable("PI_PACKAGE_DIR")?, repo.home.as_deref());
    let folder = path::resolve(&path::from_os(&std::path::absolute(folder).ok()?), ".");
    (!repo.supplies(&folder)).then_some(folder)
}
