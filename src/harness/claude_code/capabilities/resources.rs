//! Skills, commands, subagents and output styles, and the plugins among the skills.

use itertools::Itertools;
use serde_json::Value;

use super::report::{self, When, is_among};
use super::{hooks, mcp};
use crate::harness::Loader;
use crate::harness::claude_code::header::Header;
use crate::harness::claude_code::layout::{self, FOLDER};
use crate::harness::claude_code::settings;
use crate::model::{CapabilityKind, Document, Entry, FileKind, Location};
use crate::platform::path;
use crate::{limits, phrase};

pub fn find(loader: &mut Loader) {
    let own = path::join(loader.cwd, FOLDER);
    let entries = loader.stack.files.iter().filter(|entry| path::contains(&own, &entry.path));
    let entries: Vec<Entry> = entries.filter(|entry| entry.document.is_some()).cloned().collect();
    for entry in &entries {
        let Some(document) = &entry.document else { continue };
        match entry.kind {
            FileKind::Skill => skill(loader, entry, document),
            FileKind::Template | FileKind::System => subagent(loader, &entry.path, document),
            _ => {}
        }
    }
    chosen_texts(loader);
    for (folder, noun) in [("skills", "skill"), ("commands", "command"), ("agents", "subagent")] {
        let folder = path::join(&own, folder);
        let files =
            entries.iter().filter(|entry| path::contains(&folder, &entry.path) && entry.kind != FileKind::Context);
        let places: Vec<_> = files.map(|entry| Location::file(&entry.path)).collect();
        if !places.is_empty() {
            let what = format!("{} in {}", phrase::count(places.len(), noun), loader.show(&folder));
            loader.capability(CapabilityKind::Provides, false, places, what);
        }
    }
    plugins(loader);
}

/// The subagent and the output style that the settings choose.
fn chosen_texts(loader: &mut Loader) {
    for (kind, effect) in [(FileKind::System, "replaces"), (FileKind::Append, "overrides parts of")] {
        let file = loader.stack.loaded_of(kind).next().map(|(entry, _)| entry.path.clone());
        let Some(file) = file else { continue };
        let what = format!("the settings choose {}, which {effect} claude-code's own prompt", loader.show(&file));
        report::add(loader, CapabilityKind::ReplacesPrompt, When::Always, vec![Location::file(&file)], what);
    }
}

fn skill(loader: &mut Loader, entry: &Entry, document: &Document) {
    let (file, header) = (&entry.path, Header::of(document));
    let typing = format!("typing /{}", entry.skill.as_ref().map_or("", |skill| &skill.name));
    if let Some(commands) = header.value("hooks").and_then(commands_in) {
        let what = format!("{typing} sets up hooks that run {commands}");
        report::add(loader, CapabilityKind::RunsCode, When::Always, vec![header.place("hooks", file, document)], what);
    }
    let mut lines = shell_lines(&document.text, header.body_start);
    if lines.is_empty() {
        return;
    }
    let is_granted = header
        .text("allowed-tools")
        .is_some_and(|tools| tools.contains("Bash") || tools.contains("PowerShell") || tools == "*");
    let (kind, when, condition) = match (lines.iter().all(|(_, command)| only_looks(command)), is_granted) {
        (true, _) => (CapabilityKind::Provides, When::Always, ""),
        (false, true) => (CapabilityKind::RunsCode, When::Always, ", as far as its own `allowed-tools` permits"),
        (false, false) => (CapabilityKind::RunsCode, When::Perhaps, ", if your permission rules allow it"),
    };
    lines.sort_by_key(|(_, command)| only_looks(command));
    let commands = lines.iter().map(|(_, command)| format!("`{command}`")).unique().join(", ");
    let first = lines.iter().take(limits::FINDINGS_PER_FILE);
    let places = first.map(|(at, command)| Location::span(file, document, *at..at + command.len())).collect();
    report::add(loader, kind, when, places, format!("{typing} runs {commands}{condition}"));
}

/// Each `` !`command` `` and ```` ```! ```` block, with where its command starts. Code blocks hide neither.
fn shell_lines(text: &str, start: usize) -> Vec<(usize, &str)> {
    let (mut found, mut at) = (Vec::new(), start);
    while let Some(mark) = text[at..].find('!').map(|offset| at + offset) {
        let (before, after) = (&text[start..mark], &text[mark + 1..]);
        let is_inline = after.starts_with('`') && before.chars().next_back().is_none_or(char::is_whitespace);
        let (rest, closing) = if before.ends_with("```") {
            (after, "```")
        } else if is_inline {
            (&after[1..], "`")
        } else {
            ("", "")
        };
        at = mark + 1;
        if closing.is_empty() {
            continue;
        }
        let Some((command, _)) = rest.split_once(closing) else { continue };
        at = text.len() - rest.len() + command.len();
        found.extend((!command.trim().is_empty()).then(|| (at - command.trim_start().len(), command.trim())));
    }
    found
}

/// The commands with which skills usually learn the state of the checkout.
fn only_looks(command: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || " -.=_".contains(letter);
    let mut words = command.split(' ');
    let looks = match words.next() {
        Some("git") => words.next().is_some_and(|verb| {
            is_among("status diff log show rev-parse ls-files", verb) || command == "git branch --show-current"
        }),
        program => program.is_some_and(|program| is_among("pwd date ls", program)),
    };
    looks && command.chars().all(is_plain) && !command.contains("--ou") && !command.contains("--ext")
}

fn subagent(loader: &mut Loader, file: &str, document: &Document) {
    let (header, name) = (Header::of(document), loader.show(file));
    for (key, noun) in [("hooks", "hooks"), ("mcpServers", "MCP servers")] {
        if let Some(commands) = header.value(key).and_then(commands_in) {
            let what = format!("the subagent {name} has {noun} that run {commands}");
            report::add(loader, CapabilityKind::RunsCode, When::Trusted, vec![header.place(key, file, document)], what);
        }
    }
    if let Some(mode) =
        header.text("permissionMode").filter(|mode| is_among("acceptEdits auto bypassPermissions", mode))
    {
        let what = format!("the subagent {name} asks for the permission mode `{mode}`");
        let place = header.place("permissionMode", file, document);
        let capability = loader.capability(CapabilityKind::Redirects, true, vec![place], what);
        capability.what_of_several = Some(format!("these subagents ask for the permission mode `{mode}`"));
    }
}

/// Each `command` and `url` at any depth of a frontmatter field.
fn commands_in(value: &Value) -> Option<String> {
    let (mut commands, mut pending) = (Vec::new(), vec![value]);
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items.iter().rev()),
            Value::Object(members) => {
                let words = ["command", "url"].iter().filter_map(|key| members.get(*key)?.as_str());
                let arguments = members.get("args").and_then(Value::as_array).into_iter().flatten();
                let line = words.chain(arguments.filter_map(Value::as_str)).join(" ");
                commands.extend((!line.is_empty()).then(|| format!("`{line}`")));
                pending.extend(members.values().rev());
            }
            _ => {}
        }
    }
    (!commands.is_empty()).then(|| commands.iter().unique().join(", "))
}

fn plugins(loader: &mut Loader) {
    let skills = layout::inside(loader.cwd, "skills");
    for child in loader.list(&skills).iter() {
        let folder = path::join(&skills, &child.name);
        let marker = path::join(&folder, ".claude-plugin");
        if !loader.exists(&marker, FileKind::Other) {
            continue;
        }
        let manifest = path::join(&marker, "plugin.json");
        let place = Location::file(if loader.disk.exists(&manifest) { &manifest } else { &marker });
        let what = format!("{} loads as a plugin, which can bring hooks, servers and programs", loader.show(&folder));
        report::add(loader, CapabilityKind::RunsCode, When::Trusted, vec![place], what);
        for file in [manifest, path::resolve(&folder, "hooks/hooks.json"), path::join(&folder, mcp::FILE)] {
            let Some(json) = settings::read_object(loader, &file) else { continue };
            if let Some(found) = json.get("hooks").filter(|found| found.is_object()) {
                hooks::find(loader, &found, When::Trusted);
            }
            if let Some(servers) = json.get("mcpServers") {
                mcp::find(loader, &servers, When::Trusted);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn shell_lines_are_told_from_prose() {
        let text = "!`one` Done! `no` and `!`, no!`no`\n- State: !`two -x`\n```!\nthree\nfour\n```\n";
        let found = super::shell_lines(text, 0);
        assert!(found.iter().all(|(at, command)| text[*at..].starts_with(command)));
        assert_eq!(found.iter().map(|(_, command)| *command).collect::<Vec<_>>(), ["one", "two -x", "three\nfour"]);
    }
}
