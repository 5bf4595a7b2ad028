//! Reports settings that stop Codex from starting, and settings that it silently ignores.

use super::config::Config;
use super::layer::{Layer, Setting, Value};
use super::setup::Setup;
use crate::harness::Loader;
use crate::model::{MisreadingKind, Scope};

#[derive(Clone, Copy)]
enum Type {
    Text,
    Texts,
    Count,
    Positive,
    Boolean,
    List,
    Table,
    OneOf(&'static [&'static str]),
}

/// The types of the keys that affect the prompt. Codex also checks other keys, but we do not.
const TYPES: [(&str, Type); 21] = [
    ("developer_instructions", Type::Text),
    ("features", Type::Table),
    ("features.omit_skill_descriptions", Type::Boolean),
    ("instructions", Type::Text),
    ("mcp_servers", Type::Table),
    ("model", Type::Text),
    ("model_context_window", Type::Count),
    ("model_instructions_file", Type::Text),
    ("plugins", Type::Table),
    ("project_doc_fallback_filenames", Type::Texts),
    ("project_doc_max_bytes", Type::Count),
    ("project_root_markers", Type::Texts),
    ("projects", Type::Table),
    ("sandbox_mode", Type::OneOf(&["read-only", "workspace-write", "danger-full-access"])),
    ("skills", Type::Table),
    ("skills.bundled", Type::Table),
    ("skills.bundled.enabled", Type::Boolean),
    ("skills.config", Type::List),
    ("skills.include_instructions", Type::Boolean),
    ("skills.max_context_tokens", Type::Positive),
    ("web_search", Type::Text),
];

/// Keys that work only at the top level. People often add them at the end of the file, inside a `[table]`.
const TOP_KEYS: [&str; 5] = [
    "developer_instructions",
    "model_instructions_file",
    "project_doc_fallback_filenames",
    "project_doc_max_bytes",
    "project_root_markers",
];

pub fn check(setup: &Setup, loader: &mut Loader, config: &Config) {
    // Only the value with the highest priority is checked.
    for (key, expected) in TYPES {
        if let Some(setting) = config.get(key) {
            require(loader, key, setting, expected);
        }
    }
    for rule in config.get("skills.config").map(Setting::items).unwrap_or_default() {
        if rule.get("enabled").and_then(Setting::boolean).is_none() {
            loader.refuse(rule.place(), "an entry of `skills.config` has no `enabled`", "Set it to true or false.");
        }
    }
    for (_, project) in config.get("projects").map(Setting::members).unwrap_or_default() {
        if let Some(level) = project.get("trust_level") {
            require(loader, "trust_level", level, Type::OneOf(&["trusted", "untrusted"]));
        }
    }
    if let Some(policy) = config.get("approval_policy").filter(|policy| policy.text() == Some("untrusted")) {
        loader.refuse(policy.place(), "`approval_policy` can no longer be \"untrusted\"", "Remove the setting.");
    }
    for layer in &config.layers {
        misplaced_keys(loader, layer);
        match layer.scope {
            Scope::Project => ignored_in_project(loader, layer),
            Scope::Global | Scope::Flag => old_profiles(setup, loader, layer),
        }
    }
}

fn require(loader: &mut Loader, key: &str, setting: Setting, expected: Type) {
    let (holds, wanted) = match expected {
        Type::Text => (setting.text().is_some(), "a string in quotes".to_owned()),
        Type::Texts => {
            let is_list = matches!(setting.node.value, Value::List(_));
            (is_list && setting.texts().len() == setting.items().len(), "a list of strings, such as [\"a\"]".to_owned())
        }
        Type::Count => (setting.count().is_some(), "a whole number without quotes".to_owned()),
        Type::Positive => (setting.count().is_some_and(|count| count > 0), "a whole number above 0".to_owned()),
        Type::Boolean => (setting.boolean().is_some(), "true or false, without quotes".to_owned()),
        Type::List => (matches!(setting.node.value, Value::List(_)), format!("a list of tables: [[{key}]]")),
        Type::Table => (matches!(setting.node.value, Value::Table(_)), format!("a table: [{key}]")),
        Type::OneOf(words) => {
            (setting.text().is_some_and(|text| words.contains(&text)), format!("one of {}", words.join(", ")))
        }
    };
    if !holds {
        loader.refuse(setting.place(), format!("`{key}` has an invalid value"), &format!("Make it {wanted}."));
    }
}

fn old_profiles(setup: &Setup, loader: &mut Loader, layer: &Layer) {
    let fix = "Move the profile's settings to NAME.config.toml beside your config.toml, and pass -p NAME.";
    if let Some(setting) = layer.get("profile") {
        loader.refuse(setting.place(), "the key `profile` is no longer supported", fix);
    }
    if let Some(table) = setup.flags.profile.as_ref().and_then(|name| layer.get("profiles")?.get(name)) {
        loader.refuse(table.place(), "-p no longer supports a `[profiles.NAME]` table", fix);
    }
}

fn ignored_in_project(loader: &mut Loader, layer: &Layer) {
    for key in ["skills.config", "project_root_markers"] {
        if let Some(setting) = layer.get(key) {
            let message = format!("codex ignores `{key}` in a project's config, even a trusted one");
            let fix = "Move it to ~/.codex/config.toml.";
            loader.misreading(MisreadingKind::BrokenSettings, setting.places(), message, fix);
        }
    }
}

fn misplaced_keys(loader: &mut Loader, layer: &Layer) {
    // These keys are valid inside a profile or an agent role.
    let outer = layer.top().members().into_iter().filter(|(name, _)| !["profiles", "agents"].contains(name));
    let mut tables: Vec<_> = outer.filter(|_| layer.file.is_some()).map(|(_, table)| table).collect();
    while let Some(table) = tables.pop() {
        for (key, setting) in table.members() {
            if TOP_KEYS.contains(&key) {
                let message =
                    format!("`{key}` is below a `[table]` line, so it is part of that table and has no effect");
                let fix = "Move it to the top of the file.";
                loader.misreading(MisreadingKind::BrokenSettings, setting.places(), message, fix);
            }
            tables.push(setting);
        }
    }
}
