//! What a plugin or a marketplace would do once it is installed.

use super::{files_below, hooks};
use crate::harness::Loader;
use crate::harness::capabilities::plugin_files::{self, one_or_many, read_json, unwrapped};
use crate::harness::capabilities::{mcp, variables, words};
use crate::harness::codex::plugins;
use crate::harness::codex::skills::{self, Scans};
use crate::model::{CapabilityKind, FileKind, Installable, Scope, Skip};
use crate::platform::path;
use crate::text::json::Json;

const MARKETPLACE: &str = ".agents/plugins/marketplace.json";
const MANIFEST: &str = ".codex-plugin/plugin.json";

/// A `plugin.json` at the top is a manifest only if its `$schema` is on this host.
const PORTABLE_SCHEMA: &str = "agent-plugins.org";

pub fn find(loader: &mut Loader) -> Option<Installable> {
    let (root, scans) = (loader.cwd, &Scans::default());
    let own = manifests(loader, root);
    let is_plugin = !own.is_empty() || loader.disk.exists(&path::resolve(root, MANIFEST));
    if is_plugin {
        report(scans, loader, root, &own);
    }
    let marketplace = read_json(loader, &path::resolve(root, MARKETPLACE));
    let listed = marketplace.as_ref().map(|json| plugin_files::marketplace_plugins(loader, root, json));
    let mut listed = listed.unwrap_or_default();
    listed.retain(|(folder, _)| !is_plugin || folder != root);
    for (folder, _) in &listed {
        let mut manifests = manifests(loader, folder);
        if manifests.is_empty() {
            manifests.extend(plugins::read_manifest(loader, folder));
        }
        report(scans, loader, folder, &manifests);
    }
    if is_plugin && listed.is_empty() {
        return Some(plugin_files::installable("Codex plugin", own.first()));
    }
    let exists = loader.disk.exists(&path::resolve(root, MARKETPLACE));
    exists.then(|| plugin_files::installable("Codex marketplace", marketplace.as_ref()))
}

fn manifests(loader: &mut Loader, root: &str) -> Vec<Json> {
    let portable = path::join(root, "plugin.json");
    let is_portable = loader.disk.read(&portable).is_ok_and(|document| document.text.contains(PORTABLE_SCHEMA));
    let files = is_portable.then_some(portable).into_iter().chain([path::resolve(root, MANIFEST)]);
    files.filter_map(|file| read_json(loader, &file)).collect()
}

/// Reports what a plugin can do. To be safe, this reads both the default paths and the paths in its manifests.
fn report(scans: &Scans, loader: &mut Loader, root: &str, manifests: &[Json]) {
    let declared = |key: &str| manifests.iter().filter_map(|manifest| manifest.get(key)).collect::<Vec<_>>();
    let mut folders = indexmap::IndexSet::from([path::join(root, "skills")]);
    for way in declared("skills").into_iter().flat_map(one_or_many) {
        folders.extend(plugin_files::locate(loader, root, &way));
    }
    for folder in folders {
        skills::add_all_in(scans, loader, folder);
    }
    for file in files_below(loader, &path::join(root, "commands"), ".md") {
        loader.skip_with_text(&file, FileKind::Template, Scope::Project, Skip::template());
    }
    for config in plugin_files::configs(loader, root, &["hooks/hooks.json"], declared("hooks")) {
        hooks::report(loader, &unwrapped(config, "hooks"));
    }
    for config in plugin_files::configs(loader, root, &[".mcp.json", "mcp.json"], declared("mcpServers")) {
        let servers = unwrapped(unwrapped(config, "mcpServers"), "mcp_servers").members();
        for (name, server) in servers.into_iter().filter(|(_, server)| server.is_object()) {
            let sent = ["bearer_token_env_var", "env_vars"].iter().filter_map(|key| server.get(key));
            let sent = sent.flat_map(|names| words(&names)).chain(variables::names_in(server.raw(), "${")).collect();
            mcp::report(loader, true, &name, std::slice::from_ref(&server)).user_variables = sent;
        }
    }
    for config in plugin_files::configs(loader, root, &[".app.json"], declared("apps")) {
        let apps = unwrapped(config, "apps").members().into_iter().map(|(name, app)| (name, vec![app.place()]));
        loader.report_list(CapabilityKind::Redirects, true, apps.collect(), "the plugin connects these apps");
    }
}
