//! The layout of a plugin: where its skills, commands, subagents, output styles, hooks and servers are.

use itertools::Itertools;

use super::header::Header;
use super::scan;
use crate::harness::Loader;
use crate::harness::capabilities::plugin_files::{self, one_or_many, read_json, unwrapped};
use crate::model::{Document, FileKind};
use crate::platform::path;
use crate::source::Kind;
use crate::text::json::Json;

pub const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
pub const MANIFEST: &str = ".claude-plugin/plugin.json";
pub const HOOKS: &str = "hooks/hooks.json";
const SKILL: &str = "SKILL.md";

pub struct Plugin {
    pub root: String,
    /// The prefix of the names of its skills, commands and subagents.
    pub name: String,
    /// `plugin.json`, then the plugin's entry in its marketplace, which takes the same keys.
    pub manifests: Vec<Json>,
}

/// A skill, a command, a subagent or an output style.
pub struct Part {
    pub file: String,
    /// Without the plugin's prefix. Subfolders are joined with colons.
    pub name: String,
}

impl Plugin {
    /// A plugin needs no manifest. It then has the name of its entry, or of its folder.
    pub fn read(loader: &mut Loader, root: &str, entry: Option<Json>) -> Self {
        let manifests: Vec<_> = read_json(loader, &path::resolve(root, MANIFEST)).into_iter().chain(entry).collect();
        let name = manifests.iter().find_map(|manifest| manifest.text_at("name"));
        Self { root: root.to_owned(), name: name.unwrap_or_else(|| path::name(root).to_owned()), manifests }
    }

    /// The values that the manifests give for a key.
    pub fn declared(&self, key: &str) -> Vec<Json> {
        let tables = self.manifests.iter().flat_map(|manifest| [Some(manifest.clone()), manifest.get("experimental")]);
        tables.filter_map(|table| table?.get(key)).collect()
    }

    fn declared_paths(&self, loader: &mut Loader, key: &str) -> Vec<String> {
        let mut paths = Vec::new();
        for value in self.declared(key).into_iter().flat_map(one_or_many) {
            // Commands may be a table of names, each with its file under `source`.
            let sources = value.members().into_iter().filter_map(|(_, command)| command.get("source"));
            paths.extend(sources.chain([value]).filter_map(|way| plugin_files::locate(loader, &self.root, &way)));
        }
        paths
    }

    /// The manifest's `skills` add to the default folder. Each is a folder of skills, or one skill.
    pub fn skills(&self, loader: &mut Loader) -> Vec<Part> {
        let mut folders = subfolders(loader, &path::join(&self.root, "skills"));
        for folder in self.declared_paths(loader, "skills") {
            if loader.exists(&path::join(&folder, SKILL), FileKind::Skill) {
                folders.push(folder);
            } else {
                folders.extend(subfolders(loader, &folder));
            }
        }
        folders.retain(|folder| loader.exists(&path::join(folder, SKILL), FileKind::Skill));
        if folders.is_empty() && loader.exists(&path::join(&self.root, SKILL), FileKind::Skill) {
            folders.push(self.root.clone());
        }
        let mut skills = Vec::new();
        for folder in folders.into_iter().unique() {
            let file = path::join(&folder, SKILL);
            let own_name = |document: std::sync::Arc<Document>| Header::of(&document).text("name");
            let name = (folder == self.root).then(|| loader.peek(&file).and_then(own_name)).flatten();
            skills.push(Part { name: name.unwrap_or_else(|| path::name(&folder).to_owned()), file });
        }
        skills
    }

    pub fn commands(&self, loader: &mut Loader) -> Vec<Part> {
        self.markdown(loader, "commands", "commands", FileKind::Skill)
    }

    pub fn subagents(&self, loader: &mut Loader) -> Vec<Part> {
        self.markdown(loader, "agents", "agents", FileKind::Template)
    }

    pub fn output_styles(&self, loader: &mut Loader) -> Vec<Part> {
        self.markdown(loader, "outputStyles", "output-styles", FileKind::Template)
    }

    /// The manifest's files and folders replace the default folder.
    fn markdown(&self, loader: &mut Loader, key: &str, default: &str, role: FileKind) -> Vec<Part> {
        let is_declared = !self.declared(key).is_empty();
        let tops = if is_declared { self.declared_paths(loader, key) } else { vec![path::join(&self.root, default)] };
        let mut parts = Vec::new();
        for top in tops {
            let (base, files) = match loader.probe(&top, role) {
                Kind::File => (path::parent(&top), vec![top.clone()]),
                _ => (top.as_str(), scan::files_below(loader, &top, role)),
            };
            for file in files {
                let name = path::relative(base, &file).strip_suffix(".md").map(|way| way.replace('/', ":"));
                parts.extend(name.map(|name| Part { file, name }));
            }
        }
        parts.into_iter().unique_by(|part| part.file.clone()).collect()
    }

    /// Tables of events.
    pub fn hooks(&self, loader: &mut Loader) -> Vec<Json> {
        self.tables(loader, "hooks", HOOKS)
    }

    /// Tables of MCP servers.
    pub fn servers(&self, loader: &mut Loader) -> Vec<Json> {
        self.tables(loader, "mcpServers", ".mcp.json")
    }

    pub fn language_servers(&self, loader: &mut Loader) -> Vec<Json> {
        self.tables(loader, "lspServers", ".lsp.json")
    }

    /// The commands that run in the background.
    pub fn monitors(&self, loader: &mut Loader) -> Vec<Json> {
        self.tables(loader, "monitors", "monitors/monitors.json").into_iter().flat_map(one_or_many).collect()
    }

    pub fn settings(&self, loader: &mut Loader) -> Vec<Json> {
        self.tables(loader, "settings", "settings.json")
    }

    fn tables(&self, loader: &mut Loader, key: &str, default: &str) -> Vec<Json> {
        let configs = plugin_files::configs(loader, &self.root, &[default], self.declared(key));
        configs.into_iter().map(|config| unwrapped(config, key)).collect()
    }
}

fn subfolders(loader: &mut Loader, top: &str) -> Vec<String> {
    let mut folders = Vec::new();
    if loader.probe(top, FileKind::Skill) != Kind::Folder {
        return folders;
    }
    for child in loader.list(top).iter() {
        let folder = path::join(top, &child.name);
        if loader.follow(&folder, child, FileKind::Other) == Kind::Folder {
            folders.push(folder);
        }
    }
    folders
}
