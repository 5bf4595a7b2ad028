//! Finds the keys of a config file that Codex ignores.

use crate::harness::Loader;
use crate::harness::codex::layer::{Layer, Setting};
use crate::harness::codex::schema::{self, USER_ONLY};
use crate::harness::dropped::shape::{self, Fields};
use crate::harness::dropped::{Fault, meant, quoted};
use crate::model::{MisreadingKind, Scope};
use crate::phrase;
use crate::text::is_one_of;

/// The most keys that are checked for misspellings. The check is slow, and no real table is this large.
const MOST_KEYS: usize = 500;

/// Codex's feature names, including old names that still work.
const FEATURES: &str = include_str!("features.txt");

/// Keys that work only at the top level. People often add them at the end of the file, inside a `[table]`.
const TOP_KEYS: &str = "approval_policy developer_instructions model_instructions_file model_reasoning_effort \
    project_doc_fallback_filenames project_doc_max_bytes project_root_markers sandbox_mode";

/// Keys that a project's config may have, but that Codex reads only from the user's.
const NOT_FROM_PROJECT: &str = "skills.config project_root_markers features.respect_system_proxy \
    features.system_proxy_fallback features.credential_masking";

/// Other agents' keys for an MCP server, each with the key that Codex uses instead.
const FOREIGN_SERVER_KEYS: [(&str, &str); 4] = [
    ("disabled", "enabled = false"),
    ("headers", "http_headers"),
    ("environment", "env"),
    ("timeout", "tool_timeout_sec"),
];

pub fn report(loader: &mut Loader, layer: &Layer) {
    if layer.file.is_none() {
        return;
    }
    let mut faults = below_a_heading(layer);
    for (name, server) in layer.members_at("mcp_servers") {
        faults.extend(in_table(server, schema::SERVER, &FOREIGN_SERVER_KEYS));
        if name.contains(' ') {
            let cause = format!("codex skips the MCP server {}: its name has a space", quoted(name));
            faults.push(Fault::new(&server, cause, "Use `-` or `_` instead of the space."));
        }
    }
    for (table, fields) in
        [("sandbox_workspace_write", schema::SANDBOX), ("shell_environment_policy", schema::ENVIRONMENT)]
    {
        faults.extend(layer.get(table).map(|table| in_table(table, fields, &[])).unwrap_or_default());
    }
    loader.report_faults(MisreadingKind::IgnoredSetting, faults);
    report_unknown(loader, layer);
    if layer.scope == Scope::Project {
        let keys = USER_ONLY.split(' ').chain(NOT_FROM_PROJECT.split(' '));
        let found: Vec<_> = keys.filter_map(|key| Some((key.to_owned(), layer.get(key)?))).collect();
        report_keys(loader, &found, " in a project's config, even a trusted one", "Move it to ~/.codex/config.toml.");
    }
}

fn report_unknown(loader: &mut Loader, layer: &Layer) {
    let (top, mut unknown) = (shape::names(schema::CONFIG), Vec::new());
    for (prefix, table, known) in
        [("", Some(layer.top()), top.as_str()), ("features.", layer.get("features"), FEATURES)]
    {
        for (key, setting) in table.map(Setting::members).unwrap_or_default().into_iter().take(MOST_KEYS) {
            if is_one_of(known, key) || key == "$schema" {
                continue;
            }
            let found = (format!("{prefix}{key}"), setting);
            match meant(key, known) {
                Some(right) => report_keys(loader, &[found], "", &format!("Rename it to `{right}`.")),
                None => unknown.push(found),
            }
        }
    }
    let fix = "Look up the current name in Codex's reference of config keys, or remove it.";
    report_keys(loader, &unknown, ": it has no such setting", fix);
}

fn report_keys(loader: &mut Loader, found: &[(String, Setting)], remark: &str, fix: &str) {
    let names: Vec<_> = found.iter().map(|(key, _)| quoted(key)).collect();
    let cause = format!("codex ignores {}{remark}", phrase::some_of(&names, 4));
    let faults = found.iter().map(|(_, setting)| Fault::new(setting, &cause, fix));
    loader.report_faults(MisreadingKind::IgnoredSetting, faults);
}

/// Reports only keys that are clearly mistakes, because `fields` does not have every key of the table.
fn in_table(table: Setting, fields: Fields, foreign: &[(&str, &str)]) -> Vec<Fault> {
    let (known, mut faults) = (shape::names(fields), Vec::new());
    for (key, setting) in table.members() {
        if is_one_of(&known, key) || is_one_of(TOP_KEYS, key) || (key == "disabled" && setting.boolean() == Some(false))
        {
            continue;
        }
        let own = foreign.iter().find(|(theirs, _)| *theirs == key).map(|(_, ours)| *ours);
        if let Some(right) = own.or_else(|| meant(key, &known)) {
            faults.push(Fault::new(
                &setting,
                format!("codex ignores {} here", quoted(key)),
                format!("Write `{right}`."),
            ));
        } else if shape::field(schema::CONFIG, key).is_some() && setting.text().is_some() {
            faults.push(belongs_at_top(key, setting));
        }
    }
    faults
}

fn below_a_heading(layer: &Layer) -> Vec<Fault> {
    // These keys are valid inside a profile or an agent role.
    let outer = layer.top().members().into_iter().filter(|(name, _)| !is_one_of("profiles agents", name));
    let known = outer.filter(|(name, _)| shape::field(schema::CONFIG, name).is_some());
    let (mut tables, mut faults) = (known.map(|(_, table)| table).collect::<Vec<_>>(), Vec::new());
    while let Some(table) = tables.pop() {
        for (key, setting) in table.members() {
            if is_one_of(TOP_KEYS, key) {
                faults.push(belongs_at_top(key, setting));
            }
            tables.push(setting);
        }
    }
    faults
}

fn belongs_at_top(key: &str, setting: Setting) -> Fault {
    let cause = format!("`{key}` is below a `[table]` line, so it is part of that table and has no effect");
    Fault::new(&setting, cause, "Move it to the top of the file.")
}
