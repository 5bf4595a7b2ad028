//! Runs an agent's own JavaScript builder in the sandbox, and finds the user's texts in what it makes.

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
    /// The only files that are loaded, from `root`.
    pub modules: Vec<String>,
    pub driver: &'static str,
    /// The install that the prompt cites.
    pub cited: String,
}

/// `program` is the code to run, or why there is none and how to get it. Without it, `outline` stands in.
pub fn render(program: Result<Program, String>, stacks: &[&Stack], outline: impl Fn(&Stack) -> Request) -> Rendered {
    let cause = match program {
        Ok(program) => match run(&program, stacks) {
            Ok(requests) => return Rendered { requests, builder: Builder::Real, outline_notice: None },
            Err(error) => format!("the builder in {} failed ({error:#}); try another install.", program.root),
        },
        Err(cause) => cause,
    };
    Rendered {
        requests: stacks.iter().map(|stack| outline(stack)).collect(),
        builder: Builder::Outline,
        outline_notice: Some(format!("This is only an outline, with the agent's own text folded: {cause}")),
    }
}

fn run(program: &Program, stacks: &[&Stack]) -> Result<Vec<Request>> {
    let sandbox = Sandbox::start(&program.root, &program.modules, program.driver)?;
    let mut requests = Vec::new();
    for stack in stacks {
        let mut marks = Marks::fresh();
        let plain = Marks::none().input(stack, &program.cited);
        let output = sandbox.render(&plain, &marks.input(stack, &program.cited))?;
        // A builder that reworks the texts still gives the exact prompt, though we cannot say which part is whose.
        let sections = match marks.locate(&output.marked, &output.plain) {
            Some(slots) => sections::cut(&output.plain, &slots, stack),
            None => vec![Section {
                name: Some("whole prompt".to_owned()),
                ..Section::new(SectionKind::Other, 0..output.plain.len())
            }],
        };
        let tools = serde_json::from_str(&output.tools).context("its tool definitions have another shape")?;
        requests.push_mut(Request { tools, ..Request::default() }).extend(&output.plain, sections);
    }
    Ok(requests)
}
