//! Resolves the `packages` setting and the `-e` sources: which packages are used, and where they are installed.

use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use super::dialect::git_source::{self, GitSource};
use super::dialect::npm;
use super::manifest;
use super::settings::{self, Scopes, Settings};
use super::setup::{self, Pi};
use super::version::Feature;
use crate::harness::{Loader, dialect};
use crate::model::{self, FileKind, Location, MisreadingKind, Scope};
use crate::platform::path;
use crate::source::Chooser;
use crate::text::json::Json;

pub struct Package {
    pub source: String,
    pub scope: Scope,
    /// The entry in the settings. If it is an object, it filters the package's resources.
    entry: Option<Json>,
    pub origin: Origin,
    /// The package's folder, or `None` if it is not installed.
    pub root: Option<String>,
}

#[derive(Clone)]
pub enum Origin {
    Npm { name: String, version: Option<String> },
    Git(GitSource),
    Local(String),
}

impl Package {
    fn new(pi: &Pi, source: String, scope: Scope, base: &str, entry: Option<Json>) -> Self {
        let is_remote = ["git:", "github:", "http:", "https:", "ssh:"]
            .iter()
            .any(|scheme| dialect::trim(&source).starts_with(scheme));
        let origin = if let Some(spec) = source.strip_prefix("npm:") {
            let (name, version) = npm::split_spec(dialect::trim(spec));
            Origin::Npm { name, version }
        } else {
            let git = is_remote.then(|| git_source::parse(&source)).flatten();
            git.map_or_else(|| Origin::Local(pi.locate(base, &source)), Origin::Git)
        };
        Self { source, scope, entry, origin, root: None }
    }

    /// The package whose files are in this folder.
    pub fn in_folder(folder: &str) -> Self {
        let (source, root) = (folder.to_owned(), Some(folder.to_owned()));
        Self { origin: Origin::Local(source.clone()), source, scope: Scope::Project, entry: None, root }
    }

    pub fn place(&self) -> Option<Location> {
        Some(self.filter().and_then(|filter| filter.get("source")).as_ref().or(self.entry.as_ref())?.place())
    }

    /// The source as it is written, unless the settings are a link to a private file.
    pub fn shown_source(&self, loader: &Loader) -> String {
        match self.place().filter(|place| loader.disk.origin(&place.path, Chooser::User) == model::Origin::Private) {
            Some(place) => format!("the one at {}", place.cited_as(&loader.show(&place.path))),
            None => self.source.clone(),
        }
    }

    pub fn filter(&self) -> Option<&Json> {
        self.entry.as_ref().filter(|entry| entry.is_object())
    }

    /// Whether the entry has `autoload: false`, so that it only adds or removes single files.
    pub fn is_partial(&self) -> bool {
        self.filter().and_then(|filter| filter.get("autoload")?.boolean()) == Some(false)
    }

    pub fn is_local(&self) -> bool {
        matches!(self.origin, Origin::Local(_))
    }

    pub fn is_out_of_sight(&self, loader: &Loader) -> bool {
        matches!(&self.origin, Origin::Local(root) if loader.is_out_of_sight(&self.source, root))
    }

    /// A git source is named by its host and path only, because its full address may contain a password.
    pub fn name(&self, loader: &Loader) -> String {
        match &self.origin {
            Origin::Local(root) => loader.show(root),
            _ => self.identity(),
        }
    }

    fn identity(&self) -> String {
        match &self.origin {
            Origin::Npm { name, .. } => format!("npm:{name}"),
            Origin::Git(git) => format!("git:{}/{}", git.host, git.path),
            Origin::Local(root) => format!("local:{}", path::key(root)),
        }
    }
}

pub fn resolve(pi: &Pi, loader: &mut Loader, scopes: &Scopes) -> Vec<Package> {
    let (mut packages, mut positions) = (Vec::<Package>::new(), FxHashMap::default());
    for settings in scopes.iter() {
        for mut package in entries(pi, loader, settings) {
            package.root = installed(loader, &package.origin, &managed_root(&package.origin, &settings.base));
            note_if_missing(loader, &package);
            let position = *positions.entry(package.identity()).or_insert(packages.len());
            match packages.get_mut(position) {
                None => packages.push(package),
                Some(earlier) if package.scope == Scope::Project => *earlier = package,
                Some(earlier) if earlier.scope == Scope::Project && earlier.is_partial() => {
                    earlier.root.clone_from(&package.root);
                    packages.push(package);
                }
                Some(_) => {}
            }
        }
    }
    for source in pi.flags.extension.iter().filter(|source| !setup::is_built_in(pi, source)) {
        let mut package = Package::new(pi, source.clone(), Scope::Flag, loader.cwd, None);
        let root = temporary_root(pi, &package.origin, &pi.agent_dir(loader.cwd).unwrap_or_default());
        package.root = installed(loader, &package.origin, &root);
        if package.root.is_none() && package.is_local() && !source.starts_with("github:") {
            loader.refuse(
                None,
                format!("the extension -e {source} was not found: {root} does not exist"),
                "Correct the path.",
            );
        }
        packages.push(package);
    }
    packages
}

/// pi installs a missing remote package, but silently ignores a missing local one.
fn note_if_missing(loader: &mut Loader, package: &Package) {
    if let (Origin::Local(root), None, false) = (&package.origin, &package.root, package.is_out_of_sight(loader)) {
        let message = format!("the package \"{}\" was not found: {} does not exist", package.source, loader.show(root));
        let fix = "Correct the path, which is relative to the settings file's folder, or put `npm:` or `git:` before the \
             name.";
        loader.misreading(MisreadingKind::UnmatchedPattern, Vec::from_iter(package.place()), message, fix);
    }
}

fn entries(pi: &Pi, loader: &mut Loader, settings: &Settings) -> Vec<Package> {
    let Some(value) = settings.get("packages").filter(|value| !value.is_null()) else { return Vec::new() };
    let package = |source, entry| Package::new(pi, source, settings.scope, &settings.base, Some(entry));
    let Some(entries) = value.items() else {
        return settings::strings(loader, "packages", &value)
            .into_iter()
            .map(|item| package(item.text, item.json))
            .collect();
    };
    let mut packages = Vec::new();
    for entry in entries {
        match entry.text().or_else(|| entry.text_at("source")) {
            _ if !loader.spend(1, || entry.place()) => break,
            Some(source) => packages.push(package(source, entry)),
            None => loader.refuse(Some(entry.place()), "a package has no `source`", "Add a `source` string to it."),
        }
    }
    packages
}

fn managed_root(origin: &Origin, base: &str) -> String {
    match origin {
        Origin::Npm { name, .. } => path::resolve(base, &format!("npm/node_modules/{name}")),
        Origin::Git(git) => path::resolve(base, &format!("git/{}/{}", git.host, git.path)),
        Origin::Local(root) => root.clone(),
    }
}

fn temporary_root(pi: &Pi, origin: &Origin, agent_dir: &str) -> String {
    let (kind, hashed, below) = match origin {
        Origin::Npm { name, .. } => ("npm".to_owned(), String::new(), format!("node_modules/{name}")),
        Origin::Git(git) => {
            let reference = git.reference.as_ref().filter(|_| pi.has(Feature::RefInTemporaryFolder));
            let hashed = reference.map_or(git.path.clone(), |reference| format!("{}@{reference}", git.path));
            (format!("git-{}", git.host), hashed, git.path.clone())
        }
        Origin::Local(root) => return root.clone(),
    };
    let digest = Sha256::digest(format!("{kind}-{hashed}"));
    let hash = crate::phrase::hex(&digest[..4]);
    path::resolve(agent_dir, &format!("tmp/extensions/{kind}/{hash}/{below}"))
}

fn installed(loader: &mut Loader, origin: &Origin, root: &str) -> Option<String> {
    if !loader.exists(root, FileKind::Other) {
        return None;
    }
    if let Origin::Npm { version, .. } = origin {
        let present = manifest::package_json(loader, root)?.text_at("version")?;
        if present.is_empty() || !npm::satisfies(&present, version.as_deref()) {
            return None;
        }
    }
    Some(root.to_owned())
}
