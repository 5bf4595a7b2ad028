//! Helpers for an outline: the user's text in full, and placeholder lines that give the size of the agent's text.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use crate::model::{Entry, FileKind, Recorded, Request, SectionKind, Skill, Stack, Text, Tool};
use crate::phrase;

/// The measured sizes of one release's own text, by part. `tests/oracle/record_outline.py` writes them.
#[derive(Deserialize)]
pub struct Sizes(BTreeMap<String, Recorded>);

impl Sizes {
    pub fn get(&self, part: &str) -> Option<Recorded> {
        self.0.get(part).copied()
    }

    /// The size of a part that depends on the tools: measured for this exact set, or else summed over the tools.
    pub fn for_tools(&self, part: &str, tools: &[String]) -> Option<Recorded> {
        let none = self.get(&format!("{part}:"))?;
        let add = |sum: Recorded, one: Recorded| {
            let grow = |sum: usize, one: usize, none: usize| (sum + one).saturating_sub(none);
            Recorded(grow(sum.0, one.0, none.0), grow(sum.1, one.1, none.1), grow(sum.2, one.2, none.2))
        };
        let summed = || tools.iter().filter_map(|tool| self.get(&format!("{part}:{tool}"))).fold(none, add);
        Some(self.get(&format!("{part}:{}", tools.join(","))).unwrap_or_else(summed))
    }

    pub fn tools(&self, stack: &Stack) -> Vec<Tool> {
        let folded = |name: &String| Tool {
            name: name.clone(),
            description: "[folded]".to_owned(),
            parameters: json!({}),
            recorded: self.get(&format!("definition:{name}")),
            ..Tool::default()
        };
        stack.inputs.tools.iter().map(folded).collect()
    }
}

/// Adds a placeholder line for the agent's text, followed by `tail`. The recorded size includes `tail`.
pub fn fold(request: &mut Request, agent: &str, kind: SectionKind, size: Option<Recorded>, tail: &str) {
    let Some(size) = size else { return };
    let (chars, tokens) = (phrase::number(size.0), phrase::number(size.1));
    let line = format!("[folded: {agent}'s {}, {chars} characters, {tokens} tokens]\n{tail}", kind.label());
    request.push(kind, &line).recorded = Some(size);
}

/// Adds a placeholder line for agent text of unknown size, which counts as zero tokens.
pub fn fold_uncounted(request: &mut Request, agent: &str, kind: SectionKind, what: &str) {
    let section = request.push(kind, &format!("[folded: {agent}'s {what}, not counted]\n"));
    section.recorded = Some(Recorded::default());
    section.name = (kind == SectionKind::Other).then(|| what.to_owned());
}

/// Adds the user's texts for one part of the request. Each gets a line break, unless it ends with one.
pub fn push_extras(request: &mut Request, stack: &Stack, part: &str) {
    for Text { path, document } in stack.inputs.extra(part) {
        let end = if document.text.ends_with('\n') { "" } else { "\n" };
        let section = request.push(SectionKind::Other, &format!("{}{end}", document.text));
        (section.path, section.name) = (path.clone(), Some(part.to_owned()));
        section.body = path.is_none().then(|| section.span.clone());
    }
}

/// Adds each context file in its tags, with a blank line between files and `last_break` after the last.
pub fn push_context(request: &mut Request, stack: &Stack, last_break: &str) {
    for (index, (entry, document)) in stack.loaded_of(FileKind::Context).enumerate() {
        request.separate(if index > 0 { "\n\n" } else { "" });
        let opening = format!("<project_instructions path=\"{}\">\n", entry.path);
        request.push_text(
            SectionKind::Context,
            Some(&entry.path),
            [&opening, &document.text, "\n</project_instructions>"],
        );
    }
    request.separate(last_break);
}

pub fn push_skills(request: &mut Request, stack: &Stack, listing: impl Fn(&Entry, &Skill) -> String) {
    for (entry, skill) in stack.listed_skills() {
        let section = request.push(SectionKind::Skill, &listing(entry, skill));
        (section.path, section.name) = (Some(entry.path.clone()), Some(skill.name.clone()));
    }
}
