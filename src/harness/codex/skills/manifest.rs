//! Reads a plugin's manifest. The plugin's name becomes a prefix of the name of every skill in its folder.

use crate::harness::Loader;
use crate::model::{FileKind, Purpose};
use crate::platform::path;
use crate::source::Kind;
use crate::text::json::Json;

const FILES: [&str; 3] = [".codex-plugin/plugin.json", ".claude-plugin/plugin.json", ".cursor-plugin/plugin.json"];

/// Codex reads only the first manifest that exists, even if it is invalid.
pub fn read(loader: &mut Loader, folder: &str) -> Option<Json> {
    let mut files = FILES.iter().map(|name| path::join(folder, name));
    let file = files.find(|file| loader.probe(file, FileKind::Settings) == Kind::File)?;
    loader.consult(&file, Purpose::Manifest);
    let document = loader.read(&file).ok().filter(|document| !document.had_bom && document.misencoding.is_none())?;
    let manifest = Json::parse(&file, &document).ok().filter(Json::is_object)?;
    manifest.get("name").is_none_or(|name| name.text().is_some()).then_some(manifest)
}

pub fn plugin_name(loader: &mut Loader, folder: &str) -> Option<String> {
    let name = read(loader, folder)?.text_at("name").filter(|name| !name.trim().is_empty());
    Some(name.unwrap_or_else(|| path::name(folder).to_owned()))
}
