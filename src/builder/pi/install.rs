//! Which pi to model: the one given, the one installed, or the newest in our cache.

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use semver::Version;
use serde_json::Value;

use super::{cache, launcher};
use crate::harness::pi::version;
use crate::platform::{self, path};
use crate::repo::Repo;
use crate::source;

pub(super) const PACKAGE: &str = "@earendil-works/pi-coding-agent";

#[derive(Clone)]
pub struct Install {
    pub version: Version,
    /// `pi`, unless a fork renames it.
    pub program: String,
    pub config_folder: String,
    pub folder: Option<String>,
    /// The folder whose `dist/core` is run. A single binary has none of its own.
    pub(super) builder: Option<String>,
    /// The folder that the prompt names as pi's own.
    pub cited: Option<String>,
}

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

impl Install {
    /// A release of which we have nothing but its number.
    pub fn assumed(version: Version) -> Self {
        Self {
            version,
            program: "pi".to_owned(),
            config_folder: ".pi".to_owned(),
            folder: None,
            builder: None,
            cited: None,
        }
    }

    /// For the commands that render a prompt. A release that is not on this machine is downloaded.
    pub fn with_builder(given: Option<&str>, repo: &Repo) -> Result<Self> {
        let mut install = match given.map(Choice::parse) {
            None => Self::found(repo),
            Some(Choice::Folder(folder)) => Self::given(folder)?.borrowing_builder(repo),
            Some(Choice::Latest) => Self::read(&cache::download("latest", repo)?)?,
            Some(Choice::Release(version)) => {
                let fetch =
                    || cache::find(&version, repo).map_or_else(|| cache::download(&version.to_string(), repo), Ok);
                match launcher::installed(repo).filter(|own| own.version == version) {
                    Some(own) if own.builder.is_some() => own,
                    Some(own) => Self { builder: Some(fetch()?), ..own },
                    None => Self::read(&fetch()?)?,
                }
            }
        };
        install.cited = package_variable(repo).or(install.cited);
        Ok(install)
    }

    /// For an audit, which needs only the version, and takes none from the clone.
    pub fn for_audit(given: Option<&str>, repo: &Repo) -> Result<Self> {
        let install = given.map_or_else(|| Ok(Self::found(repo)), Self::named)?;
        if let Some(folder) = install.folder.as_ref().filter(|folder| repo.supplies(folder)) {
            bail!(
                "--pi {folder} is inside the clone, which has no say in its audit; give a version, such as {}",
                version::NEWEST
            );
        }
        Ok(install)
    }

    /// The version alone, with no download.
    pub fn named(given: &str) -> Result<Self> {
        match Choice::parse(given) {
            Choice::Release(version) => Ok(Self::assumed(version)),
            Choice::Latest => Ok(Self::assumed(version::NEWEST)),
            Choice::Folder(folder) => Self::given(folder),
        }
    }

    pub fn found(repo: &Repo) -> Self {
        let installed =
            package_variable(repo).and_then(|folder| Self::read(&folder).ok()).or_else(|| launcher::installed(repo));
        let cached = || Self::read(&cache::newest(repo)?).ok();
        installed
            .map(|install| install.borrowing_builder(repo))
            .or_else(cached)
            .unwrap_or_else(|| Self::assumed(version::NEWEST))
    }

    fn borrowing_builder(mut self, repo: &Repo) -> Self {
        self.builder = self.builder.or_else(|| cache::find(&self.version, repo));
        self
    }

    fn given(folder: &str) -> Result<Self> {
        let remedy = format!("give pi's package folder, a whole version such as {}, or `latest`", version::NEWEST);
        let real = platform::real_path(folder).map_err(|error| anyhow!("--pi {folder}: {}; {remedy}", error.kind()))?;
        Self::read(&real).or_else(|error| {
            launcher::near(&real).ok_or_else(|| anyhow!("--pi {folder} is no pi install ({error:#}); {remedy}"))
        })
    }

    pub(super) fn read(folder: &str) -> Result<Self> {
        let text = source::read_text(&path::join(folder, "package.json")).context("its package.json cannot be read")?;
        let package: Value = serde_json::from_str(&text).context("its package.json is not JSON")?;
        let version = package["version"].as_str().and_then(|version| Version::parse(version).ok());
        let assumed = Self::assumed(version.context("its package.json has no version")?);
        let builder = has_builder(folder).then(|| folder.to_owned());
        let is_pi = package["piConfig"].is_object()
            || package["name"].as_str().is_some_and(|name| name.ends_with("/pi-coding-agent"));
        if builder.is_none() && !is_pi {
            bail!("it is another package");
        }
        let setting =
            |key: &str| package["piConfig"][key].as_str().filter(|value| !value.is_empty()).map(str::to_owned);
        Ok(Self {
            program: setting("name").unwrap_or(assumed.program),
            config_folder: setting("configDir").unwrap_or(assumed.config_folder),
            version: assumed.version,
            folder: Some(folder.to_owned()),
            cited: Some(folder.to_owned()),
            builder,
        })
    }

    /// The folder of the model lists, found as Node finds a dependency.
    pub fn catalogues(&self) -> Option<String> {
        let below = "node_modules/@earendil-works/pi-ai/dist/providers/data";
        path::ancestors(self.folder.as_ref()?)
            .map(|folder| path::join(folder, below))
            .find(|data| Path::new(data).is_dir())
    }
}

pub(super) fn has_builder(folder: &str) -> bool {
    Path::new(&path::join(folder, "dist/core/system-prompt.js")).is_file()
}

fn package_variable(repo: &Repo) -> Option<String> {
    let folder = path::expand(&platform::variable("PI_PACKAGE_DIR")?, repo.home.as_deref());
    let folder = path::resolve(&path::from_os(&std::path::absolute(folder).ok()?), ".");
    (!repo.supplies(&folder)).then_some(folder)
}
