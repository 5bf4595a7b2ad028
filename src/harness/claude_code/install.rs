//! Finds which release of Claude Code is installed, without running it.

use crate::platform::{self, path};
use crate::repo::Repo;
use crate::source::{self, process};

/// The Claude Code version that these loading rules were tested against.
pub const MATCHED: &str = "2.1.358";

const PACKAGE: &str = "@anthropic-ai/claude-code";

/// How many components of the program's path, from the end, are searched for its version.
const LEVELS: usize = 3;

pub struct Install {
    version: Option<String>,
}

impl Install {
    pub fn find(repo: &Repo) -> Option<Self> {
        let program = platform::real_path(&process::find("claude", repo)?).ok()?;
        // On Windows npm's launcher is a shim beside `node_modules`, not a link into the package.
        let beside = path::resolve(path::parent(&program), &format!("node_modules/{PACKAGE}"));
        let places = || path::ancestors(&program).take(LEVELS).chain([beside.as_str()]);
        // The native installer names the program after its version, and Homebrew names the folder after it.
        let named = || places().map(path::name).find(|name| semver::Version::parse(name).is_ok()).map(str::to_owned);
        Some(Self {
            version: places().filter(|folder| !repo.supplies(folder)).find_map(package_version).or_else(named),
        })
    }

    pub fn caveat(&self) -> Option<String> {
        match self.version.as_deref() {
            Some(MATCHED) => None,
            Some(other) => Some(format!(
                "Claude Code {other} is installed. It may load other files than shown here, because pi-inspect \
                 follows the rules of {MATCHED}."
            )),
            None => Some(format!(
                "The installed Claude Code's version is unknown. pi-inspect follows the rules of {MATCHED}."
            )),
        }
    }
}

fn package_version(folder: &str) -> Option<String> {
    let manifest = source::read_text(&path::join(folder, "package.json")).ok()?;
    let manifest: serde_json::Value = serde_json::from_str(&manifest).ok()?;
    manifest["name"].as_str().filter(|name| name.starts_with(PACKAGE))?;
    Some(manifest["version"].as_str()?.to_owned())
}
