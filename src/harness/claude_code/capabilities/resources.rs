//! Skills, commands, subagents and output styles, and the plugins among the skills.

use crate::harness::Loader;
use crate::harness::capabilities::{hooks, is_among};
use crate::harness::claude_code::header::Header;
use crate::harness::claude_code::layout::{self, FOLDER};
use crate::harness::claude_code::settings;
use crate::invocation::Trigger;
use crate::model::{CapabilityKind, Document, Entry, FileKind, Location};
use crate::platform::path;
use crate::text::json::Json;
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
        loader.capability(CapabilityKind::ReplacesPrompt, false, vec![Location::file(&file)], what);
    }
}

fn skill(loader: &mut Loader, entry: &Entry, document: &Document) {
    let (file, header) = (&entry.path, Header::of(document));
    let name = entry.skill.as_ref().map_or("", |skill| &skill.name);
    report_field(loader, file, document, "hooks", false, &format!("after you type /{name}"));
    let mut lines = shell_lines(&document.text, header.body_start);
    if lines.is_empty() {
        return;
    }
    let is_granted = header
        .text("allowed-tools")
        .is_some_and(|tools| tools.contains("Bash") || tools.contains("PowerShell") || tools == "*");
    lines.sort_by_key(|(_, command)| is_read_only(command));
    let runs_code = !is_read_only(lines[0].1);
    let kind = if runs_code { CapabilityKind::RunsCode } else { CapabilityKind::Provides };
    let first = lines.iter().take(limits::FINDINGS_PER_FILE);
    let places = first.map(|(at, command)| Location::span(file, document, *at..at + command.len())).collect();
    let capability = loader.capability(kind, false, places, "").started_by(Trigger::Skill, name);
    capability.commands = lines.iter().map(|(_, command)| vec![command.to_string()]).collect();
    if runs_code {
        let permit = if is_granted { "its own `allowed-tools` allows" } else { "your permission rules allow" };
        (capability.condition, capability.is_uncertain) = (format!("if {permit} it"), !is_granted);
    }
}

/// Each `` !`command` `` and ```` ```! ```` block, with the offset of its command. Both also run inside code blocks.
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

/// Whether this is one of the usual commands that only print the state of the checkout.
fn is_read_only(command: &str) -> bool {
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
    for key in ["hooks", "mcpServers"] {
        report_field(loader, file, document, key, true, "while this subagent runs");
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

/// Reports the frontmatter's `hooks` or `mcpServers`. They have the same form as in the JSON settings.
fn report_field(loader: &mut Loader, file: &str, document: &Document, key: &str, gated: bool, condition: &str) {
    let header = Header::of(document);
    let as_json = |value: &serde_json::Value| Json::parse(file, &Document::of_text(&value.to_string())).ok();
    let Some(json) = header.value(key).and_then(as_json) else { return };
    let mut members: Vec<_> = json.items().unwrap_or_else(|| vec![json]).iter().flat_map(Json::members).collect();
    // Other tools use these fields in forms that Claude Code does not run.
    members.retain(|(_, value)| value.raw().contains("\"command\":") || value.raw().contains("\"url\":"));
    let first = loader.stack.capabilities.len();
    if key == "hooks" {
        hooks::report(loader, gated, members);
    } else {
        super::report_servers(loader, gated, &members);
    }
    for capability in &mut loader.stack.capabilities[first..] {
        capability.places = vec![header.place(key, file, document)];
        capability.condition = format!("{} {condition}", capability.condition).trim_start().to_owned();
    }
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
        let what = format!("{} loads as a plugin, which can add hooks, servers and programs", loader.show(&folder));
        loader.capability(CapabilityKind::RunsCode, true, vec![place], what);
        for file in [manifest, path::resolve(&folder, "hooks/hooks.json"), path::join(&folder, super::SERVERS)] {
            let Some(json) = settings::read_object(loader, &file) else { continue };
            if let Some(found) = json.get("hooks").filter(|found| found.is_object()) {
                super::report_hooks(loader, true, &found);
            }
            if let Some(servers) = json.get("mcpServers") {
                super::report_servers(loader, true, &servers.members());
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
