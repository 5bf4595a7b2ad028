//! The parts of an outline: the user's text in full, and the harness's own folded into lines that carry its size.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::json;

use super::{Prompt, Recorded, SectionKind, Tool};
use crate::harness::{FileKind, Loadout};
use crate::phrase;

/// The measured sizes of one release's own text, by part. `tests/oracle/record_outline.py` writes them.
#[derive(Deserialize)]
pub struct Sizes(BTreeMap<String, Recorded>);

impl Sizes {
    pub fn get(&self, part: &str) -> Option<Recorded> {
        self.0.get(part).copied()
    }

    /// The size of a part that depends on the tools: as measured for this very set, or else summed tool by tool.
    pub fn for_tools(&self, part: &str, tools: &[String]) -> Option<Recorded> {
        let none = self.get(&format!("{part}:"))?;
        let add = |sum: Recorded, one: Recorded| {
            let grow = |sum: usize, one: usize, none: usize| (sum + one).saturating_sub(none);
            Recorded(grow(sum.0, one.0, none.0), grow(sum.1, one.1, none.1), grow(sum.2, one.2, none.2))
        };
        let summed = || tools.iter().filter_map(|tool| self.get(&format!("{part}:{tool}"))).fold(none, add);
        Some(self.get(&format!("{part}:{}", tools.join(","))).unwrap_or_else(summed))
    }

    pub fn tools(&self, loadout: &Loadout) -> Vec<Tool> {
        let folded = |name: &String| Tool {
            name: name.clone(),
            description: "[folded]".to_owned(),
            parameters: json!({}),
            recorded: self.get(&format!("definition:{name}")),
        };
        loadout.tools.iter().map(folded).collect()
    }
}

impl Prompt {
    /// A marked line in place of the harness's text, then `tail`, which the recorded size includes.
    pub(super) fn fold(&mut self, harness: &str, kind: SectionKind, size: Option<Recorded>, tail: &str) {
        if let Some(size) = size {
            let (chars, tokens) = (phrase::number(size.0), phrase::number(size.1));
            let line = format!("[folded: {harness}'s {}, {chars} characters, {tokens} tokens]\n{tail}", kind.label());
            self.push(kind, &line).recorded = Some(size);
        }
    }

    pub(super) fn push_text(&mut self, kind: SectionKind, path: Option<&String>, [before, text, after]: [&str; 3]) {
        let section = self.push(kind, &[before, text, after].concat());
        section.path = path.cloned();
        section.body = Some(section.span.start + before.len()..section.span.end - after.len());
    }

    /// Each file with a blank line after it, but for `last_break` after the last.
    pub(super) fn push_context(&mut self, loadout: &Loadout, last_break: &str) {
        for (index, (entry, document)) in loadout.loaded_of(FileKind::Context).enumerate() {
            self.separate(if index > 0 { "\n\n" } else { "" });
            let opening = format!("<project_instructions path=\"{}\">\n", entry.path);
            self.push_text(
                SectionKind::Context,
                Some(&entry.path),
                [&opening, &document.text, "\n</project_instructions>"],
            );
        }
        self.separate(last_break);
    }

    pub(super) fn push_skills(&mut self, loadout: &Loadout, entry_text: fn(&str, &str, &str) -> String) {
        for (entry, skill) in loadout.listed_skills() {
            let section = self.push(SectionKind::Skill, &entry_text(&skill.name, &skill.description, &entry.path));
            (section.path, section.name) = (Some(entry.path.clone()), Some(skill.name.clone()));
        }
    }
}

/// One skill in the list, indented and escaped as pi does it.
pub fn skill_entry(name: &str, description: &str, path: &str) -> String {
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&apos;")];
    let escape =
        |text: &str| entities.iter().fold(text.to_owned(), |text, (plain, entity)| text.replace(*plain, entity));
    let fields = [("name", name), ("description", description), ("location", path)];
    let fields = fields.map(|(tag, text)| format!("    <{tag}>{}</{tag}>\n", escape(text)));
    format!("  <skill>\n{}  </skill>\n", fields.concat())
}
