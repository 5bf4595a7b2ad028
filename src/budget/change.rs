//! How two prompts differ, in text and in tokens.

use std::time::Duration;

use rustc_hash::FxHashMap;

use super::Counted;
use crate::model::SectionKind;
use crate::repo::Repo;

/// After this the diff is still right, though no longer the shortest.
const DIFF_EFFORT: Duration = Duration::from_secs(1);

/// A section or a tool that is not the same on both sides.
pub struct Change {
    /// `None` for a tool definition.
    pub kind: Option<SectionKind>,
    pub label: String,
    pub path: Option<String>,
    pub before: usize,
    pub after: usize,
}

pub struct Comparison {
    /// What each side is.
    pub names: [String; 2],
    /// Tokens of the prompt and the tool definitions.
    pub totals: [usize; 2],
    pub changes: Vec<Change>,
    /// A unified diff of the prompts, then of the tool definitions; empty when nothing differs.
    pub text: String,
}

pub fn unified(before: &str, after: &str, [old, new]: [&str; 2]) -> String {
    let diff = similar::TextDiff::configure().timeout(DIFF_EFFORT).diff_lines(before, after);
    diff.unified_diff().context_radius(2).missing_newline_hint(false).header(old, new).to_string()
}

pub fn compare(sides: [&Counted; 2], names: [String; 2], repo: &Repo) -> Comparison {
    let (mut rows, mut positions) = (Vec::<(Change, [String; 2])>::new(), FxHashMap::default());
    let mut definitions = [String::new(), String::new()];
    for (side, counted) in sides.into_iter().enumerate() {
        let mut add = |kind, label: String, path: Option<String>, text: &str, tokens: usize| {
            let position = *positions.entry((kind, label.clone())).or_insert(rows.len());
            if position == rows.len() {
                rows.push((Change { kind, label, path, before: 0, after: 0 }, Default::default()));
            }
            let (change, texts) = &mut rows[position];
            *[&mut change.before, &mut change.after][side] += tokens;
            texts[side].push_str(text.trim_end());
        };
        for (section, size) in counted.request.sections.iter().zip(&counted.sections) {
            let source = section.name.clone().or_else(|| section.path.as_ref().map(|file| repo.show(file)));
            let label =
                [Some(section.kind.label().to_owned()), source].into_iter().flatten().collect::<Vec<_>>().join(" ");
            add(
                Some(section.kind),
                label,
                section.path.clone(),
                &counted.request.text[section.span.clone()],
                size.tokens,
            );
        }
        for (tool, size) in counted.request.tools.iter().zip(&counted.tools) {
            let mut definition = serde_json::json!(tool);
            definition["parameters"].sort_all_objects();
            let text = format!("{definition:#}\n");
            add(None, format!("tool {}", tool.name), None, &text, size.tokens);
            definitions[side].push_str(&text);
        }
    }
    let [old, new] = &names;
    let text = unified(&sides[0].request.text, &sides[1].request.text, [old, new])
        + &unified(&definitions[0], &definitions[1], [&format!("tools of {old}"), &format!("tools of {new}")]);
    let differs = |(change, [before, after]): (Change, [String; 2])| {
        (before != after || change.before != change.after).then_some(change)
    };
    let changes = rows.into_iter().filter_map(differs).collect();
    Comparison { totals: sides.map(|side| side.every_request().tokens), changes, text, names }
}
