//! An installed pi, as its package.json describes it.

use std::path::Path;

use anyhow::{Context, Result, bail};
use semver::Version;
use serde_json::Value;

use crate::platform::path;
use crate::source;

pub const PACKAGE: &str = "@earendil-works/pi-coding-agent";

#[derive(Clone)]
pub struct Install {
    pub version: Version,
    /// The program's name: `pi`, unless a fork renames it.
    pub program: String,
    /// The name of the config folder: `.pi`, unless a fork renames it.
    pub config_folder: String,
    pub folder: Option<String>,
    /// The folder whose `dist/core` we run in the sandbox. A single-binary install has none.
    pub builder: Option<String>,
    /// The install folder that the prompt mentions.
    pub cited: Option<String>,
}

impl Install {
    /// A release for which we know only the version number.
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

    pub fn read(folder: &str) -> Result<Self> {
        let package = read_manifest(folder)?;
        let version = package["version"].as_str().and_then(|version| Version::parse(version).ok());
        let assumed = Self::assumed(version.context("its package.json has no version")?);
        let builder = has_builder(folder).then(|| folder.to_owned());
        if !is_pi(folder, &package) {
            bail!("it is the package {}", package["name"].as_str().unwrap_or("of another program"));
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

    /// The folder of the model catalogues, found in the same way as Node finds a dependency.
    pub fn catalogues(&self) -> Option<String> {
        let below = "node_modules/@earendil-works/pi-ai/dist/providers/data";
        path::ancestors(self.folder.as_ref()?)
            .map(|folder| path::join(folder, below))
            .find(|data| Path::new(data).is_dir())
    }
}

fn read_manifest(folder: &str) -> Result<Value> {
    let text = source::read_text(&path::join(folder, "package.json")).context("its package.json cannot be read")?;
    serde_json::from_str(&text).context("its package.json is not JSON")
}

/// Whether the package is pi or a fork of it. A fork keeps pi's prompt builder, and a single binary keeps `piConfig`.
fn is_pi(folder: &str, package: &Value) -> bool {
    has_builder(folder) || package["piConfig"].is_object() || package["name"] == PACKAGE
}

/// Fails for a different agent that is named like pi, such as oh-my-pi. Our rules would be wrong for it.
pub fn refuse_other_agent(folder: &str) -> Result<()> {
    let Ok(package) = read_manifest(folder) else { return Ok(()) };
    let name = package["name"].as_str().unwrap_or_default();
    if name.ends_with("/pi-coding-agent") && !is_pi(folder, &package) {
        bail!(
            "{folder} is not pi: it is {name}, a different agent that pi-inspect does not support; \
             to inspect pi, give pi's package folder or a version with --pi"
        );
    }
    Ok(())
}

pub fn has_builder(folder: &str) -> bool {
    Path::new(&path::join(folder, "dist/core/system-prompt.js")).is_file()
}
