//! Builds pi's request with an install's prompt builder, as an outline, or from a recorded session.

mod outline;
mod recorded;

use itertools::Itertools;

pub use outline::skill_listing;
pub use recorded::from_record;

use super::install::Install;
use super::session::Record;
use crate::harness::script::{self, Program};
use crate::harness::{Rendered, Session};
use crate::model::Stack;

pub fn prepare(install: &Install, tools: &[String]) {
    program(install, tools.iter()).into_iter().for_each(script::prepare);
}

pub fn render(install: &Install, stacks: &[&Stack]) -> Rendered {
    let tools = stacks.iter().flat_map(|stack| &stack.inputs.tools);
    script::render(program(install, tools), stacks, |stack| outline::render(&install.version, stack))
}

pub fn beside_record(install: &Install, mut record: Record, stack: &Stack) -> Session {
    // Do not report a different install path as a change, nor the model section if we name no model.
    let install = Install { cited: record.install.take().or_else(|| install.cited.clone()), ..install.clone() };
    if stack.inputs.model.is_none() {
        record.sections.retain(|(name, _)| name != "model");
    }
    let expected = render(&install, &[stack]);
    let recorded = from_record(&record, &expected.requests[0]);
    Session { recorded, path: record.path, expected, unapplied_flags: Vec::new(), caveats: Vec::new() }
}

fn program<'a>(install: &Install, tools: impl Iterator<Item = &'a String>) -> Result<Program, String> {
    let Some(root) = install.builder.clone() else {
        return Err(match &install.folder {
            Some(_) => format!(
                "this pi is a single binary, so its text cannot be read. Pass `--pi {}` or `--pi latest` to \
                 download it.",
                install.version
            ),
            None => "no pi was found. Pass `--pi latest` to see the real text.".to_owned(),
        });
    };
    let mut tools: Vec<&str> = tools.map(String::as_str).collect();
    if tools.contains(&"powershell") {
        tools.push("bash");
    }
    let tool_modules = tools.into_iter().chain(["truncate"]).unique().map(|tool| format!("tools/{tool}"));
    let modules = ["system-prompt".to_owned(), "skills".to_owned()].into_iter().chain(tool_modules);
    Ok(Program {
        cited: install.cited.clone().unwrap_or_else(|| root.clone()),
        root,
        modules: modules.map(|module| format!("dist/core/{module}.js")).collect(),
        driver: include_str!("driver.js"),
    })
}
