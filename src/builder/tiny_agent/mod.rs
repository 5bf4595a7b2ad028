//! tiny-agent's builder: a built copy of its TypeScript port, or the outline.

use std::path::Path;

use anyhow::{Context, Result};

use super::outline::Sizes;
use super::{Builder, Program, Prompt, SectionKind};
use crate::harness::{FileKind, Loadout};
use crate::platform::{self, path};
use crate::repo::Repo;
use crate::source;
use crate::source::process;

const MODULES: [&str; 2] = ["dist/src/index.js", "dist/src/tools.js"];
const NAME: &str = "tiny-agent";

#[derive(Clone)]
pub struct Install {
    pub folder: Option<String>,
}

impl Install {
    /// The folder given, or that of the `tiny-ts` on `PATH`.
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

impl Builder for Install {
    fn program(&self, _: &[&str]) -> Result<Program, String> {
        let root = self.folder.clone().ok_or("no built tiny-ts was found; `--tiny-agent DIR` gives the real text.")?;
        Ok(Program {
            cited: root.clone(),
            root,
            modules: MODULES.map(str::to_owned).to_vec(),
            driver: include_str!("driver.js"),
        })
    }

    fn outline(&self, loadout: &Loadout) -> Prompt {
        let sizes: Sizes = serde_json::from_str(include_str!("sizes.json")).expect("the recorded sizes are valid");
        let mut prompt = Prompt { tools: sizes.tools(loadout), ..Prompt::default() };
        // The preamble names the working directory; its recorded size leaves out that and the blank line after it.
        prompt.fold(NAME, SectionKind::Preamble, sizes.get("preamble"), "");
        prompt.push(SectionKind::Cwd, &format!("{}\n\n", loadout.cwd));
        if loadout.loaded_of(FileKind::Context).next().is_some() {
            prompt.fold(NAME, SectionKind::ContextFrame, sizes.get("context_frame"), "<project_context>\n\n");
            prompt.push_context(loadout, "\n\n");
            prompt.push(SectionKind::ContextFrame, "</project_context>\n\n");
        }
        prompt.push(SectionKind::SkillsFrame, "<available_skills>\n");
        prompt.push_skills(loadout, |name, description, path| {
            format!("<skill>\n<name>{name}</name>\n<description>{description}</description>\n<location>{path}</location>\n</skill>\n")
        });
        let none = if loadout.listed_skills().next().is_none() { "(none)\n" } else { "" };
        prompt.push(SectionKind::SkillsFrame, &format!("{none}</available_skills>"));
        prompt
    }
}
