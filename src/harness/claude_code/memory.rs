//! Loads `MEMORY.md`, the index of the notes that Claude Code keeps for a project.

use std::sync::Arc;

use itertools::Itertools;

use super::instructions::body::Body;
use super::instructions::{self, pass};
use super::launch::Launch;
use super::layout;
use crate::harness::dialect::{is_space, trim};
use crate::harness::{Loader, excerpt};
use crate::model::{Cause, Cut, Document, Entry, Excerpt, FileKind, Scope, Skip, Text};
use crate::phrase;
use crate::platform::{Style, path};
use crate::source::{Chooser, Kind};

const NAME: &str = "MEMORY.md";
const MAX_LINES: usize = 200;
const MAX_CHARACTERS: usize = 25_000;

pub fn is_index(entry: &Entry) -> bool {
    entry.scope == Scope::Global && entry.importer.is_none() && path::name(&entry.path) == NAME
}

pub fn load(launch: &Launch, loader: &mut Loader) {
    let Some(file) = folder(launch).map(|folder| path::join(&folder, NAME)) else { return };
    if loader.probe(&file, FileKind::Context) != Kind::File {
        return;
    }
    let setting = launch.settings.get(&["autoMemoryDirectory"]);
    let chooser = setting.map_or(Chooser::User, |value| loader.disk.chooser_in(&value.place().path, Chooser::User));
    let origin = loader.disk.origin(&file, chooser);
    let entry = Entry { origin, ..loader.entry(&file, FileKind::Context, Scope::Global) };
    let entry = match switched_off(launch).map_or_else(|| pass::read(&file, loader), Err) {
        Err(skip) => entry.skipped(skip),
        Ok(document) if Body::of(&document).text.text.is_empty() => entry.skipped(Skip::empty()),
        Ok(document) => Entry { excerpt: Some(quoted(&file, &document)), ..entry.holding(Some(document)) },
    };
    loader.add(entry);
}

/// Adds the notes of the subagent that the session starts as to its prompt. `scope` is its `memory` field.
pub fn load_for_subagent(name: &str, scope: &str, launch: &Launch, loader: &mut Loader) {
    let (folder, scope) = match (scope, launch.user) {
        ("user", Some(user)) => (path::join(&user.config, "agent-memory"), Scope::Global),
        ("project", _) => (layout::inside(loader.cwd, "agent-memory"), Scope::Project),
        ("local", _) => (layout::inside(loader.cwd, "agent-memory-local"), Scope::Project),
        _ => return,
    };
    let file = path::join(&path::join(&folder, &super::plugins::dashed(name)), NAME);
    if loader.probe(&file, FileKind::Append) != Kind::File {
        return;
    }
    let entry = loader.entry(&file, FileKind::Append, scope);
    let link =
        || Skip::new(Cause::NotInPrompt, "it is a link that leaves the repository", "Replace it with a real file.");
    let off = switched_off(launch).or_else(|| entry.escape.as_ref().map(|_| link()));
    let document = match off.map_or_else(|| pass::read(&file, loader), Err) {
        Ok(document) => document,
        Err(skip) => return loader.add(entry.skipped(skip)),
    };
    let (kept, limit) = fitting(trim(&document.text));
    let start = document.text.len() - document.text.trim_start_matches(is_space).len();
    let cut = limit.map(|limit| cut(&file, &document, start + kept.len() + 1, &limit));
    let text = Document::of_text(kept);
    loader.stack.inputs.appended.push(Text { path: Some(file), document: Arc::clone(&text) });
    loader.add(Entry { excerpt: Some(Excerpt { text, cut }), ..entry.holding(Some(document)) });
}

fn folder(launch: &Launch) -> Option<String> {
    let user = launch.user?;
    let chosen = launch.settings.get(&["autoMemoryDirectory"]).and_then(|value| value.text());
    let chosen = chosen.map(|folder| path::expand(&folder, Some(&user.home)));
    if let Some(folder) = chosen.filter(|folder| Style::NATIVE.is_absolute(folder)) {
        return Some(path::resolve(&folder, "."));
    }
    let as_letter = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let name: String = launch.layout.main.encode_utf16().map(as_letter).collect();
    Some(path::resolve(&user.config, &format!("projects/{name}/memory")))
}

pub fn switched_off(launch: &Launch) -> Option<Skip> {
    let by_setting = launch.settings.get(&["autoMemoryEnabled"]).filter(|value| value.boolean() == Some(false));
    let by_setting = by_setting.map(|value| {
        Skip::new(Cause::SwitchedOff, "`autoMemoryEnabled` is false", "Remove that setting.")
            .by(value.place().unquoted())
    });
    (launch.off_by_mode())
        .or_else(|| launch.off_by_variable(instructions::SWITCH))
        .or_else(|| launch.off_by_variable("CLAUDE_CODE_DISABLE_AUTO_MEMORY"))
        .or(by_setting)
}

/// The lines that fit within the limits, each prefixed with `> `.
fn quoted(file: &str, document: &Document) -> Excerpt {
    let body = Body::of(document);
    let (kept, limit) = fitting(&body.text.text);
    let is_mid_line = !body.text.text[kept.len()..].starts_with('\n');
    let lost_from = if is_mid_line { kept.len() } else { body.line_start(document, kept.split('\n').count()) };
    let text = Document::of_text(&kept.split('\n').map(|line| format!("> {line}")).join("\n"));
    Excerpt { text, cut: limit.map(|limit| cut(file, document, lost_from, &limit)) }
}

/// Returns the start of the text that fits the limits, and the limit that was reached if the text was cut. The cut is
/// at the end of a line, unless the first line is already too long.
fn fitting(text: &str) -> (&str, Option<String>) {
    let (mut lines, mut end, mut room) = (0, 0, MAX_CHARACTERS);
    for line in text.split('\n').take(MAX_LINES) {
        let line_break = usize::from(lines > 0);
        let Some(left) = room.checked_sub(line.encode_utf16().count() + line_break) else { break };
        (lines, end, room) = (lines + 1, end + line_break + line.len(), left);
    }
    if lines == 0 {
        end = text.char_indices().nth(MAX_CHARACTERS).map_or(text.len(), |(at, _)| at);
    }
    let limit =
        if lines == MAX_LINES { phrase::count(MAX_LINES, "line") } else { phrase::count(MAX_CHARACTERS, "character") };
    (&text[..end], (end < text.len()).then_some(limit))
}

fn cut(file: &str, document: &Document, lost_from: usize, limit: &str) -> Cut {
    let reason = format!("claude-code sends only the first {limit} of its memory index");
    let fix = "Move details into other files in the same folder, and keep one short line here for each file.";
    excerpt::cut(file, document, lost_from, reason, fix.to_owned())
}
