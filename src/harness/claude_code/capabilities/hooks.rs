//! Hooks in a settings file or a plugin.

use itertools::Itertools;

use super::report::{self, When, command_line, place, shown};
use crate::harness::Loader;
use crate::model::CapabilityKind;
use crate::phrase;
use crate::text::json::Json;

/// `hooks` maps each event to groups, and each group has handlers. What several events do alike is reported once.
pub fn find(loader: &mut Loader, hooks: &Json, when: When) {
    let (mut actions, mut unknown) = (Vec::new(), Vec::new());
    if !hooks.is_object() && !hooks.is_null() && hooks.raw() != "[]" {
        unknown.push(("hooks".to_owned(), hooks.clone()));
    }
    for (event, groups) in hooks.members() {
        let event = phrase::clip(&event, 40);
        for handler in listed(groups).into_iter().flat_map(|group| listed(group.get("hooks").unwrap_or(group))) {
            if let Some(text) = handler.text_at("prompt") {
                let what = format!("a {event} hook puts a text of its own before a model");
                report::add_text(loader, when, place(&handler), &text, what);
            }
            match action(&handler) {
                Some((kind, effect, at)) => actions.push(((kind, effect), (event.clone(), at))),
                None if handler.get("prompt").is_some() => {}
                None => unknown.push((format!("hooks.{event}"), handler)),
            }
        }
    }
    let order: Vec<_> = actions.iter().map(|(action, _)| action.clone()).unique().collect();
    let uses = actions.into_iter().into_group_map();
    for action in order {
        let events: Vec<_> = uses[&action].iter().map(|(event, _)| event.clone()).unique().collect();
        let places = uses[&action].iter().map(|(_, at)| place(at)).collect();
        let what = format!("a hook on {} {}", phrase::some_of(&events, report::NAMED), action.1);
        report::add(loader, action.0, when, places, what);
    }
    report::add_unknown(loader, &unknown);
}

/// A misshapen entry may be ignored today, and is reported all the same.
fn listed(value: Json) -> Vec<Json> {
    value.items().unwrap_or_else(|| vec![value])
}

fn action(handler: &Json) -> Option<(CapabilityKind, String, Json)> {
    if let Some(command) = handler.text() {
        return Some((CapabilityKind::RunsCode, format!("runs `{command}`"), handler.clone()));
    }
    let url = handler.get("url").map(|url| (format!("posts what happens to {}", shown(&url)), url));
    let command = handler.get("command").map(|command| (format!("runs `{}`", command_line(handler)), command));
    let tool = handler.get("tool").map(|tool| (format!("calls the MCP tool `{}`", shown(&tool)), tool));
    let kind = if command.is_some() || tool.is_some() { CapabilityKind::RunsCode } else { CapabilityKind::Redirects };
    let (effects, places): (Vec<_>, Vec<_>) = [command, url, tool].into_iter().flatten().unzip();
    Some((kind, effects.join(", or "), places.into_iter().next()?))
}
