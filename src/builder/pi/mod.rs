//! pi's builder: the user's own install, a release from the cache, or the outline.

mod cache;
pub mod install;
mod launcher;
mod outline;

use super::{Builder, Program, Prompt};
use crate::harness::Loadout;
pub use install::Install;

impl Builder for Install {
    fn program(&self, tools: &[&str]) -> Result<Program, String> {
        let root = self.builder.clone().ok_or_else(|| match &self.folder {
            Some(_) => format!(
                "this pi is a single binary; `--pi {}` fetches its builder, and `--pi latest` the newest.",
                self.version
            ),
            None => "no pi was found; `--pi latest` gives the real text.".to_owned(),
        })?;
        let shell = tools.contains(&"powershell").then_some(&"bash");
        let tool_modules = tools.iter().chain(shell).chain(&["truncate"]).map(|tool| format!("tools/{tool}"));
        let modules = ["system-prompt".to_owned(), "skills".to_owned()].into_iter().chain(tool_modules);
        let modules = modules.map(|module| format!("dist/core/{module}.js")).collect();
        Ok(Program {
            cited: self.cited.clone().unwrap_or_else(|| root.clone()),
            root,
            modules,
            driver: include_str!("driver.js"),
        })
    }

    fn outline(&self, loadout: &Loadout) -> Prompt {
        outline::render(&self.version, loadout)
    }
}
