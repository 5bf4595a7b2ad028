//! Finds manifest errors that stop Claude Code from loading an enabled plugin.

use super::{MANIFEST, Plugin};
use crate::harness::Loader;
use crate::harness::capabilities::plugin_files::one_or_many;
use crate::model::Location;
use crate::platform::path;

/// The keys of a manifest that name files or folders.
const PARTS: [&str; 8] =
    ["skills", "commands", "agents", "outputStyles", "workflows", "hooks", "mcpServers", "lspServers"];

/// The place, the cause and the fix of the first fault in the plugin's manifest.
pub fn find(plugin: &Plugin, loader: &Loader) -> Option<(Location, String, &'static str)> {
    let file = path::resolve(&plugin.root, MANIFEST);
    if !loader.disk.exists(&file) {
        return None;
    }
    let Some(manifest) = plugin.manifests.first().filter(|first| first.place().path == file && first.is_object())
    else {
        return Some((Location::file(&file), "its manifest is not a JSON object".to_owned(), "Make it strict JSON."));
    };
    if manifest.text_at("name").is_none_or(|name| name.is_empty() || name.contains(' ')) {
        let place = manifest.get("name").map_or_else(|| Location::file(&file), |name| name.place());
        return Some((place, "its `name` is missing or has a space".to_owned(), "Give it a name such as `my-plugin`."));
    }
    if let Some(version) = manifest.get("version").filter(|version| version.text().is_none()) {
        return Some((version.place(), "its `version` is not a string".to_owned(), "Put the version in quotes."));
    }
    for key in PARTS {
        for value in manifest.get(key).into_iter().flat_map(one_or_many) {
            let Some(way) = value.text().filter(|way| way != "." && !way.contains("://")) else { continue };
            if !way.starts_with("./") {
                let cause = format!("a path under `{key}` does not start with `./`");
                return Some((value.place(), cause, "Start the path with `./`."));
            }
            if key == "agents" && !way.ends_with(".md") {
                let cause = "a path under `agents` is not a Markdown file".to_owned();
                return Some((value.place(), cause, "List each subagent's file, or remove `agents`."));
            }
        }
    }
    let entry = plugin.manifests.get(1)?;
    let strict = entry.get("strict").filter(|strict| strict.boolean() == Some(false))?;
    let key = PARTS.into_iter().find(|key| entry.get(key).is_some())?;
    let cause = format!("it has its own manifest, but its marketplace entry also has `{key}` and `\"strict\": false`");
    Some((strict.place(), cause, "Remove `strict` from that entry."))
}
