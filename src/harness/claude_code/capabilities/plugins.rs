//! The plugins that a project brings, installs, or switches on and off.

use rustc_hash::FxHashSet;

use crate::harness::Loader;
use crate::harness::capabilities::named;
use crate::harness::claude_code::plugins::Plugin;
use crate::harness::claude_code::plugins::installed::marketplace_of;
use crate::harness::claude_code::{layout, scan};
use crate::model::CapabilityKind::{Installs, Provides, RunsCode};
use crate::model::{FileKind, Location, Scope, Skip};
use crate::phrase;
use crate::platform::path;
use crate::text::json::Json;

pub fn marketplaces(loader: &mut Loader, marketplaces: &Json) {
    for (name, marketplace) in marketplaces.members() {
        let source = marketplace.get("source").unwrap_or_else(|| marketplace.clone());
        let origin = ["repo", "url", "path", "package"].iter().find_map(|key| source.text_at(key));
        let what = format!("the settings add the plugin marketplace `{}`", phrase::clip(&name, 60));
        loader.capability(Installs, true, vec![marketplace.place()], what).values.extend(origin);
    }
}

/// Reports `enabledPlugins`. Claude Code installs such a plugin only if the project also adds its marketplace.
pub fn enabled(loader: &mut Loader, plugins: &Json, settings: &Json) {
    let added = settings.members_at("extraKnownMarketplaces");
    let added: FxHashSet<_> = added.into_iter().map(|(name, _)| name).collect();
    let (mut installed, mut enabled, mut disabled) = (Vec::new(), Vec::new(), Vec::new());
    for (name, value) in plugins.members() {
        let list = match value.raw() {
            "false" => &mut disabled,
            _ if added.contains(marketplace_of(&name)) => &mut installed,
            _ => &mut enabled,
        };
        list.push(named(name, &value));
    }
    loader.report_list(Installs, true, installed, "the settings install plugins, which can add hooks and servers");
    loader.report_list(Provides, false, enabled, "the settings enable these plugins, if you have them");
    loader.report_list(Provides, false, disabled, "the settings disable these plugins, if you have them");
}

/// A skill's folder that has `.claude-plugin` loads as a plugin.
pub fn among_skills(loader: &mut Loader) {
    let skills = layout::inside(loader.cwd, "skills");
    for child in loader.list(&skills).iter() {
        let folder = path::join(&skills, &child.name);
        let marker = path::join(&folder, ".claude-plugin");
        if !loader.exists(&marker, FileKind::Other) {
            continue;
        }
        let manifest = path::join(&marker, "plugin.json");
        let place = Location::file(if loader.disk.exists(&manifest) { &manifest } else { &marker });
        let what = format!("{} loads as a plugin, which can add hooks, servers and programs", loader.show(&folder));
        loader.capability(RunsCode, true, vec![place], what);
        let plugin = Plugin::read(loader, &folder, None);
        hooks_and_servers(loader, &plugin);
        add_texts(loader, &folder);
    }
}

pub fn hooks_and_servers(loader: &mut Loader, plugin: &Plugin) {
    for events in plugin.hooks(loader) {
        super::report_hooks(loader, true, &events);
    }
    for servers in plugin.servers(loader) {
        super::report_servers(loader, true, &servers.members());
    }
}

/// Records the plugin's texts that were not loaded, so that the lint rules check them like the project's own.
fn add_texts(loader: &mut Loader, plugin: &str) {
    let read = loader.stack.files.iter().filter(|entry| entry.document.is_some());
    let read: FxHashSet<_> = read.map(|entry| entry.path.clone()).collect();
    for name in ["skills", "commands", "agents", "output-styles"] {
        let kind = if matches!(name, "skills" | "commands") { FileKind::Skill } else { FileKind::Template };
        let ending = if name == "skills" { "SKILL.md" } else { ".md" };
        for file in scan::files_below(loader, &path::join(plugin, name), kind) {
            if file.ends_with(ending) && !read.contains(&file) {
                let skip = Skip::on_demand("it belongs to a plugin of the project");
                loader.skip_with_text(&file, kind, Scope::Project, skip);
            }
        }
    }
}
