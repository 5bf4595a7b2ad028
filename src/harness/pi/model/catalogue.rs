//! The models that pi knows: built-in ones, those it has fetched, and the user's own. Never reads `auth.json`.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;

use super::config::{Config, Cost, Kind};
use crate::model::{Model, Price};
use crate::platform::path;
use crate::source::Disk;

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Listed {
    pub provider: String,
    pub id: String,
    pub name: String,
    /// When several models match a pattern equally well, pi prefers the lowest rank.
    pub rank: f64,
    #[serde(rename = "type")]
    pub kind: Kind,
    context_window: f64,
    cost: Cost,
}

/// A provider's entry in `models-store.json`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Fetched {
    last_modified: f64,
    /// The address of the gateway server that this list came from. Set for Radius, a provider that serves its own list.
    source: Option<String>,
    models: Vec<Listed>,
}

pub struct Catalogue<'a> {
    disk: &'a Disk,
    /// The folder of the built-in model lists. Without it, we cannot tell that a model does not exist.
    shipped: Option<&'a str>,
    config: &'a Config,
    fetched: Arc<BTreeMap<String, Fetched>>,
    /// Each provider's list is read on first use, because reading all of them takes milliseconds.
    providers: IndexMap<String, OnceCell<Vec<Listed>>>,
}

impl Listed {
    /// A model whose id is in no list. pi sends such an id to the provider unchanged.
    pub fn custom(provider: &str, id: &str) -> Self {
        Self { provider: provider.to_owned(), id: id.to_owned(), name: id.to_owned(), ..Self::default() }
    }

    pub fn is(&self, other: &Self) -> bool {
        self.provider == other.provider && self.id == other.id
    }

    pub fn to_model(&self) -> Model {
        let input = self.cost.input.filter(|input| *input > 0.0);
        Model {
            provider: self.provider.clone(),
            id: self.id.clone(),
            name: self.name.clone(),
            context_window: Some(self.context_window as usize).filter(|tokens| *tokens > 0),
            price: input.map(|input| Price { input, cache_read: self.cost.cache_read.unwrap_or(0.0) }),
            known: true,
        }
    }
}

impl<'a> Catalogue<'a> {
    pub fn new(disk: &'a Disk, shipped: Option<&'a str>, agent_dir: &str, config: &'a Config) -> Self {
        let store = disk.read(&path::join(agent_dir, "models-store.json")).unwrap_or_default();
        let fetched = store.derived(|text| serde_json::from_str::<BTreeMap<String, Fetched>>(text).unwrap_or_default());
        let files = shipped.and_then(|folder| disk.list(folder).ok()).unwrap_or_default();
        let built_in =
            files.iter().filter_map(|file| file.name.strip_suffix(".json")).filter(|name| !name.starts_with('.'));

        let names = built_in.chain(fetched.keys().chain(config.providers.keys()).map(String::as_str));
        let providers = names.map(|name| (name.to_owned(), OnceCell::new())).collect();
        Self { disk, shipped, config, fetched, providers }
    }

    pub fn is_whole(&self) -> bool {
        self.shipped.is_some()
    }

    pub fn providers(&self) -> impl Iterator<Item = &str> {
        self.providers.keys().map(String::as_str)
    }

    pub fn of(&self, provider: &str) -> &[Listed] {
        self.providers.get(provider).map_or(&[], |models| models.get_or_init(|| self.compose(provider)))
    }

    pub fn exact(&self, provider: &str, id: &str) -> Option<&Listed> {
        self.of(provider).iter().find(|model| model.id == id)
    }

    fn compose(&self, provider: &str) -> Vec<Listed> {
        let mut models = self.before_config(provider);
        let own = self.config.providers.get(provider);
        for definition in own.iter().flat_map(|own| &own.models).filter(|model| model.kind == Kind::Chat) {
            let cost = definition.cost.as_ref();
            let model = Listed {
                name: definition.name.as_ref().unwrap_or(&definition.id).0.clone(),
                context_window: definition.context_window.unwrap_or(128_000.0),
                cost: Cost { input: cost.map(|cost| cost.input), cache_read: cost.map(|cost| cost.cache_read) },
                ..Listed::custom(provider, &definition.id.0)
            };
            put(&mut models, model);
        }
        for model in &mut models {
            provider.clone_into(&mut model.provider);
            let Some(changed) = own.and_then(|own| own.model_overrides.get(&model.id)) else { continue };
            if let Some(name) = &changed.name {
                model.name.clone_from(&name.0);
            }
            model.context_window = changed.context_window.unwrap_or(model.context_window);
            model.cost.input = changed.cost.input.or(model.cost.input);
            model.cost.cache_read = changed.cost.cache_read.or(model.cost.cache_read);
        }
        models
    }

    /// The chat models that pi ships or has fetched.
    fn before_config(&self, provider: &str) -> Vec<Listed> {
        let fetched = self.fetched.get(provider);
        let mut models = self.shipped.map(|folder| shipped_by(self.disk, folder, provider)).unwrap_or_default();
        models.retain(|model| model.kind == Kind::Chat && !self.config.has_other_gateway(provider));
        let newer = match self.config.gateway(provider) {
            Some(gateway) => {
                let origin = url::Url::parse(gateway).ok().map(|url| url.origin().ascii_serialization());
                let own = fetched.filter(|entry| entry.source.is_some() && entry.source == origin);
                // A gateway's list replaces the shipped one.
                models.retain(|_| own.is_none());
                own
            }
            None => fetched.filter(|entry| entry.last_modified > self.shipped_at()),
        };
        for model in newer.iter().flat_map(|entry| &entry.models).filter(|model| model.kind == Kind::Chat) {
            put(&mut models, model.clone());
        }
        models
    }

    /// When the built-in lists were generated, in milliseconds since 1970. pi uses a fetched list only if it is newer.
    fn shipped_at(&self) -> f64 {
        let made = || {
            let manifest = self.disk.read(&path::join(self.shipped?, ".manifest.json")).ok()?;
            let manifest: serde_json::Value = serde_json::from_str(&manifest.text).ok()?;
            let time = humantime::parse_rfc3339(manifest["generatedAt"].as_str()?).ok()?;
            Some(time.duration_since(std::time::UNIX_EPOCH).ok()?.as_millis() as f64)
        };
        made().unwrap_or(-1.0)
    }
}

/// The models of every type that pi ships for a provider.
pub fn shipped_by(disk: &Disk, folder: &str, provider: &str) -> Vec<Listed> {
    let file = disk.read(&path::join(folder, &format!("{provider}.json"))).unwrap_or_default();
    let by_api: BTreeMap<&str, BTreeMap<String, Listed>> = serde_json::from_str(&file.text).unwrap_or_default();
    by_api.into_values().flat_map(BTreeMap::into_values).collect()
}

fn put(models: &mut Vec<Listed>, model: Listed) {
    match models.iter().position(|known| known.id == model.id) {
        Some(position) => models[position] = model,
        None => models.push(model),
    }
}
