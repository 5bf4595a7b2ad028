//! What a repository can make Codex run, install, redirect or replace.

pub mod command_rules;
mod guards;
mod hooks;
pub mod installable;
mod keys;
mod mcp;
mod texts;

use rustc_hash::FxHashSet;

pub use texts::sort_instructions;

use super::base;
use super::config::Config;
use super::layer::{Layer, Setting};
use super::project::Project;
use super::setup::{CONFIG, FOLDER, Setup};
use crate::harness::Loader;
use crate::harness::capabilities::unknown_files;
use crate::model::{CapabilityKind, FileKind, Location, MisreadingKind, Scope, Skip};
use crate::platform::path;
use crate::source::{Kind, Node};

/// The entries of `.codex` that the audit reads.
const KNOWN_FILES: &str = "agents config.toml hooks.json rules skills";

/// Reads only the working directory's own files. The audit visits the folders above it separately.
pub fn find(setup: &Setup, loader: &mut Loader, project: &Project, users: &Config) {
    texts::skills(loader);
    let marketplace = path::join(loader.cwd, ".agents/plugins/marketplace.json");
    if loader.exists(&marketplace, FileKind::Settings) {
        let what = format!("{} offers plugins, which do nothing until they are enabled", loader.show(&marketplace));
        loader.capability(CapabilityKind::Provides, false, vec![Location::file(&marketplace)], what);
    }
    let folder = path::join(loader.cwd, FOLDER);
    if loader.disk.kind(&folder) != Kind::Folder {
        return;
    }
    let first = loader.stack.capabilities.len();
    let mut role_files = files_below(loader, &path::join(&folder, "agents"), ".toml");
    let config = path::join(&folder, CONFIG);
    for layer in
        project.config.layers.iter().filter(|layer| layer.file.as_ref().is_some_and(|(file, _)| *file == config))
    {
        keys::judge(loader, &project.config, layer, &[]);
        guards::judge(loader, users, layer);
        guards::replaced_instructions(loader, users, layer);
        role_files.extend(named_roles(loader, layer));
    }
    roles(loader, &project.config, users, role_files);
    hooks::in_file(loader, &path::join(&folder, "hooks.json"));
    for file in files_below(loader, &path::join(&folder, "rules"), ".rules") {
        command_rules::judge(loader, &file);
    }
    unknown_files::report(loader, &folder, KNOWN_FILES);
    // If CODEX_HOME is this folder, Codex treats everything in it as the user's own config.
    if setup.codex_home(loader.disk, loader.cwd).is_some_and(|home| home == loader.disk.real(&folder)) {
        for capability in &mut loader.stack.capabilities[first..] {
            capability.gated = false;
            capability.fix =
                Some("Codex uses this folder as your own config. Read it, or point CODEX_HOME elsewhere.".to_owned());
        }
    }
}

pub fn files_below(loader: &mut Loader, top: &str, ending: &str) -> Vec<String> {
    let (mut folders, mut entered, mut files) = (vec![top.to_owned()], FxHashSet::default(), Vec::new());
    while let Some(folder) = folders.pop() {
        if loader.probe(&folder, FileKind::Other) != Kind::Folder || !entered.insert(loader.disk.real(&folder)) {
            continue;
        }
        for child in loader.list(&folder).iter() {
            let file = path::join(&folder, &child.name);
            if child.name.ends_with(ending) && loader.disk.kind(&file) != Kind::Folder {
                files.push(file);
            } else if child.node != Node::File {
                folders.push(file);
            }
        }
    }
    files
}

/// The files that `[agents.NAME]` tables name.
fn named_roles(loader: &mut Loader, layer: &Layer) -> Vec<String> {
    let mut files = Vec::new();
    for (name, role) in layer.members_at("agents") {
        let Some(setting) = role.get("config_file") else { continue };
        let Some((written, file)) = setting.text().zip(setting.path(None)) else { continue };
        if loader.is_out_of_sight(written, &file) {
            let what = format!("the role `{name}` takes its config from {written}, outside the repository");
            loader.capability(CapabilityKind::Redirects, true, setting.places(), what).reaches_outside = true;
        } else {
            files.push(file);
        }
    }
    files
}

/// Reports what the roles can do. A role is an extra config layer for a subagent that the model may start.
fn roles(loader: &mut Loader, config: &Config, users: &Config, mut files: Vec<String>) {
    files.sort();
    files.dedup();
    // These role files were recorded earlier without their text, so remove those entries.
    loader.stack.files.retain(|entry| entry.kind != FileKind::Template || files.binary_search(&entry.path).is_err());
    for file in files {
        match Layer::read(loader, &file, Scope::Project) {
            Ok(None) => {}
            Ok(Some(layer)) => {
                // A role's servers are never started.
                let known = ["name", "description", "nickname_candidates", "mcp_servers", base::DEVELOPER];
                keys::judge(loader, config, &layer, &known);
                guards::judge(loader, users, &layer);
                let text = layer.get(base::DEVELOPER).and_then(|setting| base::in_place(base::DEVELOPER, setting));
                let reason = "it defines a role, and only a subagent in that role gets its instructions";
                let skip = Skip { reason: reason.to_owned(), ..Skip::template() };
                loader.add(loader.entry(&file, FileKind::Template, Scope::Project).holding(text).skipped(skip));
                if let Some(description) = layer.get("description") {
                    texts::role(
                        loader,
                        layer.get("name").and_then(Setting::text).unwrap_or(path::name(&file)),
                        description,
                    );
                }
            }
            Err(broken) => {
                let message = format!("codex cannot use this role: {}", broken.cause);
                loader.misreading(MisreadingKind::BrokenSettings, vec![*broken.place], message, broken.fix);
            }
        }
    }
}
