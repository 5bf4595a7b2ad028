//! Finds the plugins of one launch, and decides which of them are on.

use rustc_hash::FxHashSet;

use super::launch::Launch;
use super::plugins::installed::{AMONG_SKILLS, GIVEN, Installed, SETTING, Switches, marketplace_of};
use super::plugins::marketplaces::Marketplaces;
use super::plugins::{MANIFEST, Plugin, subfolders};
use super::{layout, settings};
use crate::harness::Loader;
use crate::harness::capabilities::plugin_files::one_or_many;
use crate::model::{self, Adjustment, Cause, Decider, FileKind, Key, Scope, Skip};
use crate::platform::path;
use crate::source::Kind;
use crate::text::json::Json;

/// Returns the plugins in the order of the skill list: first from `--plugin-dir`, then from marketplaces, then from
/// `skills` folders.
pub fn find(launch: &Launch, loader: &mut Loader) -> Vec<Installed> {
    let mut switches = Switches::new();
    let mut tables: Vec<_> = launch.settings.all(&[SETTING]).collect();
    // Of the settings in an added folder, only this key counts. It has the lowest priority.
    for folder in launch.added_folders.iter().rev() {
        let settings = settings::read_object(loader, &layout::inside(folder, "settings.json"));
        tables.extend(settings.and_then(|settings| Some((settings.get(SETTING)?, Scope::Flag))));
    }
    for (table, scope) in tables.into_iter().rev() {
        switches.extend(table.members().into_iter().map(|(id, value)| (id, (value, scope))));
    }
    let mut all = given(launch, &switches, loader);
    all.extend(from_marketplaces(launch, &switches, &all, loader));
    all.extend(among_skills(launch, &switches, &all, loader));
    drop_unmet(&mut all);
    for installed in &mut all {
        installed.off = launch.off_by_mode().or(installed.off.take());
        if installed.off.is_none() {
            let owner = owner(installed, launch, switches.get(&installed.id), loader);
            loader.stack.inputs.plugins.push(owner);
        }
    }
    all
}

fn given(launch: &Launch, switches: &Switches, loader: &mut Loader) -> Vec<Installed> {
    let mut found = Vec::new();
    for written in &launch.flags.plugin_dir {
        let top = path::resolve(loader.cwd, written);
        if loader.probe(&top, FileKind::Other) != Kind::Folder {
            loader.caveat(format!("--plugin-dir {written} is not a folder, so what it adds is not shown."));
            continue;
        }
        let mut roots = if has_manifest(&top, loader) { Vec::new() } else { subfolders(loader, &top) };
        roots.retain(|root| has_manifest(root, loader));
        for root in if roots.is_empty() { vec![top] } else { roots } {
            let plugin = Plugin::read(loader, &root, None);
            found.push(Installed::new(format!("{}@{GIVEN}", plugin.name), plugin, Scope::Flag, switches, loader));
        }
    }
    found
}

fn from_marketplaces(launch: &Launch, switches: &Switches, given: &[Installed], loader: &mut Loader) -> Vec<Installed> {
    let Some(user) = launch.user.filter(|_| !switches.is_empty()) else { return Vec::new() };
    let mut marketplaces = Marketplaces::read(&user.config, loader);
    let (mut found, mut missing) = (Vec::new(), Vec::new());
    for (id, (value, _)) in switches {
        let Some((name, market)) = id.rsplit_once('@') else { continue };
        if [GIVEN, AMONG_SKILLS, "builtin"].contains(&market) {
            continue;
        }
        let Some(located) = marketplaces.locate(name, market, &launch.layout, loader) else {
            missing.extend((value.boolean() == Some(true)).then(|| id.clone()));
            continue;
        };
        let plugin = Plugin::read(loader, &located.root, Some(located.entry));
        // The user installed this plugin, so it has the user's scope even if a project's settings enable it.
        let mut installed = Installed::new(id.clone(), plugin, Scope::Global, switches, loader);
        installed.skills.retain(|skill| path::contains(&located.bounds, &loader.disk.real(&skill.file)));
        if !name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-._".contains(letter)) {
            let reason = format!("the name of its plugin {id} may contain only ASCII letters, digits and `-._`");
            installed.off.get_or_insert(Skip::new(Cause::Disabled, reason, "Rename the plugin in its marketplace."));
        }
        if let Some(other) = given.iter().find(|other| other.off.is_none() && other.name() == installed.plugin.name) {
            installed.off.get_or_insert_with(|| replaced_by(other));
        }
        found.push(installed);
    }
    if launch.flags.plain_mode().is_none() {
        loader.note_missing_plugins(&missing);
    }
    found
}

fn among_skills(launch: &Launch, switches: &Switches, earlier: &[Installed], loader: &mut Loader) -> Vec<Installed> {
    let own = launch.user.map(|user| (path::join(&user.config, "skills"), Scope::Global, "user"));
    // Trust that comes from a parent folder does not load this folder's plugins.
    let trust = &loader.stack.trust;
    let is_project = trust.trusted && trust.decided_by != Decider::Inherited && Some(loader.cwd) != launch.home();
    let project = is_project.then(|| (layout::inside(loader.cwd, "skills"), Scope::Project, "project"));
    let mut found: Vec<Installed> = Vec::new();
    for (folder, scope, source) in own.into_iter().chain(project) {
        for root in subfolders(loader, &folder) {
            if !has_manifest(&root, loader) {
                continue;
            }
            let plugin = Plugin::read(loader, &root, None);
            let id = format!("{}@{AMONG_SKILLS}", plugin.name);
            let mut installed = Installed::new(id, plugin, scope, switches, loader);
            if scope == Scope::Project {
                installed.skills.retain(|skill| path::contains(loader.cwd, &loader.disk.real(&skill.file)));
            }
            // A marketplace's plugin keeps its name when a setting disables it, but not when it fails to load.
            let holds_name = |other: &&Installed| {
                other.off.as_ref().is_none_or(|off| other.has_marketplace() && off.decided_by.is_some())
            };
            let namesake =
                earlier.iter().chain(&found).filter(holds_name).find(|it| it.plugin.name == installed.name());
            installed.off = installed.off.or_else(|| launch.off_by_source(source)).or(namesake.map(replaced_by));
            found.push(installed);
        }
    }
    found
}

fn has_manifest(root: &str, loader: &Loader) -> bool {
    loader.disk.exists(&path::resolve(root, MANIFEST))
}

fn replaced_by(other: &Installed) -> Skip {
    let reason = format!("the plugin {} has the same name as its plugin, and takes priority", other.id);
    Skip::new(Cause::Replaced, reason, "Remove one of the two plugins.")
}

fn owner(installed: &Installed, launch: &Launch, switch: Option<&(Json, Scope)>, loader: &Loader) -> model::Plugin {
    let parts = [&installed.skills, &installed.commands, &installed.workflows, &installed.subagents, &installed.styles];
    let mut files: FxHashSet<_> = parts.into_iter().flatten().map(|part| part.file.clone()).collect();
    files.insert(path::join(&installed.plugin.root, "SKILL.md"));
    let (advice, file) = how_to_disable(installed, launch, switch, loader);
    let keys = vec![Key::Name(SETTING.to_owned()), Key::Name(installed.id.clone())];
    model::Plugin {
        name: installed.id.clone(),
        folder: installed.plugin.root.clone(),
        scope: installed.scope,
        files,
        advice,
        edits: Vec::from_iter(file.map(|file| Adjustment::Setting { file, keys, value: false.into() })),
    }
}

/// Returns advice on disabling the plugin, and the settings file to edit. That file must have at least the priority of
/// the file that enables the plugin.
fn how_to_disable(
    installed: &Installed,
    launch: &Launch,
    switch: Option<&(Json, Scope)>,
    loader: &Loader,
) -> (String, Option<String>) {
    let loss = "This also disables its commands, hooks and MCP servers.";
    let own = launch.user.map(|user| path::join(&user.config, "settings.json"));
    let (file, scope) = switch.map_or((None, installed.scope), |(value, scope)| (Some(value.place().path), *scope));
    match scope {
        _ if installed.scope == Scope::Flag => (format!("Run without its --plugin-dir. {loss}"), None),
        Scope::Flag => (format!("Set it to false under `{SETTING}` in --settings. {loss}"), None),
        Scope::Global if file.is_some() && file != own => {
            let file = loader.show(&file.unwrap_or_default());
            (format!("Ask your administrator to set it to false under `{SETTING}` in {file}."), None)
        }
        Scope::Global => (format!("Disable the plugin. {loss}"), own),
        Scope::Project => {
            let local = layout::inside(&launch.layout.main, "settings.local.json");
            (format!("Disable the plugin for yourself in this project. {loss}"), Some(local))
        }
    }
}

/// Switches off each plugin that needs a plugin which is not on.
fn drop_unmet(all: &mut [Installed]) {
    while let Some((index, needed)) = (0..all.len()).find_map(|index| Some((index, unmet(&all[index], all)?))) {
        let reason = format!("its plugin {} needs the plugin {needed}, which is not enabled", all[index].id);
        all[index].off = Some(Skip::new(Cause::Disabled, reason, format!("Install and enable {needed}.")));
    }
}

fn unmet(installed: &Installed, all: &[Installed]) -> Option<String> {
    if installed.off.is_some() {
        return None;
    }
    let market = marketplace_of(&installed.id);
    for needed in installed.plugin.declared("dependencies").into_iter().flat_map(one_or_many) {
        let Some(written) = needed.text().or_else(|| needed.text_at("name")) else { continue };
        let (name, market) = match written.split_once('@') {
            Some((name, rest)) => {
                (name, rest.split('@').next().filter(|rest| !rest.starts_with('^')).unwrap_or(market))
            }
            None => (written.as_str(), market),
        };
        let id = format!("{name}@{}", needed.text_at("marketplace").as_deref().unwrap_or(market));
        // A matching name is enough if this plugin has no marketplace, or the other one is given by a flag.
        let is_met = |other: &Installed| {
            other.id == id
                || other.name() == name && (!installed.has_marketplace() || marketplace_of(&other.id) == GIVEN)
        };
        if !all.iter().any(|other| other.off.is_none() && is_met(other)) {
            return Some(name.to_owned());
        }
    }
    None
}
