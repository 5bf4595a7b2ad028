//! How two prompts differ, in text and in tokens.

use std::time::Duration;

use indexmap::IndexMap;

use super::Counted;
use crate::model::{Origin, SectionKind, Tool};
use crate::repo::Repo;

/// When this time runs out, the diff is still correct but may not be the shortest.
const DIFF_EFFORT: Duration = Duration::from_secs(1);

/// A section or a tool that is not the same on both sides.
#[derive(Default)]
pub struct Change {
    /// `None` for a tool definition.
    pub kind: Option<SectionKind>,
    pub label: String,
    pub path: Option<String>,
    pub before: usize,
    pub after: usize,
    /// The text before and after. For a file, it does not include the agent's wrapper.
    pub texts: [String; 2],
    /// The more private of the two sides' origins.
    pub origin: Origin,
}

pub struct FolderChange {
    pub folder: String,
    /// Tokens of its request, before and after.
    pub totals: [usize; 2],
}

pub struct Comparison {
    /// The names of the two sides.
    pub names: [String; 2],
    /// Tokens of the prompt and the tool definitions.
    pub totals: [usize; 2],
    pub changes: Vec<Change>,
    /// A unified diff of the prompts, then of the tool definitions; empty when nothing differs.
    pub text: String,
    /// With `--all`, the folders that differ. A change that affects several folders is listed once.
    pub folders: Option<Vec<FolderChange>>,
    /// Whether only the tokens are shown, and not the changed lines.
    pub is_stat: bool,
}

pub fn unified(before: &str, after: &str, [old, new]: [&str; 2]) -> String {
    let diff = similar::TextDiff::configure().timeout(DIFF_EFFORT).diff_lines(before, after);
    diff.unified_diff().context_radius(2).missing_newline_hint(false).header(old, new).to_string()
}

/// Compares two requests. `prompts` are their texts, without the parts that may not be shown.
pub fn compare(sides: [&Counted; 2], prompts: &[String; 2], names: [String; 2], repo: &Repo) -> Comparison {
    let [old, new] = &names;
    let tools = sides.map(|side| side.request.tools.iter().map(definition).collect::<String>());
    let text = unified(&prompts[0], &prompts[1], [old, new])
        + &unified(&tools[0], &tools[1], [&format!("tools of {old}"), &format!("tools of {new}")]);
    let totals = sides.map(|side| side.every_request().tokens);
    Comparison { totals, changes: changes(sides, repo), text, names, folders: None, is_stat: false }
}

pub fn changes(sides: [&Counted; 2], repo: &Repo) -> Vec<Change> {
    let mut changes = IndexMap::new();
    for (side, counted) in sides.into_iter().enumerate() {
        let mut add = |kind, label: String, path: Option<String>, text: &str, tokens: usize| {
            let key = (kind, label.clone(), path.clone());
            let change = changes.entry(key).or_insert(Change { kind, label, path, ..Change::default() });
            *[&mut change.before, &mut change.after][side] += tokens;
            change.texts[side] += text.trim_end();
            change.texts[side].push('\n');
        };
        let request = &counted.request;
        for (section, size) in request.sections.iter().zip(&counted.sections) {
            let source = section.name.clone().or_else(|| section.path.as_ref().map(|file| repo.show(file)));
            let label =
                source.map_or(section.kind.label().to_owned(), |source| format!("{} {source}", section.kind.label()));
            let text = &request.text[section.body.as_ref().unwrap_or(&section.span).clone()];
            add(Some(section.kind), label, section.path.clone(), text, size.tokens);
        }
        for (tool, size) in request.tools.iter().zip(&counted.tools) {
            add(None, format!("tool {}", tool.name), None, &definition(tool), size.tokens);
        }
    }
    changes.into_values().filter(|change| change.texts[0] != change.texts[1] || change.before != change.after).collect()
}

fn definition(tool: &Tool) -> String {
    let mut definition = serde_json::json!(tool);
    definition["parameters"].sort_all_objects();
    format!("{definition:#}\n")
}
