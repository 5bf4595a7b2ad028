//! Runs an agent's own JavaScript prompt builder in the sandbox, and locates the user's texts in its output.

mod marks;
mod sections;

use anyhow::{Context, Result};

pub use sections::kind_of_tag;

use super::interface::Rendered;
use crate::model::{Builder, Request, Section, SectionKind, Stack};
use crate::sandbox::Sandbox;
use marks::Marks;

pub struct Program {
    pub root: String,
    /// The only files that the sandbox may load, relative to `root`.
    pub modules: Vec<String>,
    pub driver: &'static str,
    /// The install folder that the prompt mentions.
    pub cited: String,
}

/// Renders with `program`. If that is an error (why it is missing and how to get it) or fails, uses `outline`.
pub fn render(program: Result<Program, String>, stacks: &[&Stack], outline: impl Fn(&Stack) -> Request) -> Rendered {
    let cause = match program {
        Ok(program) => match run(&program, stacks) {
            Ok(requests) => return Rendered { requests, builder: Builder::Real, outline_notice: None },
            Err(error) => format!("the prompt builder in {} failed ({error:#}). Try another install.", program.root),
        },
        Err(cause) => cause,
    };
    Rendered {
        requests: stacks.iter().map(|stack| outline(stack)).collect(),
        builder: Builder::Outline,
        outline_notice: Some(format!("This is only an outline, with placeholders for the agent's own text: {cause}")),
    }
}

fn run(program: &Program, stacks: &[&Stack]) -> Result<Vec<Request>> {
    let sandbox = Sandbox::start(&program.root, &program.modules, program.driver)?;
    let mut requests = Vec::new();
    for stack in stacks {
        let mut marks = Marks::fresh();
        let plain = Marks::none().input(stack, &program.cited);
        let output = sandbox.render(&plain, &marks.input(stack, &program.cited))?;
        // If the builder rewrites the user's texts, the prompt is still exact, but we cannot split it into sections.
        let sections = match marks.locate(&output.marked, &output.plain) {
            Some(slots) => sections::cut(&output.plain, &slots, stack),
            None => vec![Section {
                name: Some("whole prompt".to_owned()),
                ..Section::new(SectionKind::Other, 0..output.plain.len())
            }],
        };
        let tools = serde_json::from_str(&output.tools).context("its tool definitions have an unexpected format")?;
        requests.push_mut(Request { tools, ..Request::default() }).extend(&output.plain, sections);
    }
    Ok(requests)
}
