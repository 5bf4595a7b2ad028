//! What a repository can make Claude Code run, install, redirect or permit.
//!
//! `claude -p` never asks about trust and still obeys much of a project. Those parts count as needing no trust.

mod keys;
mod permissions;
mod resources;

use super::{layout, settings};
use crate::harness::Loader;
use crate::harness::capabilities::{hooks, mcp, named, variables};
use crate::platform::path;
use crate::text::json::Json;

const SERVERS: &str = ".mcp.json";

const HEADLESS_FIX: &str =
    "`claude -p` never asks about trust. Read this first, or start claude with --setting-sources user.";

/// Reads only the working directory's own files. The audit visits the folders above it separately.
pub fn find(loader: &mut Loader) {
    let first = loader.stack.capabilities.len();
    let config = settings::read_object(loader, &path::join(loader.cwd, SERVERS));
    let servers = config.and_then(|config| config.get("mcpServers")).map(|all| all.members()).unwrap_or_default();
    report_servers(loader, false, &servers);
    for name in ["settings.json", "settings.local.json"] {
        if let Some(json) = settings::read_object(loader, &layout::inside(loader.cwd, name)) {
            keys::find(loader, &json, !servers.is_empty());
        }
    }
    resources::find(loader);
    for capability in loader.stack.capabilities[first..].iter_mut().filter(|capability| !capability.gated) {
        capability.fix = Some(HEADLESS_FIX.to_owned());
    }
}

fn report_servers(loader: &mut Loader, gated: bool, servers: &[(String, Json)]) {
    let mut unknown = Vec::new();
    for (name, server) in servers.iter().filter(|(_, server)| server.is_object()) {
        if server.get("command").is_none() && server.get("url").is_none() {
            unknown.push(named(format!("mcpServers.{name}"), server));
        } else {
            let capability = mcp::report(loader, gated, name, std::slice::from_ref(server));
            capability.user_variables = variables::names_in(server.raw(), "${");
        }
        if let Some(helper) = server.get("headersHelper") {
            mcp::report_helper(loader, true, name, &helper, "its headers");
        }
    }
    loader.report_unknown(gated, unknown);
}

fn report_hooks(loader: &mut Loader, gated: bool, events: &Json) {
    if !events.is_object() && !events.is_null() && events.raw() != "[]" {
        loader.report_unknown(gated, vec![named("hooks", events)]);
    }
    hooks::report(loader, gated, events.members());
}
