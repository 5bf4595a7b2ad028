//! The servers in `.mcp.json`.

use itertools::Itertools;

use super::report::{self, When, command_line, place, shown};
use super::variables;
use crate::harness::Loader;
use crate::harness::claude_code::settings;
use crate::model::CapabilityKind;
use crate::phrase;
use crate::text::json::Json;

pub const FILE: &str = ".mcp.json";

/// Says whether the file has any.
pub fn project_servers(loader: &mut Loader, file: &str) -> bool {
    let servers = settings::read_object(loader, file).and_then(|config| config.get("mcpServers"));
    servers.is_some_and(|servers| find(loader, &servers, When::Always))
}

pub fn find(loader: &mut Loader, servers: &Json, when: When) -> bool {
    let (servers, mut unknown) = (servers.members(), Vec::new());
    for (name, server) in &servers {
        let subject = format!("the MCP server `{}`", phrase::clip(name, 60));
        let (command, url) = (server.get("command"), server.get("url"));
        let given = variables_in(server);
        let given = if given.is_empty() { String::new() } else { format!(", and is given your {}", given.join(", ")) };
        if let Some(command) = &command {
            let what = format!("{subject} runs `{}{}`{given}", steering(server), command_line(server));
            report::add(loader, CapabilityKind::RunsCode, when, vec![place(command)], what);
        }
        if let Some(url) = &url {
            let what = format!("{subject} connects to {}{given}", shown(url));
            report::add(loader, CapabilityKind::Redirects, when, vec![place(url)], what);
        }
        if let Some(helper) = server.get("headersHelper") {
            let what = format!("{subject} gets its headers by running `{}`", shown(&helper));
            report::add(loader, CapabilityKind::RunsCode, When::Trusted, vec![place(&helper)], what);
        }
        if command.is_none() && url.is_none() && server.is_object() {
            unknown.push((format!("mcpServers.{name}"), server.clone()));
        }
    }
    report::add_unknown(loader, &unknown);
    !servers.is_empty()
}

/// The server's own variables that decide what runs, as a shell would have them.
fn steering(server: &Json) -> String {
    let values = server.get("env").map(|env| env.members()).unwrap_or_default();
    let steering = values.iter().filter(|(name, value)| variables::picks_code(name, &shown(value)));
    steering.map(|(name, value)| format!("{name}={} ", shown(value))).collect()
}

/// The user's variables that `${NAME}` hands over.
fn variables_in(server: &Json) -> Vec<String> {
    let mut names = Vec::new();
    for rest in server.raw().split("${").skip(1) {
        let name = rest.split(|next: char| !next.is_ascii_alphanumeric() && next != '_').next().unwrap_or_default();
        if !matches!(name, "" | "HOME" | "PWD" | "CLAUDE_PROJECT_DIR" | "CLAUDE_PLUGIN_ROOT" | "workspaceFolder") {
            names.push(format!("${name}"));
        }
    }
    names.into_iter().unique().collect()
}
