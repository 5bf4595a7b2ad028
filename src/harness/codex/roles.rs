//! Loads the roles that the model can give a subagent. Their descriptions are sent in the definition of the tool that
//! starts subagents.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::dropped::roles::{read, report_folder, text};
use super::layer::{Layer, Setting};
use super::project::Project;
use super::render;
use super::setup::Setup;
use crate::harness::Loader;
use crate::model::{Cause, Document, Entry, FileKind, Scope, Skip, Text};
use crate::platform::path;
use crate::source::Chooser;

struct Role {
    name: String,
    description: Option<String>,
    /// The file that holds the description, or `None` if a flag gives the description.
    entry: Option<Entry>,
    /// The role's priority. From lowest to highest: the user's roles, the project's from the root down, then a flag's.
    rank: (u8, usize),
}

pub fn load(setup: &Setup, loader: &mut Loader, project: &Project) {
    let mut by_name = BTreeMap::<String, Role>::new();
    for mut role in find(setup, loader, project) {
        match by_name.remove(&role.name) {
            Some(earlier) if role.description.is_none() => role = earlier,
            Some(Role { entry: Some(entry), .. }) if entry.kind == FileKind::Template => {
                let reason = format!("another role has the same name `{}`, and takes priority", role.name);
                loader.add(entry.skipped(Skip::new(Cause::Replaced, reason, "Give it another `name`.")));
            }
            _ => {}
        }
        by_name.insert(role.name.clone(), role);
    }
    let off = project.config.switched_off("agents.enabled").map(|setting| {
        let skip = Skip::new(Cause::SwitchedOff, "`agents.enabled` is false", "Remove that setting.");
        skip.by(setting.place())
    });
    for Role { name, description, entry, .. } in by_name.into_values() {
        let Some(description) = description else { continue };
        if let Some(off) = &off {
            loader
                .stack
                .files
                .extend(entry.filter(|it| it.kind == FileKind::Template).map(|it| it.skipped(off.clone())));
            continue;
        }
        let document = Document::of_text(&format!("{name}: {{\n{description}\n}}\n"));
        let path = entry.as_ref().map(|entry| entry.path.clone());
        let reason =
            "only a role's name and description are sent, in the tool that starts helpers, until the role is used";
        if let Some(entry) = entry {
            loader.add(entry.sent_as(Arc::clone(&document)).skipped(Skip::on_demand(reason)));
        }
        loader.stack.inputs.extras.push((render::ROLES, Text { path, document }));
    }
}

/// Returns every role that Codex accepts, from lowest to highest priority. Within one folder, an `[agents.NAME]` table
/// overrides a role file.
fn find(setup: &Setup, loader: &Loader, project: &Project) -> Vec<Role> {
    // The roles that Codex drops are reported elsewhere.
    let mut scratch = Loader::new(loader.disk, loader.cwd, None);
    let (mut tables, mut named) = (Vec::new(), FxHashSet::default());
    for layer in &project.config.layers {
        for (name, table) in layer.members_at("agents") {
            let mut role = Role::new(name, table, FileKind::Settings, rank(layer.scope, &layer.folder), loader);
            if let Some(file) = table.get("config_file").and_then(|setting| setting.path(setup.home())) {
                let Some(own) = read(&mut scratch, &file, layer.scope) else { continue };
                let mut in_file = Role::new(
                    text(own.top(), "name").unwrap_or(name),
                    own.top(),
                    FileKind::Template,
                    role.rank,
                    loader,
                );
                if let Some((entry, (config, _))) = in_file.entry.as_mut().zip(layer.file.as_ref()) {
                    entry.origin = loader.disk.origin(&file, loader.disk.chooser_in(config, Chooser::User));
                }
                role = if in_file.description.is_some() { in_file } else { Role { name: in_file.name, ..role } };
                named.insert(file);
            }
            tables.push(role);
        }
    }
    let mut roles = Vec::new();
    for (folder, scope) in project.active_folders() {
        for layer in report_folder(&mut scratch, &path::join(folder, "agents"), scope, &named) {
            let name = text(layer.top(), "name").unwrap_or_default();
            roles.push(Role::new(name, layer.top(), FileKind::Template, rank(scope, folder), loader));
        }
    }
    roles.append(&mut tables);
    roles.sort_by_key(|role| role.rank);
    roles
}

fn rank(scope: Scope, folder: &str) -> (u8, usize) {
    match scope {
        Scope::Global => (0, 0),
        Scope::Project => (1, folder.len()),
        Scope::Flag => (2, 0),
    }
}

impl Role {
    fn new(name: &str, table: Setting, kind: FileKind, rank: (u8, usize), loader: &Loader) -> Self {
        let Layer { file, scope, .. } = table.layer;
        let entry = file.as_ref().map(|(file, _)| loader.entry(file, kind, *scope));
        Self { name: name.to_owned(), description: text(table, "description").map(str::to_owned), entry, rank }
    }
}
