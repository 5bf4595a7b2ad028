//! Finds the installed plugins that are enabled, and reads their manifests.

use semver::Version;

use super::config::Config;
use super::layer::Setting;
use super::project::Project;
use super::setup::CONFIG;
use crate::harness::Loader;
use crate::harness::capabilities::plugin_files::{self, one_or_many, unwrapped};
use crate::model::{self, Adjustment, FileKind, Purpose, Scope};
use crate::platform::path;
use crate::source::{Kind, Node};
use crate::text::json::Json;

const MANIFESTS: [&str; 3] = [".codex-plugin/plugin.json", ".claude-plugin/plugin.json", ".cursor-plugin/plugin.json"];

/// A `plugin.json` in a plugin's root folder is a manifest only if its `$schema` starts with this URL. Codex supports
/// only one such schema.
const PORTABLE_SITE: &str = "https://agent-plugins.org/schemas/";
const PORTABLE_SCHEMA: &str = "1.0.0/plugin.schema.json";

/// When Codex installs a plugin, it converts the plugin's commands to skills and puts them in this folder.
const MIGRATED: &str = ".codex-plugin/migrated-command-skills";

pub struct Plugin {
    /// `NAME@MARKETPLACE`, as the config spells it.
    pub id: String,
    /// The prefix of its skills' names.
    pub name: String,
    pub folder: String,
    /// The folder that holds all the installed plugins from this plugin's marketplace.
    pub marketplace: String,
    pub is_portable: bool,
    manifest: Json,
}

pub fn find(loader: &mut Loader, project: &Project) -> Vec<Plugin> {
    let config = &project.config;
    let Some(home) = project.codex_home.as_ref().filter(|_| config.switched_off("features.plugins").is_none()) else {
        return Vec::new();
    };
    let (mut plugins, mut missing) = (Vec::new(), Vec::new());
    for id in config.enabled_in("plugins") {
        let is_name = |name: &str| !name.starts_with('.') && !name.contains(['/', '\\', ':']);
        let Some((name, market)) = id.rsplit_once('@').filter(|(name, market)| is_name(name) && is_name(market)) else {
            continue;
        };
        let marketplace = path::resolve(home, &format!("plugins/cache/{market}"));
        match active_copy(loader, &path::join(&marketplace, name)) {
            Some(folder) => plugins.extend(Plugin::read(loader, id, folder, marketplace)),
            None => missing.push(id.to_owned()),
        }
    }
    loader.note_missing_plugins(&missing);
    plugins
}

/// The installed copy that Codex uses: `local`, or else the newest. Two folder names are compared as text unless both
/// are versions.
fn active_copy(loader: &mut Loader, folder: &str) -> Option<String> {
    let copies = loader.list(folder);
    let copies = copies.iter().filter(|copy| copy.node == Node::Folder).map(|copy| copy.name.as_str());
    let by_version = |left: &str, right: &str| match (Version::parse(left), Version::parse(right)) {
        (Ok(left), Ok(right)) => left.cmp(&right),
        _ => (left == "local", left).cmp(&(right == "local", right)),
    };
    copies.max_by(|left, right| by_version(left, right)).map(|copy| path::join(folder, copy))
}

impl Plugin {
    fn read(loader: &mut Loader, id: &str, folder: String, marketplace: String) -> Option<Self> {
        let schema = |manifest: &Json| Some(manifest.text_at("$schema")?.strip_prefix(PORTABLE_SITE)?.to_owned());
        let portable = read_first(loader, &folder, &["plugin.json"]).filter(|manifest| schema(manifest).is_some());
        let (name, manifest) = match portable.clone() {
            Some(manifest) => {
                let is_plain =
                    |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || "-.".contains(letter);
                let name = manifest.text_at("name").filter(|name| !name.is_empty() && name.chars().all(is_plain));
                (name.filter(|_| schema(&manifest).as_deref() == Some(PORTABLE_SCHEMA))?, manifest)
            }
            None => (name_at(loader, &folder)?, read_manifest(loader, &folder)?),
        };
        Some(Self { id: id.to_owned(), name, folder, marketplace, is_portable: portable.is_some(), manifest })
    }

    pub fn skill_folders(&self) -> Vec<String> {
        let default = path::join(&self.folder, "skills");
        if self.is_portable {
            return vec![default];
        }
        let named = self.manifest.get("skills").into_iter().flat_map(one_or_many).filter_map(|item| item.text());
        let named = named.filter(|way| way.starts_with("./") && !way.contains(".."));
        let mut folders: Vec<_> = named.map(|way| path::resolve(&self.folder, &way)).collect();
        if folders.is_empty() {
            folders.push(default);
        }
        folders.push(path::resolve(&self.folder, MIGRATED));
        folders
    }

    /// The JSON that the manifest gives for `key`, or else the JSON in the `default` file.
    fn configs(&self, loader: &mut Loader, key: &str, default: &str) -> Vec<Json> {
        let declared = Vec::from_iter(self.manifest.get(key));
        let defaults = if declared.is_empty() { &[default][..] } else { &[] };
        let configs = plugin_files::configs(loader, &self.folder, defaults, declared);
        configs.into_iter().map(|config| unwrapped(config, key)).collect()
    }

    pub fn servers(&self, loader: &mut Loader) -> Vec<String> {
        let tables = self.configs(loader, "mcpServers", if self.is_portable { "mcp.json" } else { ".mcp.json" });
        let tables = tables.into_iter().chain(self.configs(loader, "apps", ".app.json"));
        let servers = tables.flat_map(|table| table.members()).filter(|(_, server)| server.is_object());
        servers.map(|(name, _)| format!("{name} (of the plugin {})", self.id)).collect()
    }

    pub fn has_hooks(&self, loader: &mut Loader) -> bool {
        self.configs(loader, "hooks", "hooks/hooks.json").iter().any(|events| events.raw().contains("\"type\""))
    }

    /// Describes the plugin for reports: which files belong to it, and which edit disables it.
    pub fn owner(&self, files: impl Iterator<Item = String>, config: &Config, loader: &Loader) -> model::Plugin {
        let tables: Vec<_> =
            config.layers.iter().rev().filter_map(|layer| layer.get("plugins")?.get(&self.id)).collect();
        let enabled = tables.iter().find_map(|table| table.get("enabled"));
        let file = enabled.or(tables.first().copied()).and_then(Setting::place).map(|place| loader.show(&place.path));
        let (id, loss) = (&self.id, "This also disables its hooks and MCP servers.");
        let advice = match file {
            Some(file) => format!("Set `enabled = false` under `[plugins.\"{id}\"]` in {file}. {loss}"),
            None => format!("Run without the -c that enables it, or disable it under `[plugins]` in {CONFIG}. {loss}"),
        };
        let edits = Vec::from_iter(enabled.and_then(switch_off));
        model::Plugin {
            name: id.clone(),
            folder: self.folder.clone(),
            scope: Scope::Global,
            files: files.collect(),
            advice,
            edits,
        }
    }
}

/// The edit that sets `enabled` to false. `None` if the line has other text too, because that text may be a secret.
fn switch_off(enabled: Setting) -> Option<Adjustment> {
    let (file, document) = enabled.layer.file.as_ref()?;
    let line = document.line_at(enabled.node.span.start);
    let written = document.text[document.line_span(line)].trim_end();
    let is_alone = written.split_whitespace().collect::<String>() == "enabled=true";
    is_alone.then(|| Adjustment::Lines {
        file: file.clone(),
        lines: line..line + 1,
        text: written.replace("true", "false"),
    })
}

pub fn read_manifest(loader: &mut Loader, folder: &str) -> Option<Json> {
    read_first(loader, folder, &MANIFESTS)
}

/// Codex reads only the first manifest that exists, even if it is invalid.
fn read_first(loader: &mut Loader, folder: &str, names: &[&str]) -> Option<Json> {
    let mut files = names.iter().map(|name| path::join(folder, name));
    let file = files.find(|file| loader.probe(file, FileKind::Settings) == Kind::File)?;
    loader.consult(&file, Purpose::Manifest);
    let document = loader.read(&file).ok().filter(|document| !document.had_bom && document.misencoding.is_none())?;
    let manifest = Json::parse(&file, &document).ok().filter(Json::is_object)?;
    manifest.get("name").is_none_or(|name| name.text().is_some()).then_some(manifest)
}

/// The name of the plugin in this folder, which becomes a prefix of the name of every skill below it.
pub fn name_at(loader: &mut Loader, folder: &str) -> Option<String> {
    let name = read_manifest(loader, folder)?.text_at("name").filter(|name| !name.trim().is_empty());
    Some(name.unwrap_or_else(|| path::name(folder).to_owned()))
}
