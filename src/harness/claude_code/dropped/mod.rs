//! Reports the project's files and settings that are meant for Claude Code, but that Claude Code ignores.

mod paths;
mod skills;

use super::instructions::SHARED;
use super::layout::{self, Layout};
use super::settings::{self, Settings};
use super::setup::ClaudeCode;
use crate::harness::Loader;
use crate::harness::dropped::Fault;
use crate::harness::dropped::servers::{self, Dialect};
use crate::harness::dropped::shape::Shape::{self, *};
use crate::harness::dropped::shape::{TEXT_MAP, TEXTS};
use crate::model::{Cause, FileKind, MisreadingKind, Scope, Skip};
use crate::platform::path;
use crate::text::json::Json;

const SERVERS: &str = ".mcp.json";

const LOCAL_SERVER: Shape =
    Table(&[("command", Required(&Text)), ("args", TEXTS), ("env", TEXT_MAP), ("timeout", Number)]);
const REMOTE_SERVER: Shape = Table(&[("url", Required(&Text)), ("headers", TEXT_MAP), ("timeout", Number)]);
const SERVER_TYPE: Shape = Table(&[("type", OneOf("stdio http sse streamable-http ws sdk"))]);

pub fn find(claude: &ClaudeCode, loader: &mut Loader) {
    // `load` has already recorded the settings files and their faults.
    let mut scratch = Loader::new(loader.disk, loader.cwd, None);
    let settings = Settings::read(&claude.flags, claude.user(loader), &Layout::around(loader), &mut scratch);
    skills::report(&settings, loader);
    paths::report(loader);
    report_servers(loader);
    report_misplaced_files(&settings, loader);
    report_imports_from_above(loader);
}

fn report_servers(loader: &mut Loader) {
    for folder in loader.folders_in_repository() {
        let file = path::join(folder, SERVERS);
        let Some(config) = settings::read_object(loader, &file) else { continue };
        // In a plugin, the servers do not have to be under `mcpServers`.
        let is_plugin = |name: &&str| loader.disk.exists(&path::join(folder, name));
        if config.get("mcpServers").is_none() && [".claude-plugin", ".codex-plugin"].iter().any(is_plugin) {
            continue;
        }
        let disable = "Remove the server, or list its name under `disabledMcpjsonServers` in the settings.";
        let fault = &mut |_: &str, server: &Json| server_fault(server);
        servers::report(loader, &config, Dialect { agent: "claude-code", disable, fault });
    }
}

fn server_fault(server: &Json) -> Option<Fault> {
    SERVER_TYPE.first_fault(server).or_else(|| match server.text_at("type").as_deref() {
        None if server.get("url").is_some() && server.get("command").is_none() => {
            Some(Fault::new(server, "it has a `url` but no `type`", "Add \"type\": \"http\"."))
        }
        None | Some("stdio") => LOCAL_SERVER.first_fault(server),
        Some("sdk") => None,
        Some(_) => REMOTE_SERVER.first_fault(server),
    })
}

fn report_misplaced_files(settings: &Settings, loader: &mut Loader) {
    let cwd = loader.cwd;
    let misplaced = |reason: &str, fix: &str| Skip::new(Cause::Misplaced, reason, fix).lost();
    if !loader.disk.exists(&path::join(cwd, SERVERS)) {
        let reason = "claude-code does not look for MCP servers inside .claude";
        let skip = misplaced(reason, "Move it next to the .claude folder, and name it .mcp.json.");
        for name in [SERVERS, "mcp.json"] {
            loader.skip_if_file(&layout::inside(cwd, name), FileKind::Settings, Scope::Project, &skip);
        }
    }
    if settings.get(&["hooks"]).is_none() {
        let reason = "claude-code reads a project's hooks only from its settings";
        let skip = misplaced(reason, "Move them under `hooks` in .claude/settings.json.");
        loader.skip_if_file(&layout::inside(cwd, "hooks.json"), FileKind::Settings, Scope::Project, &skip);
    }
    let fix = format!("Move it next to the .claude folder, or import it in {SHARED}.");
    let skip = Skip::new(Cause::Unsupported, "claude-code does not read a file with this name in this folder", fix);
    loader.skip_if_file(&layout::inside(cwd, "CLAUDE.local.md"), FileKind::Context, Scope::Project, &skip.lost());
}

/// Reports imports from above the working directory. `check` assumes that the user has approved them, but `claude -p`
/// skips them if not.
fn report_imports_from_above(loader: &mut Loader) {
    if !loader.disk.is_sealed() {
        return;
    }
    let cwd = loader.disk.real(loader.cwd);
    let imported = loader.stack.loaded().filter(|entry| entry.scope == Scope::Project && entry.importer.is_some());
    let outside = imported.filter(|entry| !path::contains(&cwd, &loader.disk.real(&entry.path)));
    let faults: Vec<_> = outside
        .map(|entry| Fault {
            place: entry.importer.clone(),
            cause: format!("{} is not imported when `claude -p` starts in a subfolder", loader.show(&entry.path)),
            fix: "Start claude in the root folder, or paste the text here. In a terminal, claude asks first."
                .to_owned(),
        })
        .collect();
    loader.report_faults(MisreadingKind::UnapprovedImport, faults);
}
