//! Decides whether Claude Code accepts a subagent's file. It drops a faulty one without a message.

use serde_json::Value;

use super::hooks;
use crate::harness::Loader;
use crate::harness::claude_code::header::Header;
use crate::harness::dropped::{Fault, is_documentation};
use crate::model::{Cause, Document, Location, MisreadingKind, Skip};
use crate::platform::path;
use crate::text::json::Json;

/// The subagent's name, or why it is dropped.
pub fn name(file: &str, document: &Document, loader: &mut Loader) -> Result<String, Skip> {
    let header = Header::of(document);
    let place = |key: &str| header.place(key, file, document);
    let dropped = |key: &str, reason: &str, fix: &str| Skip::new(Cause::Dropped, reason, fix).by(place(key)).lost();
    header.report_faults(file, document, "the subagent is not loaded", loader);
    let text = |key: &str| header.value(key).and_then(Value::as_str).filter(|text| !text.is_empty());
    let (Some(name), Some(_)) = (text("name"), text("description")) else {
        let key = if text("name").is_none() { "name" } else { "description" };
        return Err(incomplete(file, document, &header, key));
    };
    if name.contains(':') || name.starts_with('-') {
        return Err(dropped("name", "a subagent's name cannot contain `:` or start with `-`", "Change the name."));
    }
    let hooks = header.value("hooks");
    if hooks.is_some_and(|hooks| !hooks.is_object()) {
        return Err(dropped("hooks", "its `hooks` is not a map of events", "Remove `hooks`, or write it as a map."));
    }
    if let Some(hooks) = hooks.and_then(|hooks| Json::parse(file, &Document::of_text(&hooks.to_string())).ok()) {
        let faults = hooks::Faults::of(&hooks);
        if let Some(fault) = faults.fatal.first() {
            return Err(dropped("hooks", &format!("its `hooks` has a mistake: {}", fault.cause), &fault.fix));
        }
        let skipped = faults.skipped.into_iter().map(|fault| Fault { place: Some(place("hooks")), ..fault });
        loader.report_faults(MisreadingKind::IgnoredSetting, skipped);
    }
    report_unlimited_tools(&header, &place, loader);
    Ok(name.to_owned())
}

fn incomplete(file: &str, document: &Document, header: &Header, key: &str) -> Skip {
    let has_header = header.body_start > 0;
    let is_late = !has_header && document.text.lines().take(30).any(|line| line.starts_with("description:"));
    let (reason, fix) = if let Some(misencoding) = document.misencoding.filter(|found| found.is_wide()) {
        (format!("it is {misencoding}"), "Save it as UTF-8.".to_owned())
    } else if is_late {
        let fix = "Make `---` the very first line, and end the frontmatter with another `---`.";
        ("its frontmatter is not at the start of the file, or is not closed".to_owned(), fix.to_owned())
    } else if !has_header {
        let fix = "Start it with `---`, the lines `name: …` and `description: …`, and `---`.";
        ("a subagent needs frontmatter, and this file has none".to_owned(), fix.to_owned())
    } else if header.field(key).is_some() {
        (format!("the subagent's `{key}` is empty, or is not a string"), format!("Write `{key}: \"…\"`."))
    } else {
        (format!("a subagent needs `{key}` in its frontmatter"), format!("Add a line `{key}: …`."))
    };
    // A file in a subfolder is often a reference page for subagents, and not a subagent itself.
    let has_fields = is_late || header.field("name").or(header.field("description")).is_some();
    if is_documentation(file) && !(has_fields && has_header)
        || !has_fields && path::name(path::parent(file)) != "agents"
    {
        return Skip::new(
            Cause::NotInPrompt,
            "it is not a subagent, because it has no `name` and `description`",
            "Nothing to do.",
        );
    }
    // Invalid frontmatter already has a finding of its own.
    if header.is_invalid() || header.stray_fence.is_some() {
        return Skip::new(Cause::Dropped, "its frontmatter cannot be read", "Correct the frontmatter.");
    }
    Skip::new(Cause::Dropped, reason, fix).by(header.place(key, file, document)).lost()
}

fn report_unlimited_tools(header: &Header, place: &dyn Fn(&str) -> Location, loader: &mut Loader) {
    let (key, fix) = match header.value("tools") {
        Some(Value::Object(_)) => ("tools", "Write it as a list of names, such as `tools: Read, Grep`."),
        None if header.value("allowed-tools").is_some() => ("allowed-tools", "Rename the field to `tools`."),
        _ => return,
    };
    let message = format!("claude-code ignores this `{key}`, so the subagent can use every tool");
    loader.misreading(MisreadingKind::IgnoredSetting, vec![place(key)], message, fix);
}
