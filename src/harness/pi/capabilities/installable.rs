//! What a package or a skill would do once it is installed.

use super::resources;
use crate::harness::Loader;
use crate::harness::capabilities::plugin_files;
use crate::harness::capabilities::{named, words};
use crate::harness::pi::manifest::Manifest;
use crate::harness::pi::packages::Package;
use crate::harness::pi::resource_kind::Resource;
use crate::harness::pi::scan::{Want, scan};
use crate::harness::pi::settings::Scopes;
use crate::harness::pi::setup::Pi;
use crate::harness::pi::{package_files, patterns, skills};
use crate::model::{CapabilityKind, FileKind, Installable, Location, Purpose, Scope, Skip};
use crate::phrase;
use crate::platform::path;
use crate::source::Kind;
use crate::text::json::Json;

const INSTALL_SCRIPTS: [&str; 3] = ["preinstall", "install", "postinstall"];

/// npm runs these too in a git clone, but not for a package from the registry.
const CLONE_SCRIPTS: [&str; 4] = ["prepublish", "preprepare", "prepare", "postprepare"];

/// Code that contains one of these strings is a pi extension. The folder name `extensions` is not enough, because many
/// programs use it.
const EXTENSION_SIGNS: [&str; 5] = ["pi-coding-agent", "(pi)", "(pi:", "pi.on(\"", " pi.register"];

/// How many dependencies are listed by name. The rest are only counted.
const DEPENDENCIES_SHOWN: usize = 40;

pub fn find(pi: &Pi, loader: &mut Loader, is_packed: bool) -> Option<Installable> {
    let (root, file) = (loader.cwd, path::join(loader.cwd, "package.json"));
    let is_packed = is_packed && loader.disk.kind(&file) != Kind::Missing;
    let is_for_pi = is_for_pi(loader, &file);
    if !is_for_pi && !is_packed {
        return None;
    }
    let json = plugin_files::read_json(loader, &file);
    let (scopes, packages) = (Scopes { global: None, project: None }, [Package::in_folder(root)]);
    skills::of_packages(pi, loader, &scopes, &packages);
    let files = |loader: &mut Loader, kind| package_files::collect(pi, loader, &packages[0], kind).into_iter();
    for (file, _) in files(loader, Resource::Prompts) {
        loader.skip_with_text(&file, FileKind::Template, Scope::Project, Skip::template());
    }
    for (file, _) in files(loader, Resource::Extensions) {
        // pi loads a local folder without resources as one extension. It does not do that with a package from npm.
        let file = if file == root { entry_point(loader, json.as_ref()).filter(|_| !is_packed) } else { Some(file) };
        let Some(file) = file else { continue };
        loader.consult(&file, Purpose::Extension);
        resources::extension(loader, file, None);
    }

    let mut installable =
        plugin_files::installable(if is_for_pi { "pi package" } else { "npm package" }, json.as_ref());
    if let Some(json) = &json {
        install_scripts(loader, json, is_packed);
        installable.name = installable.name.map(|name| match json.text_at("version") {
            Some(version) => format!("{name}@{version}"),
            None => name,
        });
        let main = entry_point(loader, Some(json)).filter(|_| !is_for_pi && loader.stack.extensions().next().is_none());
        let text = "the package's code, which runs only if another program imports it";
        installable.not_read.extend(main.map(|file| (text.to_owned(), Location::file(&file))));
        installable.not_read.extend(dependencies(json));
        installable.not_read.extend(missing_resources(loader));
    }
    Some(installable)
}

fn entry_point(loader: &Loader, json: Option<&Json>) -> Option<String> {
    let main = json.and_then(|json| json.text_at("main"));
    let ways = main.iter().map(String::as_str).chain(["index.ts", "index.js"]);
    ways.map(|way| path::resolve(loader.cwd, way)).find(|file| loader.disk.kind(file) == Kind::File)
}

/// Whether this `package.json` belongs to a pi package. Records nothing, because most belong to ordinary projects.
fn is_for_pi(loader: &Loader, file: &str) -> bool {
    if let Ok(document) = loader.disk.read(file) {
        let is_declared = match Json::parse(file, &document) {
            Ok(json) => {
                let keywords = json.get("keywords").map(|list| words(&list)).unwrap_or_default();
                json.get("pi").is_some_and(|manifest| manifest.is_object()) || keywords.contains(&"pi-package".into())
            }
            Err(_) => document.text.contains("\"pi\""),
        };
        if is_declared {
            return true;
        }
    }
    let mut scratch = Loader::new(loader.disk, loader.cwd, None);
    let files = scan(&mut scratch, &path::join(loader.cwd, "extensions"), Want::Extensions, Scope::Project);
    let mut code = files.iter().filter_map(|file| loader.disk.read(file).ok());
    code.any(|code| EXTENSION_SIGNS.iter().any(|sign| code.text.contains(sign)))
}

fn install_scripts(loader: &mut Loader, json: &Json, is_packed: bool) {
    for (name, script) in json.members_at("scripts") {
        let when = match name.as_str() {
            name if INSTALL_SCRIPTS.contains(&name) => "when npm installs the package",
            name if CLONE_SCRIPTS.contains(&name) && !is_packed => "when the package is installed from git",
            _ => continue,
        };
        let key = named(format!("scripts.{name}"), &script);
        loader.report_setting(CapabilityKind::RunsCode, true, key, words(&script), when);
    }
    let recipe = path::join(loader.cwd, "binding.gyp");
    if loader.exists(&recipe, FileKind::Other) {
        let what = "npm builds this with node-gyp when it installs the package, which can run any command";
        loader.capability(CapabilityKind::RunsCode, true, vec![Location::file(&recipe)], what);
    }
}

fn dependencies(json: &Json) -> Option<(String, Location)> {
    let tables: Vec<_> = ["dependencies", "optionalDependencies"].iter().filter_map(|key| json.get(key)).collect();
    let mut names = Vec::new();
    for (name, range) in tables.iter().flat_map(Json::members) {
        // With a URL, a repository or an alias, the name does not say what is installed.
        let source = range.text().filter(|range| range.contains([':', '/']));
        names.push(source.map_or(name.clone(), |source| format!("{name} (from {source})")));
    }
    let list = phrase::some_of(&names, DEPENDENCIES_SHOWN);
    let text = format!("its dependencies, which can have install scripts and code of their own: {list}");
    tables.first().filter(|_| !names.is_empty()).map(|table| (text, table.place()))
}

/// The resources that the manifest lists but the package lacks. A build or a dependency may supply them later.
fn missing_resources(loader: &mut Loader) -> Vec<(String, Location)> {
    let Some(manifest) = Manifest::read(loader, loader.cwd) else { return Vec::new() };
    let mut missing = Vec::new();
    for item in Resource::ALL.iter().filter_map(|kind| manifest.list(kind.key())).flatten() {
        let target = path::resolve(loader.cwd, &item.text);
        let is_path = !patterns::has_sign(&item.text) && !patterns::has_wildcard(&item.text);
        if is_path && loader.disk.repo.contains(&target) && loader.disk.kind(&target) == Kind::Missing {
            let text = format!("{}, which the manifest lists but the package does not contain", item.text);
            missing.push((text, item.json.place()));
        }
    }
    missing
}
