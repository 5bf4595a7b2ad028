//! Reads the parts of plugins and marketplaces that have the same format for several agents.

use super::named;
use crate::harness::Loader;
use crate::model::{CapabilityKind, FileKind, Installable, LoadErrorKind, Purpose};
use crate::platform::path;
use crate::text::json::Json;

pub fn installable(kind: &'static str, manifest: Option<&Json>) -> Installable {
    Installable { kind, name: manifest.and_then(|manifest| manifest.text_at("name")), not_read: Vec::new() }
}

/// Reads a JSON file. A file that we cannot parse is reported as unread, because the agent's parser may accept it.
pub fn read_json(loader: &mut Loader, file: &str) -> Option<Json> {
    let document = loader.exists(file, FileKind::Settings).then(|| loader.peek(file))??;
    loader.consult(file, Purpose::Manifest);
    match Json::parse(file, &document) {
        Ok(json) => Some(json),
        Err(error) => {
            let (kind, place) = (LoadErrorKind::Unread, Some(error.place.unquoted()));
            loader.load_error(kind, place, error.cause, "Make it strict JSON, saved as UTF-8.");
            None
        }
    }
}

/// A manifest may give one value or a list of them.
pub fn one_or_many(value: Json) -> Vec<Json> {
    value.items().unwrap_or_else(|| vec![value])
}

/// Resolves a path from a manifest. In an audit, a path that leads outside the repository is reported.
pub fn locate(loader: &mut Loader, root: &str, value: &Json) -> Option<String> {
    let written = value.text()?;
    // A variable at the start stands for the plugin's folder.
    let way = written.strip_prefix("${").and_then(|rest| rest.split_once("}/")).map_or(&*written, |(_, way)| way);
    let target = path::resolve(root, way);
    if written.contains("://") || loader.is_out_of_sight(&written, &target) {
        let what = "the manifest names a path outside the audited folder, which was not read";
        loader.capability(CapabilityKind::Redirects, true, vec![value.place()], what).values = vec![written];
        return None;
    }
    Some(target)
}

/// Reads the JSON in the `defaults` files and in `declared`. Each item of `declared` comes from a manifest, and is
/// either the path of a file or an inline value.
pub fn configs(loader: &mut Loader, root: &str, defaults: &[&str], declared: Vec<Json>) -> Vec<Json> {
    let mut files: indexmap::IndexSet<_> = defaults.iter().map(|name| path::resolve(root, name)).collect();
    let mut configs = Vec::new();
    for value in declared.into_iter().flat_map(one_or_many).filter(|value| !value.is_null()) {
        if value.text().is_some() {
            files.extend(locate(loader, root, &value));
        } else {
            configs.push(value);
        }
    }
    configs.extend(files.iter().filter_map(|file| read_json(loader, file)));
    configs
}

/// Returns the table of hooks or servers, which may be under `key` or may be the whole of `config`.
pub fn unwrapped(config: Json, key: &str) -> Json {
    config.get(key).unwrap_or(config)
}

/// Returns the folder and the entry of each plugin inside a marketplace. Plugins that are stored elsewhere are reported
/// as unread.
pub fn marketplace_plugins(loader: &mut Loader, root: &str, marketplace: &Json) -> Vec<(String, Json)> {
    let shared = marketplace.get("metadata").and_then(|metadata| locate(loader, root, &metadata.get("pluginRoot")?));
    let (mut plugins, mut elsewhere) = (Vec::new(), Vec::new());
    for entry in marketplace.get("plugins").map(one_or_many).unwrap_or_default() {
        if !loader.spend(1, || entry.place()) {
            break;
        }
        let source = entry.get("source").unwrap_or_else(|| entry.clone());
        let is_local = source.text_at("source").is_some_and(|kind| kind == "local");
        let way = if is_local { source.get("path").and_then(|way| way.text()) } else { source.text() };
        let bases = [Some(root), shared.as_deref()].into_iter().flatten();
        let mut folders: Vec<_> = bases.filter_map(|base| Some(path::resolve(base, way.as_ref()?))).collect();
        folders.dedup();
        folders.retain(|folder| loader.exists(folder, FileKind::Other) && loader.disk.repo.contains(folder));
        if folders.is_empty() {
            let origin = ["repo", "url", "package", "command"].iter().find_map(|key| source.text_at(key)).or(way);
            let pin = ["sha", "ref", "version"].iter().find_map(|key| source.text_at(key));
            let name = origin.or_else(|| entry.text_at("name")).unwrap_or_default();
            elsewhere.push(named(name + &pin.map(|pin| format!("@{pin}")).unwrap_or_default(), &source));
        }
        plugins.extend(folders.into_iter().map(|folder| (folder, entry.clone())));
    }
    let what = "the marketplace offers plugins that are not in this folder, so they were not read";
    if let Some(capability) = loader.report_list(CapabilityKind::Installs, true, elsewhere, what) {
        capability.fix = Some("Download each one that you want, and audit it before you install it.".to_owned());
    }
    plugins
}
