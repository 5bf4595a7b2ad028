//! Finds the folder of a plugin from Claude Code's records of the user's marketplaces and installs.

use rustc_hash::FxHashMap;

use super::MARKETPLACE;
use crate::harness::Loader;
use crate::harness::capabilities::plugin_files::{one_or_many, read_json};
use crate::harness::claude_code::layout::Layout;
use crate::platform::path;
use crate::source::Kind;
use crate::text::json::Json;

pub struct Marketplaces {
    known: FxHashMap<String, Json>,
    /// The installs of each plugin, by its id.
    installs: FxHashMap<String, Json>,
    catalogs: FxHashMap<String, Option<Catalog>>,
}

struct Catalog {
    root: String,
    /// Whether the marketplace's plugins load from its own folder, without being copied.
    is_in_place: bool,
    /// The folder that holds each plugin whose `source` is only a name.
    plugin_root: String,
    entries: FxHashMap<String, Json>,
}

pub struct Located {
    pub root: String,
    /// The plugin's entry in its marketplace.
    pub entry: Json,
    /// A link to one of the plugin's skills must not lead outside this folder.
    pub bounds: String,
}

impl Marketplaces {
    pub fn read(config: &str, loader: &mut Loader) -> Self {
        let mut read = |name: &str| read_json(loader, &path::resolve(config, &format!("plugins/{name}.json")));
        let members = |table: Option<Json>| table.iter().flat_map(Json::members).collect();
        Self {
            known: members(read("known_marketplaces")),
            installs: members(read("installed_plugins").and_then(|records| records.get("plugins"))),
            catalogs: FxHashMap::default(),
        }
    }

    pub fn locate(&mut self, name: &str, market: &str, layout: &Layout, loader: &mut Loader) -> Option<Located> {
        let known = self.known.get(market)?;
        let catalog =
            self.catalogs.entry(market.to_owned()).or_insert_with(|| Catalog::read(known, loader)).as_ref()?;
        let entry = catalog.entries.get(name)?.clone();
        let in_place = entry.text_at("source").filter(|_| catalog.is_in_place);
        let root = match &in_place {
            Some(way) => {
                let base = if way.starts_with('.') { &catalog.root } else { &catalog.plugin_root };
                Some(path::resolve(base, way)).filter(|root| path::contains(&catalog.root, root))?
            }
            None => {
                let installs = one_or_many(self.installs.get(&format!("{name}@{market}"))?.clone());
                let install = installs.iter().find(|install| applies(install, layout, loader))?;
                path::resolve(&catalog.root, &install.text_at("installPath")?)
            }
        };
        let bounds = loader.disk.real(if in_place.is_some() { &catalog.root } else { &root });
        (loader.disk.kind(&root) == Kind::Folder).then_some(Located { root, entry, bounds })
    }
}

/// Whether an install applies here. An install for a project applies anywhere in that project's repository.
fn applies(install: &Json, layout: &Layout, loader: &Loader) -> bool {
    if matches!(install.text_at("scope").as_deref(), None | Some("user" | "managed")) {
        return true;
    }
    install.text_at("projectPath").is_some_and(|project| {
        let project = path::resolve(loader.cwd, &project);
        path::equal(&Layout::around(&Loader::new(loader.disk, &project, None)).main, &layout.main)
    })
}

impl Catalog {
    fn read(known: &Json, loader: &mut Loader) -> Option<Self> {
        let location = path::resolve(loader.cwd, &known.text_at("installLocation")?);
        // A marketplace that was added by its URL is one file.
        let is_file = loader.disk.kind(&location) == Kind::File;
        let json = read_json(loader, &if is_file { location.clone() } else { path::resolve(&location, MARKETPLACE) })?;
        let root = if is_file { path::parent(path::parent(&location)).to_owned() } else { location };
        let kind = known.get("source").and_then(|source| source.text_at("source"));
        let shared = json.get("metadata").and_then(|metadata| metadata.text_at("pluginRoot")).unwrap_or_default();
        let entries = json.get("plugins")?.items()?.into_iter().rev();
        Some(Self {
            is_in_place: matches!(kind.as_deref(), Some("directory" | "file")),
            plugin_root: path::resolve(&root, &shared),
            entries: entries.filter_map(|entry| Some((entry.text_at("name")?, entry))).collect(),
            root,
        })
    }
}
