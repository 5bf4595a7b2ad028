//! Finds a built copy of tiny-agent's TypeScript port and builds the request with it, or else as an outline.

use std::path::Path;

use anyhow::{Context, Result};

use crate::harness::Rendered;
use crate::harness::outline::{Sizes, fold, push_context, push_skills};
use crate::harness::script::{self, Program};
use crate::model::{FileKind, Request, SectionKind, Skill, Stack};
use crate::platform::{self, path};
use crate::repo::Repo;
use crate::source;
use crate::source::process;

const NAME: &str = "tiny-agent";

pub fn render(install: &Install, stacks: &[&Stack]) -> Rendered {
    let program = install.folder.clone().map(|root| Program {
        cited: root.clone(),
        root,
        modules: MODULES.map(str::to_owned).to_vec(),
        driver: include_str!("driver.js"),
    });
    let missing = || "no built tiny-ts was found. Pass `--tiny-agent DIR` to see the real text.".to_owned();
    script::render(program.ok_or_else(missing), stacks, outline)
}

pub fn skill_listing(Skill { name, description, .. }: &Skill, path: &str) -> String {
    format!(
        "<skill>\n<name>{name}</name>\n<description>{description}</description>\n<location>{path}</location>\n</skill>\n"
    )
}

fn outline(stack: &Stack) -> Request {
    let sizes: Sizes = serde_json::from_str(include_str!("sizes.json")).expect("the recorded sizes are valid");
    let mut request = Request { tools: sizes.tools(stack), ..Request::default() };
    // The preamble contains the working directory. Its recorded size excludes that path and the next blank line.
    fold(&mut request, NAME, SectionKind::Preamble, sizes.get("preamble"), "");
    request.push(SectionKind::Cwd, &format!("{}\n\n", stack.cwd));
    if stack.loaded_of(FileKind::Context).next().is_some() {
        fold(&mut request, NAME, SectionKind::ContextFrame, sizes.get("context_frame"), "<project_context>\n\n");
        push_context(&mut request, stack, "\n\n");
        request.push(SectionKind::ContextFrame, "</project_context>\n\n");
    }
    request.push(SectionKind::SkillsFrame, "<available_skills>\n");
    push_skills(&mut request, stack, |entry, skill| skill_listing(skill, &entry.path));
    let none = if stack.listed_skills().next().is_none() { "(none)\n" } else { "" };
    request.push(SectionKind::SkillsFrame, &format!("{none}</available_skills>"));
    request
}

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
