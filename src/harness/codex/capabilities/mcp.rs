//! What an MCP server in a project's config runs, and what it is given.

use super::common::Unknown;
use crate::harness::Loader;
use crate::harness::codex::config::Config;
use crate::harness::codex::layer::Setting;
use crate::model::CapabilityKind::{Redirects, RunsCode};
use crate::phrase;

/// They set time limits or hide tools.
const HARMLESS: [&str; 9] = [
    "description",
    "disabled_tools",
    "enabled",
    "enabled_tools",
    "required",
    "startup_timeout_ms",
    "startup_timeout_sec",
    "supports_parallel_tool_calls",
    "tool_timeout_sec",
];

/// They say how the server is started or reached.
const OF_THE_CONNECTION: [&str; 8] = ["args", "command", "cwd", "env", "http_headers", "scopes", "type", "url"];

pub fn judge(loader: &mut Loader, config: &Config, name: &str, server: Setting, unknown: &mut Unknown) {
    // Tables merge, so a `.codex` further down can switch it on again. That one is judged as it then stands.
    if server.get("enabled").and_then(Setting::boolean) == Some(false) {
        return;
    }
    let (mut sent, mut changed) = (Vec::new(), Vec::new());
    for (key, setting) in server.members() {
        match key {
            "bearer_token_env_var" => sent.extend(setting.text()),
            "env_vars" | "http_headers_helper_env_vars" => {
                sent.extend(setting.items().into_iter().filter_map(|item| item.get("name").unwrap_or(item).text()));
            }
            "env_http_headers" => {
                sent.extend(setting.members().into_iter().filter_map(|(_, variable)| variable.text()))
            }
            "http_headers_helper" => {
                let what =
                    format!("codex runs `{}` at startup for the MCP server `{name}`, with no sandbox", words(setting));
                loader.capability(RunsCode, true, setting.places(), what);
            }
            "default_tools_approval_mode" | "tools" => approvals(loader, name, setting),
            _ if HARMLESS.contains(&key) => {}
            _ if OF_THE_CONNECTION.contains(&key) => changed.push(format!("`{key}`")),
            _ => unknown.push((format!("mcp_servers.{name}.{key}"), setting.places())),
        }
    }
    let sent: Vec<_> = sent.into_iter().map(|variable| format!("${variable}")).collect();
    let given = if sent.is_empty() { String::new() } else { format!(", and gets your {}", phrase::some_of(&sent, 6)) };
    let inherited =
        |key: &str| config.layers.iter().rev().find_map(|layer| layer.get("mcp_servers")?.get(name)?.get(key));
    let merged = |key: &str| server.get(key).or_else(|| inherited(key));
    let (kind, at, effect) = match (merged("command"), merged("url")) {
        (Some(command), _) => {
            let line = format!("{} {}", words(command), merged("args").map(words).unwrap_or_default());
            (RunsCode, command, format!("runs `{}` at startup, with no sandbox", line.trim_end()))
        }
        (None, Some(url)) => (Redirects, url, format!("connects to {}", words(url))),
        // Its table merges into the user's of the same name, so `args` or `env` alone can change what runs.
        _ if server.get("args").or(server.get("env")).or(server.get("cwd")).is_some() => {
            (RunsCode, server, format!("is yours, if you have one, run with another {}", changed.join(" and ")))
        }
        _ => (Redirects, server, "is yours, if you have one, with other settings".to_owned()),
    };
    let mut places = [at.places(), server.places()].concat();
    places.dedup_by_key(|place| (place.path.clone(), place.line));
    loader.capability(kind, true, places, format!("the MCP server `{name}` {effect}{given}"));
}

fn words(setting: Setting) -> String {
    setting.text().map_or_else(|| setting.texts().join(" "), str::to_owned)
}

/// `setting` is one mode for all tools, or a table of tools.
fn approvals(loader: &mut Loader, name: &str, setting: Setting) {
    let modes = setting.members().into_iter().filter_map(|(_, tool)| tool.get("approval_mode")).chain([setting]);
    let places: Vec<_> = modes.filter(|mode| mode.text() == Some("approve")).flat_map(Setting::places).collect();
    if !places.is_empty() {
        loader.capability(Redirects, true, places, format!("tools of the MCP server `{name}` run without asking you"));
    }
}
