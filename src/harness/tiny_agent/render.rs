//! Builds tiny-agent's request with its TypeScript port, or as an outline if no built copy is found.

use super::install::{Install, MODULES};
use crate::harness::Rendered;
use crate::harness::outline::{Sizes, fold, push_context, push_skills};
use crate::harness::script::{self, Program};
use crate::model::{FileKind, Request, SectionKind, Skill, Stack};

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
    push_skills(&mut request, stack, skill_listing);
    let none = if stack.listed_skills().next().is_none() { "(none)\n" } else { "" };
    request.push(SectionKind::SkillsFrame, &format!("{none}</available_skills>"));
    request
}
