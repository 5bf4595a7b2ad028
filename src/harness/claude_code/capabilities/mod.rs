//! What a repository can make Claude Code run, install, redirect or permit.
//!
//! `claude -p` never asks about trust, but still applies many project settings. We report those as needing no trust.

mod attachments;
mod environment;
mod guards;
pub mod installable;
mod keys;
mod permissions;
mod plugins;
mod resources;
pub mod shell_lines;
mod texts;

use super::setup::User;
use super::{layout, settings};
use crate::harness::Loader;
use crate::harness::capabilities::{hooks, mcp, named, unknown_files, variables};
use crate::platform::path;
use crate::text::json::Json;

const SERVERS: &str = ".mcp.json";
const SETTINGS: [&str; 2] = ["settings.json", "settings.local.json"];

/// The entries of `.claude` that the audit reads, and those that Claude Code only writes.
const KNOWN_FILES: &str = "CLAUDE.md AGENTS.md agent-memory agent-memory-local agents commands loop.md output-styles \
    rules scheduled_tasks.json scheduled_tasks.lock settings.json settings.local.json skills workflows worktrees";

const HEADLESS_FIX: &str =
    "`claude -p` never asks about trust. Read this first, or start claude with --setting-sources user.";

/// Reads only the working directory's own files. The audit visits the folders above it separately.
pub fn find(loader: &mut Loader) {
    let first = loader.stack.capabilities.len();
    let config = settings::read_object(loader, &path::join(loader.cwd, SERVERS));
    let servers = config.map(|config| config.members_at("mcpServers")).unwrap_or_default();
    report_servers(loader, false, &servers);
    for name in SETTINGS {
        if let Some(json) = settings::read_object(loader, &layout::inside(loader.cwd, name)) {
            keys::find(loader, &json, !servers.is_empty());
        }
    }
    plugins::among_skills(loader);
    resources::find(loader);
    texts::find(loader);
    advise(loader, first);
    unknown_files::report(loader, &path::join(loader.cwd, layout::FOLDER), KNOWN_FILES);
}

/// Finds the project settings that override this user's own settings.
pub fn find_for_user(user: &User, clone: &mut Loader, machine: &mut Loader) {
    for name in SETTINGS {
        if let Some(settings) = settings::read_object(clone, &layout::inside(clone.cwd, name)) {
            guards::find(user, clone, machine, &settings);
        }
    }
    advise(clone, 0);
}

/// Adds the default fix to each capability from index `first` on that needs no trust and has no fix yet.
fn advise(loader: &mut Loader, first: usize) {
    for capability in loader.stack.capabilities[first..].iter_mut().filter(|capability| !capability.gated) {
        capability.fix.get_or_insert_with(|| HEADLESS_FIX.to_owned());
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
    hooks::report(loader, gated, hooks::events(events));
}
