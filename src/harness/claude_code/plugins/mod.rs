//! The layout of a plugin: where its skills, commands, subagents, output styles, hooks and servers are.

mod faults;
pub mod installed;
pub mod marketplaces;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::header::Header;
use super::scan;
use crate::harness::Loader;
use crate::harness::capabilities::plugin_files::{self, one_or_many, read_json, unwrapped};
use crate::model::FileKind;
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
    /// The name without the plugin's prefix. The names of subfolders are joined with colons.
    pub name: String,
    /// The description that the manifest gives a command.
    pub description: Option<String>,
    /// Whether this is a command whose text is written in the manifest. If so, `file` is the manifest.
    pub is_inline: bool,
}

impl Part {
    fn new(file: String, name: String) -> Self {
        Self { file, name, description: None, is_inline: false }
    }
}

impl Plugin {
    /// Reads the plugin in `root`. A plugin without a manifest is named after its marketplace entry, or else its
    /// folder.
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
        let values = self.declared(key).into_iter().flat_map(one_or_many);
        values.filter_map(|way| plugin_files::locate(loader, &self.root, &way)).collect()
    }

    /// Whether the plugin's folder is the marketplace's root, and its marketplace entry lists which skills belong to
    /// it.
    pub fn shares_folder(&self) -> bool {
        let is_at_top = |entry: &Json| matches!(entry.text_at("source").as_deref(), Some("." | "./"));
        self.manifests.last().is_some_and(|entry| is_at_top(entry) && entry.get("skills").is_some())
    }

    fn first_manifest_has(&self, key: &str) -> bool {
        self.manifests.first().is_some_and(|manifest| manifest.get(key).is_some())
    }

    /// Returns the skills in the default folder and in the manifests' `skills`. Without that folder and without
    /// `skills` in the first manifest, the plugin's own folder may be a skill.
    pub fn skills(&self, loader: &mut Loader) -> Vec<Part> {
        let default = path::join(&self.root, "skills");
        let own = if loader.disk.exists(&default) || self.first_manifest_has("skills") {
            skills_in(loader, &default)
        } else {
            Vec::from_iter(one_skill(loader, &self.root))
        };
        own.into_iter().chain(self.declared_skills(loader)).unique_by(|part| part.file.clone()).collect()
    }

    pub fn declared_skills(&self, loader: &mut Loader) -> Vec<Part> {
        self.declared_paths(loader, "skills").iter().flat_map(|folder| skills_in(loader, folder)).collect()
    }

    pub fn commands(&self, loader: &mut Loader) -> Vec<Part> {
        let mut parts = self.files(loader, "commands", "commands", ".md", FileKind::Skill);
        // `commands` may also be a table that maps each command's name to a file or to inline text.
        for (name, command) in self.declared("commands").iter().flat_map(Json::members) {
            let (description, source) = (command.text_at("description"), command.get("source"));
            let is_inline = source.is_none();
            let file = match source {
                Some(way) => {
                    plugin_files::locate(loader, &self.root, &way).filter(|file| loader.exists(file, FileKind::Skill))
                }
                None => description.as_ref().map(|_| command.place().path),
            };
            parts.extend(file.map(|file| Part { file, name, description, is_inline }));
        }
        parts.sort_by_key(|part| part.is_inline);
        parts
    }

    pub fn subagents(&self, loader: &mut Loader) -> Vec<Part> {
        self.files(loader, "agents", "agents", ".md", FileKind::Template)
    }

    pub fn output_styles(&self, loader: &mut Loader) -> Vec<Part> {
        self.files(loader, "outputStyles", "output-styles", ".md", FileKind::Template)
    }

    pub fn workflows(&self, loader: &mut Loader) -> Vec<Part> {
        self.files(loader, "workflows", "workflows", ".js", FileKind::Template)
    }

    /// Returns the files for one key of the manifest. Paths in the first manifest replace the default folder, and paths
    /// in a second manifest are added.
    fn files(&self, loader: &mut Loader, key: &str, default: &str, ending: &str, role: FileKind) -> Vec<Part> {
        let default = (!self.first_manifest_has(key)).then(|| path::join(&self.root, default));
        // Only workflows stay in the order of the disk.
        let is_as_listed = key == "workflows";
        let mut parts = Vec::new();
        for top in default.into_iter().chain(self.declared_paths(loader, key)) {
            let (base, mut files) = match loader.probe(&top, role) {
                Kind::File => (path::parent(&top), vec![top.clone()]),
                _ if is_as_listed => (top.as_str(), scan::files_as_listed(loader, &top, role)),
                _ => (top.as_str(), scan::files_below(loader, &top, role)),
            };
            files.retain(|file| file.to_ascii_lowercase().ends_with(ending));
            if role == FileKind::Skill {
                files = by_folder(files);
            } else if !is_as_listed {
                files.sort_by_cached_key(|file| scan::collation_key(path::name(file)));
            }
            parts.extend(named(base, &files, ending, role == FileKind::Skill));
        }
        parts.into_iter().unique_by(|part| part.file.clone()).collect()
    }

    /// The plugin's hooks, as tables keyed by event.
    pub fn hooks(&self, loader: &mut Loader) -> Vec<Json> {
        self.tables(loader, "hooks", HOOKS)
    }

    /// The plugin's MCP servers, as tables keyed by name.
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

/// The order of commands: each folder's entries by name, and then the files grouped by folder.
fn by_folder(mut files: Vec<String>) -> Vec<String> {
    files.sort_by_cached_key(|file| path::forward_slashes(file).split('/').map(scan::collation_key).collect_vec());
    let mut folders = IndexMap::<_, Vec<_>>::new();
    for file in files {
        folders.entry(path::parent(&file).to_owned()).or_default().push(file);
    }
    folders.into_values().flatten().collect()
}

/// Names each file after its path relative to `base`. For commands, a file in a folder that has a `SKILL.md` is
/// replaced by that `SKILL.md`, which is named after the folder.
fn named(base: &str, files: &[String], ending: &str, are_commands: bool) -> Vec<Part> {
    let skills = files.iter().filter(|file| are_commands && path::name(file).eq_ignore_ascii_case(SKILL));
    let skills: FxHashMap<_, _> = skills.map(|file| (path::parent(file), file)).collect();
    let mut parts = Vec::new();
    for file in files {
        let (file, way) = match path::ancestors(path::parent(file)).filter_map(|it| skills.get_key_value(it)).last() {
            None => (file, path::relative(base, file.strip_suffix(ending).unwrap_or(file))),
            Some((folder, _)) if *folder != path::parent(file) => continue,
            Some((folder, skill)) if *folder == base => (*skill, path::name(folder).to_owned()),
            Some((folder, skill)) => (*skill, path::relative(base, folder)),
        };
        parts.push(Part::new(file.clone(), way.replace('/', ":")));
    }
    parts
}

/// Returns `top` as one skill if it has a `SKILL.md`, or else the skills in its subfolders.
fn skills_in(loader: &mut Loader, top: &str) -> Vec<Part> {
    if let Some(skill) = one_skill(loader, top) {
        return vec![skill];
    }
    let mut skills = Vec::new();
    for folder in subfolders(loader, top) {
        let file = path::join(&folder, SKILL);
        if loader.exists(&file, FileKind::Skill) {
            skills.push(Part::new(file, dashed(path::name(&folder))));
        }
    }
    skills.sort_by_cached_key(|skill| scan::collation_key(&skill.name));
    skills
}

/// Returns the skill whose `SKILL.md` is directly in `folder`. Unlike a plugin's other skills, this one takes its name
/// from its frontmatter.
fn one_skill(loader: &mut Loader, folder: &str) -> Option<Part> {
    let file = Some(path::join(folder, SKILL)).filter(|file| loader.exists(file, FileKind::Skill))?;
    let name =
        loader.peek(&file).and_then(|document| Header::of(&document).scalar("name")).filter(|name| !name.is_empty());
    Some(Part::new(file, dashed(name.as_deref().unwrap_or(path::name(folder)))))
}

/// The name with a dash for each UTF-16 unit that is not an ASCII letter, a digit or `_`.
pub fn dashed(name: &str) -> String {
    let kept = |unit: u16| u8::try_from(unit).ok().filter(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    name.encode_utf16().map(|unit| kept(unit).map_or('-', char::from)).collect()
}

pub fn subfolders(loader: &mut Loader, top: &str) -> Vec<String> {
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
