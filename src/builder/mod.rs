//! Makes the prompt, its sections and the tool definitions: with the harness's own builder, or as an outline.

mod marks;
mod outline;
pub mod pi;
mod prompt;
mod recorded;
mod sections;
pub mod tiny_agent;

use anyhow::{Context, Result};

pub use outline::skill_entry;
pub use prompt::{Prompt, Recorded, Section, SectionKind, Tool};
pub use recorded::from_record;

use crate::harness::Loadout;
use crate::sandbox::Sandbox;
use marks::Marks;

/// How one harness's prompt is made.
pub trait Builder: Sync {
    /// The code to run for these tools, or why there is none and how to get it.
    fn program(&self, tools: &[&str]) -> Result<Program, String>;

    fn outline(&self, loadout: &Loadout) -> Prompt;
}

pub struct Program {
    root: String,
    /// The only files that are loaded, from `root`.
    modules: Vec<String>,
    driver: &'static str,
    /// The install that the prompt cites.
    cited: String,
}

pub struct Rendered {
    /// One for each loadout.
    pub prompts: Vec<Prompt>,
    /// Why these are only outlines, if they are.
    pub outline_notice: Option<String>,
}

pub fn render(builder: &dyn Builder, loadouts: &[&Loadout]) -> Rendered {
    let mut tools: Vec<&str> = loadouts.iter().flat_map(|loadout| &loadout.tools).map(String::as_str).collect();
    tools.sort_unstable();
    tools.dedup();
    let failed =
        |program: &Program, error| format!("the builder in {} failed ({error:#}); try another install.", program.root);
    match builder.program(&tools).and_then(|program| run(&program, loadouts).map_err(|error| failed(&program, error))) {
        Ok(prompts) => Rendered { prompts, outline_notice: None },
        Err(cause) => Rendered {
            prompts: loadouts.iter().map(|loadout| builder.outline(loadout)).collect(),
            outline_notice: Some(format!("This is only an outline, with the agent's own text folded: {cause}")),
        },
    }
}

fn run(program: &Program, loadouts: &[&Loadout]) -> Result<Vec<Prompt>> {
    let sandbox = Sandbox::start(&program.root, &program.modules, program.driver)?;
    let render = |loadout: &&Loadout| {
        let mut marks = Marks::fresh();
        let output =
            sandbox.render(&Marks::none().input(loadout, &program.cited), &marks.input(loadout, &program.cited))?;
        // A builder that reworks the texts still gives the exact prompt, though we cannot say which part is whose.
        let sections = match marks.locate(&output.marked, &output.plain) {
            Some(slots) => sections::cut(&output.plain, &slots, loadout),
            None => vec![Section {
                name: Some("whole prompt".to_owned()),
                ..Section::new(SectionKind::Other, 0..output.plain.len())
            }],
        };
        let tools = serde_json::from_str(&output.tools).context("its tool definitions have another shape")?;
        Ok(Prompt { text: output.plain, sections, tools })
    };
    loadouts.iter().map(render).collect()
}
