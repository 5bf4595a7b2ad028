//! Builds the settings edit that disables one skill or extension.

use serde_json::{Value, json};

use crate::harness::Loader;
use crate::harness::pi::manifest::Manifest;
use crate::harness::pi::owners::Installed;
use crate::harness::pi::packages::Package;
use crate::harness::pi::resource_kind::Resource;
use crate::harness::pi::settings::Settings;
use crate::model::{Adjustment, Key, Scope};
use crate::platform::path;

/// The settings edit that disables the resource. `None` if a flag added the resource, or if the setting cannot be
/// shown, such as when it has a password.
pub fn switch_off(
    loader: &mut Loader,
    installed: &Installed,
    resource: Resource,
    file: &str,
    scope: Scope,
) -> Option<Adjustment> {
    let package = installed.package_of(file).map(|(_, package)| package);
    let scope = package.map_or(scope, |package| package.scope);
    let settings = installed.scopes.iter().find(|settings| settings.scope == scope)?;
    let (keys, value) = match package {
        Some(package) => in_package(loader, settings, package, resource, file)?,
        None => (vec![Key::Name(resource.key().to_owned())], in_list(settings, resource, file)?),
    };
    Some(Adjustment::Setting { file: path::join(&settings.base, "settings.json"), keys, value })
}

/// A pattern for a file in `.agents` is relative to that folder, unless the settings list the folder themselves.
fn in_list(settings: &Settings, resource: Resource, file: &str) -> Option<Value> {
    let mut list =
        settings.get(resource.key()).map_or(Some(json!([])), |list| serde_json::from_str(list.raw()).ok())?;
    let shared = path::ancestors(file).find(|folder| path::name(folder) == ".agents");
    let is_listing = list.as_array()?.iter().any(|item| item.as_str().is_some_and(|item| item.contains(".agents")));
    let base = shared.filter(|_| !is_listing && !path::contains(&settings.base, file)).unwrap_or(&settings.base);
    list.as_array_mut()?.push(format!("-{}", path::relative(base, file)).into());
    Some(list)
}

fn in_package(
    loader: &mut Loader,
    settings: &Settings,
    package: &Package,
    resource: Resource,
    file: &str,
) -> Option<(Vec<Key>, Value)> {
    // A local package that is a single extension cannot be filtered, and an address may contain a password.
    let root = package.root.as_deref().filter(|root| *root != file && !has_login(&package.source))?;
    let entries = settings.get("packages")?.items()?;
    let index = entries
        .iter()
        .position(|entry| entry.text().or_else(|| entry.text_at("source")).as_ref() == Some(&package.source))?;
    let mut entry = match package.filter() {
        Some(filter) => serde_json::from_str(filter.raw()).ok()?,
        None => as_object(loader, package, root),
    };
    let list = entry.as_object_mut()?.entry(resource.key()).or_insert(json!([]));
    list.as_array_mut()?.push(format!("-{}", path::relative(root, file)).into());
    Some((vec![Key::Name("packages".to_owned()), Key::Index(index)], entry))
}

/// Converts a package's entry to an object. pi would then also load default folders that the manifest omits, so the
/// object disables those.
fn as_object(loader: &mut Loader, package: &Package, root: &str) -> Value {
    let mut entry = json!({ "source": package.source });
    let Some(manifest) = Manifest::read(loader, root) else { return entry };
    let (listed, left_out): (Vec<_>, Vec<_>) =
        Resource::ALL.iter().map(|kind| kind.key()).partition(|key| manifest.list(key).is_some());
    for key in left_out.into_iter().filter(|key| !listed.is_empty() && loader.disk.exists(&path::join(root, key))) {
        entry[key] = json!([]);
    }
    entry
}

fn has_login(source: &str) -> bool {
    let authority = source.split_once("://").and_then(|(_, rest)| rest.split('/').next());
    authority.is_some_and(|authority| authority.contains('@') && !authority.starts_with("git@"))
}
