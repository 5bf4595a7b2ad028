//! Finds a built copy of tiny-agent's TypeScript port.

use std::path::Path;

use anyhow::{Context, Result};

use crate::platform::{self, path};
use crate::repo::Repo;
use crate::source;
use crate::source::process;

pub const MODULES: [&str; 2] = ["dist/src/index.js", "dist/src/tools.js"];

#[derive(Clone)]
pub struct Install {
    pub folder: Option<String>,
}

impl Install {
    /// Uses the folder given by `--tiny-agent`, or else the install of the `tiny-ts` on `PATH`.
    pub fn find(given: Option<&str>, repo: &Repo) -> Result<Self> {
        let real = |file: &str| platform::real_path(file).ok();
        let is_built = |folder: &String| MODULES.iter().all(|module| Path::new(&path::join(folder, module)).is_file());
        let Some(given) = given else {
            let launcher = process::find("tiny-ts", repo).and_then(|launcher| real(&launcher));
            let holders = launcher.iter().flat_map(|launcher| path::ancestors(launcher).take(4).map(str::to_owned));
            // On Windows the launcher is a shim beside `node_modules`, not a link into the package.
            let beside = launcher
                .iter()
                .filter_map(|launcher| real(&path::join(path::parent(launcher), "node_modules/tiny-agent-ts")));
            return Ok(Self {
                folder: holders.chain(beside).find(|folder| is_built(folder) && !repo.supplies(folder)),
            });
        };
        let folder =
            real(given).into_iter().flat_map(|folder| [path::join(&folder, "typescript"), folder]).find(is_built);
        let missing = || {
            format!(
                "--tiny-agent {given} has no {}; give the folder of its TypeScript port, after `npm run build`",
                MODULES[0]
            )
        };
        Ok(Self { folder: Some(folder.with_context(missing)?) })
    }

    pub fn version(&self) -> Option<String> {
        let manifest = source::read_text(&path::join(self.folder.as_ref()?, "package.json")).ok()?;
        Some(serde_json::from_str::<serde_json::Value>(&manifest).ok()?["version"].as_str()?.to_owned())
    }
}
