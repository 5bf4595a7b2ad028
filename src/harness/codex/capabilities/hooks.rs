//! Hooks, from `hooks.json` or from the config: events, each with groups, each with handlers.

use super::common::{self, Unknown};
use crate::harness::Loader;
use crate::harness::codex::layer::{Setting, Value};
use crate::model::{CapabilityKind, Location, MisreadingKind};
use crate::text::json::Json;

pub fn in_config(loader: &mut Loader, hooks: Setting, unknown: &mut Unknown) {
    // Only the user's own `state` approves a hook.
    for (event, groups) in hooks.members().into_iter().filter(|(event, _)| *event != "state") {
        let handlers = groups.items().into_iter().filter_map(|group| group.get("hooks")).flat_map(Setting::items);
        let handlers: Vec<_> = handlers.collect();
        if handlers.is_empty() && !matches!(groups.node.value, Value::List(_)) {
            unknown.push((format!("hooks.{event}"), groups.places()));
        }
        for handler in handlers {
            let commands = handler.members().into_iter().filter(|(key, _)| is_command(key));
            let commands = commands.filter_map(|(_, command)| Some((command.text()?.to_owned(), command.place()?)));
            report(loader, event, commands.collect(), handler.places());
        }
    }
}

pub fn in_file(loader: &mut Loader, file: &str) {
    let Some(document) = common::read_side_file(loader, file) else { return };
    let json = match Json::parse(file, &document) {
        Ok(json) => json,
        Err(error) => {
            let message = format!("codex runs none of these hooks: {}", error.cause);
            let places = vec![error.place.unquoted()];
            return loader.misreading(MisreadingKind::BrokenSettings, places, message, "Mend that line.");
        }
    };
    let is_unknown = |key: &str| !["hooks", "description", "$schema"].contains(&key);
    let others = json.members().into_iter().filter(|(key, _)| is_unknown(key));
    common::unknown(loader, others.map(|(key, value)| (key, vec![value.place().unquoted()])).collect());
    let items = |list: Option<Json>| list.and_then(|list| list.items()).unwrap_or_default();
    for (event, groups) in json.get("hooks").map(|hooks| hooks.members()).unwrap_or_default() {
        for handler in items(Some(groups)).into_iter().flat_map(|group| items(group.get("hooks"))) {
            let commands = handler.members().into_iter().filter(|(key, _)| is_command(key));
            let commands = commands.filter_map(|(_, command)| Some((command.text()?, command.place().unquoted())));
            report(loader, &event, commands.collect(), vec![handler.place().unquoted()]);
        }
    }
}

/// `command`, or its variant for one system.
fn is_command(key: &str) -> bool {
    key.starts_with("command")
}

fn report(loader: &mut Loader, event: &str, commands: Vec<(String, Location)>, handler: Vec<Location>) {
    let mut effects: Vec<_> =
        commands.into_iter().map(|(line, place)| (format!("runs `{line}`"), vec![place])).collect();
    if effects.is_empty() {
        effects.push(("acts through a tool or a model".to_owned(), handler));
    }
    for (effect, places) in effects {
        let what = format!("the {event} hook {effect}, if you also approve it");
        let capability = loader.capability(CapabilityKind::RunsCode, true, places, what);
        capability.is_certain = false;
        capability.fix = Some(
            "Read what it runs before you approve it: the approval covers the command, and not the script that it names."
                .to_owned(),
        );
    }
}
