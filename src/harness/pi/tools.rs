//! Which tools are active, and in what order.

use super::settings::{self, Scopes};
use super::setup::Pi;
use super::version::Feature;
use crate::harness::Loader;
use crate::text::json::Json;

pub const BUILT_IN: [&str; 8] = ["read", "bash", "powershell", "edit", "write", "grep", "find", "ls"];
/// Used when the install's own list cannot be read.
const DEFAULT: [&str; 4] = ["read", "bash", "edit", "write"];

/// Tools of built-in extensions, which are disabled unless a setting or flag enables them.
pub const ON_REQUEST: [&str; 2] = ["codemode", "tool_search"];

/// Records the active built-in tools, and returns the active tools that come from built-in extensions.
pub fn select(pi: &Pi, loader: &mut Loader, scopes: &Scopes) -> Vec<&'static str> {
    let flags = &pi.flags;
    let defaults = if flags.no_tools || flags.no_builtin_tools { Vec::new() } else { defaults(pi, loader, scopes) };
    let known = || BUILT_IN.into_iter().chain(ON_REQUEST);
    let wanted = match flags.tools.as_deref().map(split) {
        None => defaults,
        Some(entries) if pi.has(Feature::ToolFlagModifiers) && entries.iter().any(|entry| is_modifier(entry)) => {
            if entries.iter().any(|entry| !is_modifier(entry) || entry.contains('*')) {
                let cause = "--tools mixes +name or -name with plain names or with `*`";
                loader.refuse(None, cause, "Give either plain names, or only +name and -name.");
            }
            modify(defaults, &entries)
        }
        Some(entries) => {
            let by_wildcard = known().filter(|name| entries.iter().any(|entry| matches(pi, entry, name)));
            entries.iter().cloned().chain(by_wildcard.map(str::to_owned)).collect()
        }
    };
    let excluded = flags.exclude_tools.as_deref().map(split).unwrap_or_default();
    let mut active = Vec::new();
    for name in wanted.iter().filter_map(|entry| known().find(|name| name == entry)) {
        if !active.contains(&name) && !excluded.iter().any(|entry| matches(pi, entry, name)) {
            active.push(name);
        }
    }
    let (built_in, requested): (Vec<_>, Vec<_>) = active.into_iter().partition(|name| BUILT_IN.contains(name));
    loader.stack.inputs.tools = built_in.into_iter().map(str::to_owned).collect();
    requested
}

/// The tools that are active if no flag or setting says otherwise.
pub fn standard(pi: &Pi) -> Vec<String> {
    pi.default_tools.clone().unwrap_or_else(|| DEFAULT.map(str::to_owned).to_vec())
}

fn defaults(pi: &Pi, loader: &mut Loader, scopes: &Scopes) -> Vec<String> {
    let Some(value) = scopes.get("defaultTools") else { return standard(pi) };
    let texts = |value: &Json| value.items().unwrap_or_default().iter().filter_map(Json::text).collect::<Vec<_>>();
    if !pi.has(Feature::DefaultToolModifiers) {
        if matches!(value.raw(), "null" | "false" | "0" | "\"\"") {
            return standard(pi);
        }
        if value.items().is_none() && value.text().is_none() {
            settings::refuse_type(loader, "defaultTools", &value);
        }
        return texts(&value);
    }
    let only_modifies =
        value.items().is_some_and(|items| items.iter().all(|item| item.text().is_some_and(|text| is_modifier(&text))));
    let global = scopes.iter().filter_map(|settings| settings.get("defaultTools")).nth(1).filter(|_| only_modifies);
    let entries: Vec<String> = global.iter().chain([&value]).flat_map(texts).collect();
    let plain: Vec<String> = entries.iter().filter(|entry| !is_modifier(entry)).cloned().collect();
    modify(if plain.is_empty() && !entries.is_empty() { standard(pi) } else { plain }, &entries)
}

fn split(list: &str) -> Vec<String> {
    list.split(',').map(crate::harness::dialect::trim).filter(|entry| !entry.is_empty()).map(str::to_owned).collect()
}

fn is_modifier(entry: &str) -> bool {
    entry.starts_with(['+', '-'])
}

/// Applies `+name` and `-name`. Unknown names are dropped: they do not affect our output, and could be very many.
fn modify(mut tools: Vec<String>, entries: &[String]) -> Vec<String> {
    let is_known = |name: &str| BUILT_IN.contains(&name) || ON_REQUEST.contains(&name);
    tools.retain(|name| is_known(name));
    for (sign, name) in entries.iter().filter_map(|entry| entry.split_at_checked(1)).filter(|(_, name)| is_known(name))
    {
        match (sign, tools.iter().position(|tool| tool == name)) {
            ("+", None) => tools.push(name.to_owned()),
            ("-", Some(position)) => drop(tools.remove(position)),
            _ => {}
        }
    }
    tools
}

fn matches_wildcard(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return false };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(start).and_then(|name| name.strip_suffix(end));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}

/// Whether the flags leave a tool of an extension or an MCP server active.
pub fn allows(pi: &Pi, name: &str) -> bool {
    let entries = |list: &Option<String>| list.as_deref().map(split).unwrap_or_default();
    let (chosen, excluded) = (entries(&pi.flags.tools), entries(&pi.flags.exclude_tools));
    let is_chosen = match chosen.first() {
        Some(first) if !is_modifier(first) => chosen.iter().any(|entry| matches(pi, entry, name)),
        _ if pi.flags.no_tools => chosen.contains(&format!("+{name}")),
        _ => !chosen.contains(&format!("-{name}")),
    };
    is_chosen && !excluded.iter().any(|entry| matches(pi, entry, name))
}

fn matches(pi: &Pi, entry: &str, name: &str) -> bool {
    entry == name || (pi.has(Feature::ToolWildcards) && matches_wildcard(entry, name))
}
