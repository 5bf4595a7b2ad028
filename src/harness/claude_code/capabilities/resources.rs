//! Reports what a project's skills, commands, subagents and output styles can do.

use std::ops::Range;

use super::{attachments, permissions, shell_lines};
use crate::harness::Loader;
use crate::harness::capabilities::{Named, hooks};
use crate::harness::claude_code::header::Header;
use crate::harness::claude_code::layout::FOLDER;
use crate::model::{CapabilityKind, Document, Entry, FileKind, Location};
use crate::phrase;
use crate::platform::path;
use crate::text::is_one_of;
use crate::text::json::Json;

/// The frontmatter fields that run or permit something.
const ACTING_FIELDS: [&str; 5] = ["hooks", "allowed-tools", "mcpServers", "permissionMode", "initialPrompt"];

/// Things that many files have in common. They are collected so that each list is reported as one finding.
#[derive(Default)]
struct Grouped {
    broad_rules: Vec<Named>,
    attachments: attachments::Outside,
}

pub fn find(loader: &mut Loader) {
    let own = path::join(loader.cwd, FOLDER);
    let entries = loader.stack.files.iter().filter(|entry| path::contains(&own, &entry.path));
    let entries: Vec<Entry> = entries.filter(|entry| entry.document.is_some()).cloned().collect();
    in_files(loader, &entries);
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
}

/// Reports what these skills, commands and subagents run, attach or permit.
pub fn in_files(loader: &mut Loader, entries: &[Entry]) {
    let mut grouped = Grouped::default();
    for entry in entries {
        let Some(document) = &entry.document else { continue };
        match entry.kind {
            FileKind::Skill => skill(loader, entry, document, &mut grouped),
            FileKind::Template | FileKind::System => subagent(loader, &entry.path, document, &mut grouped),
            _ => continue,
        }
        unread_frontmatter(loader, &entry.path, document);
    }
    let what = "after you type one of these skills, its `allowed-tools` lets the model act without asking, under \
        these broad rules";
    loader.report_list(CapabilityKind::Redirects, false, grouped.broad_rules, what);
    grouped.attachments.report(loader);
}

/// Reports the subagent and the output style that the settings choose.
fn chosen_texts(loader: &mut Loader) {
    for (kind, effect) in [(FileKind::System, "replaces"), (FileKind::Append, "overrides parts of")] {
        let files: Vec<_> = loader.stack.loaded_of(kind).map(|(entry, _)| entry.path.clone()).collect();
        for file in files {
            // A file from a project's plugin loads only if the project is trusted.
            let gated = loader.stack.inputs.plugins.iter().any(|plugin| plugin.files.contains(&file));
            let what = format!("the settings choose {}, which {effect} claude-code's own prompt", loader.show(&file));
            loader.capability(CapabilityKind::ReplacesPrompt, gated, vec![Location::file(&file)], what);
        }
    }
}

fn skill(loader: &mut Loader, entry: &Entry, document: &Document, grouped: &mut Grouped) {
    let (file, header) = (&entry.path, Header::of(document));
    let name = entry.skill.as_ref().map_or(path::name(file), |skill| &skill.name);
    report_field(loader, file, document, "hooks", false, &format!("after you type /{name}"));
    let start = header.body_start;
    let place = |span: Range<usize>| Location::span(file, document, start + span.start..start + span.end);
    attachments::find(loader, file, &document.text[start..], place, &mut grouped.attachments);

    let tools = header.text("allowed-tools").unwrap_or_default();
    let rules = permissions::split_rules(&tools);
    let has_shell = rules.iter().any(|rule| rule.starts_with("Bash") || rule.starts_with("PowerShell") || *rule == "*");
    shell_lines::find(loader, file, document, name, has_shell);
    let mut place = Some(header.place("allowed-tools", file, document));
    let broad = rules.into_iter().filter(|rule| permissions::is_broad(rule));
    grouped.broad_rules.extend(broad.map(|rule| (rule.to_owned(), Vec::from_iter(place.take()))));
}

/// Reports frontmatter that we cannot parse, because Claude Code's YAML parser may still accept it.
fn unread_frontmatter(loader: &mut Loader, file: &str, document: &Document) {
    let header = Header::of(document);
    if !header.is_invalid() {
        return;
    }
    let frontmatter = &document.text[..header.body_start];
    let mut fields = Vec::new();
    for field in ACTING_FIELDS {
        let is_key =
            |at: &usize| frontmatter[at + field.len()..].trim_start_matches(['"', '\'', ' ', '\n']).starts_with(':');
        let at = frontmatter.match_indices(field).map(|(at, _)| at).find(is_key);
        fields.extend(at.map(|at| (field.to_owned(), vec![Location::span(file, document, at..at)])));
    }
    let what = "pi-inspect cannot read this frontmatter, so it cannot tell what these fields do";
    if let Some(capability) = loader.report_list(CapabilityKind::UnknownSetting, false, fields, what) {
        capability.is_uncertain = true;
    }
}

fn subagent(loader: &mut Loader, file: &str, document: &Document, grouped: &mut Grouped) {
    let (header, name) = (Header::of(document), loader.show(file));
    for key in ["hooks", "mcpServers"] {
        report_field(loader, file, document, key, true, "while this subagent runs");
    }
    if let Some(prompt) = header.text("initialPrompt") {
        let place = |_| header.place("initialPrompt", file, document);
        attachments::find(loader, file, &prompt, place, &mut grouped.attachments);
    }
    if let Some(mode) =
        header.text("permissionMode").filter(|mode| is_one_of("acceptEdits auto bypassPermissions", mode))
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
    members.retain(|(_, value)| ["\"type\":", "\"command\":", "\"url\":"].iter().any(|key| value.raw().contains(key)));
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
