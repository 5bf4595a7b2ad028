//! The folders where Codex looks for skills, and the manifests of the plugins that hold them.

use semver::Version;

use crate::harness::Loader;
use crate::harness::codex::project::Project;
use crate::harness::codex::setup::Setup;
use crate::model::{FileKind, Purpose, Scope};
use crate::platform::path;
use crate::source::{Kind, Node};
use crate::text::json::Json;

/// The order of skills in the list. The user's own come last, so they are dropped first when the list is full.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Bundled,
    Admin,
    Project,
    User,
}

pub struct Root {
    pub folder: String,
    pub rank: Rank,
    /// For an installed plugin, the folder of its marketplace.
    pub marketplace: Option<String>,
}

impl Root {
    pub fn scope(&self) -> Scope {
        if self.rank == Rank::Project { Scope::Project } else { Scope::Global }
    }
}

/// The assumed Codex home, for the paths of bundled skills when the result must not depend on the user.
const ANY_CODEX_HOME: &str = "/home/user/.codex";

/// Lists the root folders in order. A skill that is in several of them belongs to the first.
pub fn find(setup: &Setup, loader: &mut Loader, project: &Project) -> Vec<Root> {
    let root = |folder: &str, below: &str, rank| Root { folder: path::join(folder, below), rank, marketplace: None };
    let codex_home = project.codex_home.as_deref();
    let mut roots = Vec::new();
    roots.extend(project.layer_folders.iter().rev().map(|folder| root(folder, "skills", Rank::Project)));
    roots.extend(codex_home.map(|folder| root(folder, "skills", Rank::User)));
    roots.extend(setup.home().map(|folder| root(folder, ".agents/skills", Rank::User)));
    if project.config.switched_off("skills.bundled.enabled").is_none() {
        roots.push(root(codex_home.unwrap_or(ANY_CODEX_HOME), "skills/.system", Rank::Bundled));
    }
    roots.extend(setup.system_folder().map(|folder| root(folder, "skills", Rank::Admin)));
    if let Some(home) = codex_home.filter(|_| project.config.switched_off("features.plugins").is_none()) {
        for key in project.config.enabled_in("plugins") {
            roots.extend(of_plugin(loader, home, key));
        }
    }
    roots.extend(project.chain.folders.iter().map(|folder| root(folder, ".agents/skills", Rank::Project)));
    roots
}

/// The skill folders of a plugin (`key` is `PLUGIN@MARKETPLACE`). Codex uses its `local` copy, or else the newest.
fn of_plugin(loader: &mut Loader, codex_home: &str, key: &str) -> Vec<Root> {
    let is_name = |name: &str| !name.starts_with('.') && !name.contains(['/', '\\', ':']);
    let Some((name, market)) = key.rsplit_once('@').filter(|(name, market)| is_name(name) && is_name(market)) else {
        return Vec::new();
    };
    let marketplace = path::join(codex_home, &format!("plugins/cache/{market}"));
    let copies = loader.list(&path::join(&marketplace, name));
    let copies = copies.iter().filter(|copy| copy.node == Node::Folder).map(|copy| copy.name.as_str());
    let Some(copy) = copies.max_by_key(|copy| (*copy == "local", Version::parse(copy).ok(), *copy)) else {
        loader.caveat(format!("The plugin {key} is not installed, so any skills that it adds are not shown."));
        return Vec::new();
    };
    let folder = path::join(&marketplace, &format!("{name}/{copy}"));
    let Some(manifest) = read_manifest(loader, &folder) else { return Vec::new() };
    let named = manifest.get("skills").map(|named| named.items().unwrap_or_else(|| vec![named])).unwrap_or_default();
    let named = named.iter().filter_map(|item| item.text()).filter(|way| way.starts_with("./") && !way.contains(".."));
    let mut folders: Vec<_> = named.map(|way| path::resolve(&folder, &way)).collect();
    if folders.is_empty() {
        folders.push(path::join(&folder, "skills"));
    }
    let root = |folder| Root { folder, rank: Rank::User, marketplace: Some(marketplace.clone()) };
    folders.into_iter().map(root).collect()
}

const MANIFESTS: [&str; 3] = [".codex-plugin/plugin.json", ".claude-plugin/plugin.json", ".cursor-plugin/plugin.json"];

/// Codex reads only the first manifest that exists, even if it is invalid.
pub fn read_manifest(loader: &mut Loader, folder: &str) -> Option<Json> {
    let mut files = MANIFESTS.iter().map(|name| path::join(folder, name));
    let file = files.find(|file| loader.probe(file, FileKind::Settings) == Kind::File)?;
    loader.consult(&file, Purpose::Manifest);
    let document = loader.read(&file).ok().filter(|document| !document.had_bom && document.misencoding.is_none())?;
    let manifest = Json::parse(&file, &document).ok().filter(Json::is_object)?;
    manifest.get("name").is_none_or(|name| name.text().is_some()).then_some(manifest)
}

/// The plugin's name becomes a prefix of the name of every skill in its folder.
pub fn plugin_name(loader: &mut Loader, folder: &str) -> Option<String> {
    let name = read_manifest(loader, folder)?.text_at("name").filter(|name| !name.trim().is_empty());
    Some(name.unwrap_or_else(|| path::name(folder).to_owned()))
}
