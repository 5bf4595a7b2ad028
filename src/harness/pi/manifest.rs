//! A package's `package.json`.

use super::settings::Item;
use crate::harness::Loader;
use crate::model::{CapabilityKind, FileKind, Purpose};
use crate::platform::path;
use crate::text::json::Json;

/// The `pi` object of a `package.json`.
pub struct Manifest(pub Json);

impl Manifest {
    pub fn read(loader: &mut Loader, root: &str) -> Option<Self> {
        package_json(loader, root)?.get("pi").filter(Json::is_object).map(Self)
    }

    /// The list at `key`. pi ignores the key unless it is a list of strings.
    pub fn list(&self, key: &str) -> Option<Vec<Item>> {
        self.0.get(key)?.items()?.into_iter().map(|json| Some(Item { text: json.text()?, json })).collect()
    }
}

pub fn note_if_outside(loader: &mut Loader, key: &str, item: &Item, target: &str) {
    if loader.disk.is_sealed() && !loader.disk.repo.contains(target) {
        report_outside(loader, key, item);
    }
}

/// Reports an entry that points outside the repository, because an audit cannot read what is there.
pub fn report_outside(loader: &mut Loader, key: &str, item: &Item) {
    let kind = if key == "extensions" { CapabilityKind::RunsCode } else { CapabilityKind::Redirects };
    let what = format!("pi loads {key} from outside the repository");
    loader.capability(kind, true, vec![item.json.place()], what).values = vec![item.text.clone()];
}

pub fn package_json(loader: &mut Loader, root: &str) -> Option<Json> {
    let file = path::join(root, "package.json");
    let document = loader.exists(&file, FileKind::Settings).then(|| loader.read(&file).ok())??;
    loader.consult(&file, Purpose::Manifest);
    Json::parse(&file, &document).ok()
}
