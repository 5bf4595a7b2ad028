//! Runs an agent's own JavaScript prompt builder in the sandbox, and locates the user's texts in its output.

mod sections;

use std::cell::Cell;
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::interface::Rendered;
use crate::model::{Builder, FileKind, Request, Section, SectionKind, Stack};
use crate::platform::path;
use crate::sandbox::Sandbox;

pub use sections::kind_of_tag;

#[derive(PartialEq)]
pub struct Program {
    pub root: String,
    /// The only files that the sandbox may load, relative to `root`.
    pub modules: Vec<String>,
    pub driver: &'static str,
    /// The install folder that the prompt mentions.
    pub cited: String,
}

impl Program {
    fn start(&self) -> Result<Sandbox> {
        Sandbox::start(&self.root, &self.modules, self.driver)
    }
}

thread_local! {
    /// A sandbox cannot move between threads.
    static PREPARED: Cell<Option<(Result<Sandbox>, Program)>> = const { Cell::new(None) };
}

/// Starts a program early. The next `render` on this thread uses it, if that needs the same program.
pub fn prepare(program: Program) {
    PREPARED.set(Some((program.start(), program)));
}

/// Renders the prompts with `program`. Uses `outline` instead if the program fails, or if it is an `Err` that says why
/// it is missing.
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
    let prepared = PREPARED.take().filter(|(_, prepared)| prepared == program);
    let sandbox = prepared.map_or_else(|| program.start(), |(sandbox, _)| sandbox)?;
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Slot {
    Base,
    Appended(usize),
    Context(usize),
    Skill(usize),
    Docs,
    Cwd,
    /// Text that the agent did not write and that does not start a section, such as a path or a model name.
    Foreign,
}

pub struct Marks {
    /// The marker string. It is random, so that no file can contain it.
    sign: Option<String>,
    slots: Vec<Slot>,
}

impl Marks {
    pub fn none() -> Self {
        Self { sign: None, slots: Vec::new() }
    }

    pub fn fresh() -> Self {
        Self { sign: Some(format!("~{:016x}~", RandomState::new().hash_one(0))), slots: Vec::new() }
    }

    fn wrap(&mut self, slot: Slot, text: &str) -> String {
        let Some(sign) = &self.sign else { return text.to_owned() };
        self.slots.push(slot);
        format!("{sign}{};{text}{sign}", self.slots.len() - 1)
    }

    /// The JSON input for a driver script. `install` is the install folder that the prompt mentions.
    pub fn input(&mut self, stack: &Stack, install: &str) -> Value {
        let is_empty = matches!(&stack.inputs.appended[..], [only] if only.document.text.is_empty());
        let appended = stack.inputs.appended.iter().enumerate().filter(|_| !is_empty);
        let appended: Vec<_> =
            appended.map(|(index, text)| self.wrap(Slot::Appended(index), &text.document.text)).collect();
        let context = stack.loaded_of(FileKind::Context).enumerate().map(|(index, (entry, document))| {
            json!({ "path": self.wrap(Slot::Foreign, &entry.path), "content": self.wrap(Slot::Context(index), &document.text) })
        });
        let context: Vec<_> = context.collect();
        let skills = stack.listed_skills().enumerate().map(|(index, (entry, skill))| {
            let [name, description, path] =
                [&skill.name, &skill.description, &entry.path].map(|text| self.wrap(Slot::Skill(index), text));
            json!({ "name": name, "description": description, "path": path })
        });
        let skills: Vec<_> = skills.collect();
        let model = stack.inputs.model.as_ref().map(|model| {
            // The builder's wording changes when the id equals the name, so equal values must get the same markers.
            let id = self.wrap(Slot::Foreign, &model.id);
            let name = if model.name == model.id { id.clone() } else { self.wrap(Slot::Foreign, &model.name) };
            json!({ "id": id, "name": name, "provider": self.wrap(Slot::Foreign, &model.provider) })
        });
        let [readme, docs, examples] =
            ["README.md", "docs", "examples"].map(|name| self.wrap(Slot::Docs, &path::join(install, name)));
        json!({
            "cwd": self.wrap(Slot::Cwd, &stack.cwd),
            "base": stack.inputs.base.as_ref().map(|base| self.wrap(Slot::Base, &base.document.text)),
            "appended": appended.join("\n\n"),
            "context": context,
            "skills": skills,
            "tools": stack.inputs.tools,
            "model": model,
            "cited": { "readme": readme, "docs": docs, "examples": examples },
        })
    }

    /// The range of each slot in `plain`, or `None` if the markers changed the builder's output in any other way.
    pub fn locate(&self, marked: &str, plain: &str) -> Option<Vec<(Slot, Range<usize>)>> {
        let (mut slots, mut at) = (Vec::new(), 0);
        for (index, part) in marked.split(self.sign.as_deref()?).enumerate() {
            let mut text = part;
            if index % 2 == 1 {
                let (number, inner) = part.split_once(';')?;
                slots.push((*self.slots.get(number.parse::<usize>().ok()?)?, at..at + inner.len()));
                text = inner;
            }
            plain[at..].starts_with(text).then_some(())?;
            at += text.len();
        }
        (at == plain.len()).then_some(slots)
    }
}
