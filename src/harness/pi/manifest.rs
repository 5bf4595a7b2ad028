//! A package's `package.json`.

use super::settings::Item;
use crate::harness::Loader;
use crate::model::{FileKind, Purpose};
use crate::platform::path;
use crate::text::json::Json;

/// The `pi` object of a `package.json`.
pub struct Manifest(pub Json);

impl Manifest {
    pub fn read(loader: &mut Loader, root: &str) -> Option<Self> {
        package_json(loader, root)?.get("pi").filter(Json::is_object).map(Self)
    }

    /// A key counts only as a list of strings.
    pub fn list(&self, key: &str) -> Option<Vec<Item>> {
        self.0.get(key)?.items()?.into_iter().map(|json| Some(Item { text: json.text()?, json })).collect()
    }
}

pub fn package_json(loader: &mut Loader, root: &str) -> Option<Json> {
    let file = path::join(root, "package.json");
    let document = loader.exists(&file, FileKind::Settings).then(|| loader.read(&file).ok())??;
    loader.consult(&file, Purpose::Manifest);
    Json::parse(&file, &document).ok()
}
