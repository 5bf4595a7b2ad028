//! Loads `MEMORY.md`, the index of the notes that Claude Code keeps for a project.

use itertools::Itertools;

use super::instructions::body::Body;
use super::instructions::{self, pass};
use super::launch::Launch;
use crate::harness::{Loader, excerpt};
use crate::model::{Cause, Document, Entry, Excerpt, FileKind, Scope, Skip};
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

fn switched_off(launch: &Launch) -> Option<Skip> {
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
    let (mut lines, mut room) = (Vec::new(), MAX_CHARACTERS);
    for line in body.text.text.split('\n').take(MAX_LINES) {
        let Some(left) = room.checked_sub(line.encode_utf16().count() + usize::from(!lines.is_empty())) else { break };
        lines.push(line);
        room = left;
    }
    let is_whole = body.text.text.split('\n').nth(lines.len()).is_none();
    let mut lost_from = body.line_start(document, lines.len());
    let limit = if lines.len() == MAX_LINES {
        phrase::count(MAX_LINES, "line")
    } else {
        phrase::count(MAX_CHARACTERS, "character")
    };
    if lines.is_empty() {
        let text = &body.text.text;
        lines.push(&text[..text.char_indices().nth(MAX_CHARACTERS).map_or(text.len(), |(at, _)| at)]);
        lost_from = lines[0].len();
    }
    let reason = format!("claude-code sends only the first {limit} of its memory index");
    let fix =
        "Move details into other files in the same folder, and keep one short line here for each file.".to_owned();
    let text = Document::of_text(&lines.iter().map(|line| format!("> {line}")).join("\n"));
    Excerpt { text, cut: (!is_whole).then(|| excerpt::cut(file, document, lost_from, reason, fix)) }
}
