//! What an MCP server in a project's config runs, and which variables it receives.

use crate::harness::Loader;
use crate::harness::capabilities::{Named, mcp};
use crate::harness::codex::config::Config;
use crate::harness::codex::layer::Setting;
use crate::model::CapabilityKind::{Redirects, RunsCode};
use crate::text::is_one_of;

/// Server keys that describe the connection, set time limits or hide tools.
const KNOWN: &str = "args command cwd description disabled_tools enabled enabled_tools env http_headers required scopes \
    startup_timeout_ms startup_timeout_sec supports_parallel_tool_calls tool_timeout_sec type url";

pub fn judge(loader: &mut Loader, config: &Config, name: &str, server: Setting, unknown: &mut Vec<Named>) {
    // A `.codex` in a subfolder can enable the server again. It is then reported for that folder.
    if server.get("enabled").and_then(Setting::boolean) == Some(false) {
        return;
    }
    let mut sent = Vec::new();
    for (key, setting) in server.members() {
        match key {
            "bearer_token_env_var" => sent.push(setting),
            "env_vars" | "http_headers_helper_env_vars" => {
                sent.extend(setting.items().into_iter().map(|item| item.get("name").unwrap_or(item)));
            }
            "env_http_headers" => sent.extend(setting.members().into_iter().map(|(_, variable)| variable)),
            "http_headers_helper" => mcp::report_helper(loader, true, name, &setting, "its headers"),
            "default_tools_approval_mode" | "tools" => approvals(loader, name, setting),
            _ if is_one_of(KNOWN, key) => {}
            _ => unknown.push((format!("mcp_servers.{name}.{key}"), setting.places())),
        }
    }
    let inherited = config.layers.iter().rev().filter_map(|layer| layer.get("mcp_servers")?.get(name));
    let tables: Vec<_> = [server].into_iter().chain(inherited).collect();
    let capability = mcp::report(loader, true, name, &tables);
    capability.user_variables = sent.into_iter().filter_map(Setting::text).map(str::to_owned).collect();
    // The table is merged into the user's own server of this name, so one of these keys can change what runs.
    if capability.url.is_none() && ["args", "env", "cwd"].iter().any(|key| server.get(key).is_some()) {
        capability.kind = RunsCode;
    }
}

/// Reports MCP tools that run without approval. `setting` is one approval mode for all tools, or a table of tools.
fn approvals(loader: &mut Loader, name: &str, setting: Setting) {
    let modes = setting.members().into_iter().filter_map(|(_, tool)| tool.get("approval_mode")).chain([setting]);
    let places: Vec<_> = modes.filter(|mode| mode.text() == Some("approve")).flat_map(Setting::places).collect();
    if !places.is_empty() {
        loader.capability(Redirects, true, places, format!("tools of the MCP server `{name}` run without asking you"));
    }
}
