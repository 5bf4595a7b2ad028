//! Adds a caveat for each thing that can add text to the request, but that we cannot know without running it.

use itertools::Itertools;

use super::launch::Launch;
use super::settings;
use crate::harness::Loader;
use crate::model::Document;
use crate::phrase;
use crate::platform::path;
use crate::text::json::Json;

pub fn note(launch: &Launch, loader: &mut Loader) {
    if launch.flags.resumes() {
        loader.assumption("A resumed session keeps its own prompt. The prompt shown is for a new session.");
    }
    if launch.flags.worktree.is_some() {
        loader.assumption("--worktree starts in a new checkout. The prompt shown is for the current checkout.");
    }
    if launch.flags.plain_mode().is_some() {
        return;
    }
    if !launch.flags.plugin_url.is_empty() {
        loader.caveat("The plugins of --plugin-url are not shown, because pi-inspect downloads nothing.");
    }
    // The faults of these files are reported elsewhere.
    let mut scratch = Loader::new(loader.disk, loader.cwd, None);
    let (servers, hooks) = (servers(launch, &mut scratch), hooks(launch, &mut scratch));
    loader.note_servers(&servers);
    loader.note_hooks(&hooks);
    if let Some(style) = launch.settings.get(&["outputStyle"]).and_then(|style| style.text())
        && style != "default"
        && loader.stack.inputs.extra(super::render::STYLE).next().is_none()
    {
        let style = phrase::clip(&style, 40);
        loader.assumption(format!(
            "No file defines the output style `{style}`. If it is built in, its text is not shown."
        ));
    }
}

fn names(tables: impl IntoIterator<Item = Json>) -> impl Iterator<Item = String> {
    tables.into_iter().flat_map(|table| table.members()).filter(|(_, server)| server.is_object()).map(|(name, _)| name)
}

fn servers(launch: &Launch, loader: &mut Loader) -> Vec<String> {
    let mut found = Vec::new();
    for given in &launch.flags.mcp_config {
        let inline = Json::parse("--mcp-config", &Document::of_text(given)).ok();
        match inline.or_else(|| settings::read_object(loader, &path::resolve(loader.cwd, given))) {
            Some(config) => found.extend(names(config.get("mcpServers"))),
            None => found.push("those of --mcp-config".to_owned()),
        }
    }
    if launch.flags.strict_mcp_config > 0 {
        return found;
    }
    let is_stored = |source: &str| launch.flags.has_source(source);
    found.extend(launch.state.servers(&launch.layout, is_stored("user"), is_stored("local")));
    let refused: Vec<_> = launch.settings.items(&["disabledMcpjsonServers"]).iter().filter_map(Json::text).collect();
    for folder in path::ancestors(loader.cwd).filter(|_| is_stored("project")) {
        let config = settings::read_object(loader, &path::join(folder, ".mcp.json"));
        found.extend(names(config.and_then(|config| config.get("mcpServers"))).filter(|name| !refused.contains(name)));
    }
    if let Some(user) = launch.user {
        let config = settings::read_object(loader, &path::join(user.managed, "managed-mcp.json"));
        found.extend(names(config.and_then(|config| config.get("mcpServers"))));
    }
    for installed in launch.plugins.iter().filter(|installed| installed.off.is_none()) {
        found.extend(
            names(installed.plugin.servers(loader)).map(|name| format!("plugin:{}", installed.prefixed(&name))),
        );
    }
    found.into_iter().unique().filter(|name| !launch.state.disables_server(&launch.layout, name)).collect()
}

/// The files and plugins that have hooks.
fn hooks(launch: &Launch, loader: &mut Loader) -> Vec<String> {
    if launch.settings.get(&["disableAllHooks"]).is_some_and(|value| value.boolean() == Some(true)) {
        return Vec::new();
    }
    let has_hook = |events: &Json| events.raw().contains("\"type\"");
    let files = launch.settings.all(&["hooks"]).filter(|(events, _)| has_hook(events));
    let mut found: Vec<_> = files.map(|(events, _)| loader.show(&events.place().path)).collect();
    for installed in launch.plugins.iter().filter(|installed| installed.off.is_none()) {
        if installed.plugin.hooks(loader).iter().any(has_hook) {
            found.push(format!("the plugin {}", installed.id));
        }
    }
    found
}
