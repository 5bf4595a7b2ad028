//! The packages, extensions and MCP servers that are currently configured.

use crate::harness::Loader;
use crate::harness::pi::extensions;
use crate::harness::pi::packages::{self, Package};
use crate::harness::pi::settings::Scopes;
use crate::harness::pi::setup::Pi;
use crate::harness::pi::tools;
use crate::model::{Owner, OwnerKind, Scope, Stack};
use crate::platform::path;
use crate::text::json::Json;

pub struct Installed {
    pub scopes: Scopes,
    pub packages: Vec<(Owner, Package)>,
    /// Each entry point with its owner, which is its package, or else the extension itself.
    pub extensions: Vec<(Owner, String)>,
    /// Like `extensions`, for the extensions that a setting disables.
    pub inactive: Vec<(Owner, String)>,
    /// The enabled MCP servers.
    pub servers: Vec<Server>,
    /// The active tools of built-in extensions, which a setting or a flag asked for.
    pub requested: Vec<String>,
}

pub struct Server {
    pub owner: Owner,
    /// Its config entries, each with its file. A project entry that only overrides some keys precedes the global one.
    entries: Vec<(String, Json)>,
}

impl Installed {
    pub fn read(pi: &Pi, loader: &mut Loader, stack: &Stack) -> Self {
        let mut scopes = Scopes::global(pi, loader);
        if stack.trust.trusted {
            scopes.add_project(pi, loader);
        }
        let packages = packages::resolve(pi, loader, &scopes);
        let found = extensions::all(pi, loader, &scopes, &packages);
        let servers = if extensions::has_mcp(pi, loader, &scopes) { servers(loader, &scopes) } else { Vec::new() };
        let asked_for = tools::select(pi, loader, &scopes);
        let requested = extensions::requested(pi, loader, &scopes, &asked_for);
        let packages = packages.into_iter().map(|package| (owner_of(loader, &package), package)).collect();
        let mut installed = Self { scopes, packages, extensions: Vec::new(), inactive: Vec::new(), servers, requested };
        for extension in found {
            let (name, file) = (loader.show(&extension.path), extension.path);
            let own =
                Owner { kind: OwnerKind::Extension, name, path: Some(file.clone()), scope: Some(extension.scope) };
            let owner = installed.package_of(&file).map_or(own, |(owner, _)| owner.clone());
            let list = if extension.off.is_none() { &mut installed.extensions } else { &mut installed.inactive };
            list.push((owner, file));
        }
        installed
    }

    /// The innermost package that contains `file`.
    pub fn package_of(&self, file: &str) -> Option<&(Owner, Package)> {
        let holds =
            |(_, package): &&(Owner, Package)| package.root.as_ref().is_some_and(|root| path::contains(root, file));
        self.packages.iter().rev().filter(holds).max_by_key(|(_, package)| package.root.as_ref().map(String::len))
    }

    /// The server that provides `tool`. The longest match wins, because one server's name may start with another's.
    pub fn server_of(&self, tool: &str) -> Option<&Server> {
        let has_tool =
            |server: &&Server| tool.strip_prefix(&server.namespace()).is_some_and(|rest| rest.starts_with("__"));
        self.servers.iter().filter(has_tool).max_by_key(|server| server.owner.name.len())
    }
}

impl Server {
    pub fn namespace(&self) -> String {
        format!("mcp__{}", self.owner.name.replace('-', "_"))
    }

    /// A key's value, and the file that sets it.
    pub fn get(&self, key: &str) -> Option<(&String, Json)> {
        self.entries.iter().find_map(|(file, entry)| Some((file, entry.get(key)?)))
    }

    /// Whether pi sends the definitions of some of its tools with every request.
    pub fn declares_tools(&self) -> bool {
        ["exposure", "toolExposure"]
            .iter()
            .filter_map(|key| self.get(key))
            .any(|(_, value)| value.raw().contains("\"direct\""))
    }

    pub fn exposure(&self) -> Option<String> {
        self.get("exposure")?.1.text()
    }
}

fn owner_of(loader: &Loader, package: &Package) -> Owner {
    let name = package.name(loader);
    Owner { kind: OwnerKind::Package, name, path: package.root.clone(), scope: Some(package.scope) }
}

fn servers(loader: &mut Loader, scopes: &Scopes) -> Vec<Server> {
    let (mut servers, mut overrides) = (Vec::<Server>::new(), rustc_hash::FxHashMap::default());
    for settings in scopes.iter() {
        let file = path::join(&settings.base, "mcp.json");
        for (name, entry) in extensions::mcp_servers(loader, settings) {
            let is_whole = ["command", "url", "type"].iter().any(|key| entry.get(key).is_some());
            let mut entries = vec![(file.clone(), entry)];
            if settings.scope == Scope::Project {
                overrides.insert(name.clone(), (!is_whole).then(|| entries[0].clone()));
            } else if let Some(project) = overrides.remove(&name) {
                let Some(project) = project else { continue };
                entries.insert(0, project);
            }
            if is_whole {
                let owner =
                    Owner { kind: OwnerKind::Server, name, path: Some(file.clone()), scope: Some(settings.scope) };
                servers.push(Server { owner, entries });
            }
        }
    }
    servers.retain(|server| server.get("enabled").and_then(|(_, enabled)| enabled.boolean()) != Some(false));
    servers
}
