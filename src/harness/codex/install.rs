//! Finds the version of the `codex` on `PATH` from the files around it, without running it.

use semver::Version;

use crate::platform::{self, path};
use crate::repo::Repo;
use crate::source::{self, process};

pub struct Install {
    pub folder: String,
    /// The installed version. `None` for a standalone executable, whose version can only be found by running it.
    pub version: Option<Version>,
}

pub fn find(repo: &Repo) -> Option<Install> {
    let program = platform::real_path(&process::find("codex", repo)?).ok()?;
    let folder = path::parent(&program);
    // On Windows npm's launcher is a shim beside `node_modules`, not a link into the package.
    let beside = path::join(folder, "node_modules/@openai/codex");
    for package in [path::parent(folder), folder, &beside] {
        if let Some(version) = version_in(package).filter(|_| !repo.supplies(package)) {
            return Some(Install { folder: package.to_owned(), version: Some(version) });
        }
    }
    Some(Install { folder: folder.to_owned(), version: None })
}

fn version_in(folder: &str) -> Option<Version> {
    let manifest = |name: &str| {
        serde_json::from_str::<serde_json::Value>(&source::read_text(&path::join(folder, name)).ok()?).ok()
    };
    let of_npm = || manifest("package.json").filter(|manifest| manifest["name"] == "@openai/codex");
    let named = || manifest("codex-package.json").or_else(of_npm)?["version"].as_str()?.parse().ok();
    // Homebrew keeps each release in `codex/VERSION`.
    let by_folder = || path::name(folder).parse().ok().filter(|_| path::name(path::parent(folder)) == "codex");
    named().or_else(by_folder)
}
