//! The lists of models, from which a model's name and context window come.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::setup::Pi;
use crate::harness::Loader;
use crate::model::{Document, Model};
use crate::platform::path;

const THINKING_LEVELS: [&str; 7] = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];

#[derive(Clone, Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Listed {
    id: String,
    name: Option<String>,
    context_window: Option<f64>,
}

/// A provider's entry in `models.json` or `models-store.json`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Provider {
    models: Vec<Listed>,
    model_overrides: BTreeMap<String, Listed>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    providers: BTreeMap<String, Provider>,
}

pub fn without_level(id: &str) -> &str {
    id.rsplit_once(':').filter(|(_, level)| THINKING_LEVELS.contains(level)).map_or(id, |(id, _)| id)
}

/// Never `auth.json`.
pub struct Catalogue<'a> {
    loader: &'a Loader<'a>,
    built_in: Option<&'a str>,
    store: BTreeMap<String, Provider>,
    config: Config,
}

impl<'a> Catalogue<'a> {
    pub fn read(pi: &'a Pi, loader: &'a Loader, agent_dir: &str) -> Self {
        let read = |name: &str| loader.disk.read(&path::join(agent_dir, name)).unwrap_or_default();
        let store = serde_json::from_str(&read("models-store.json").text).unwrap_or_default();
        let config = serde_json::from_str(&without_comments(&read("models.json"))).unwrap_or_default();
        Self { loader, built_in: pi.catalogues.as_deref(), store, config }
    }

    fn providers(&self) -> Vec<String> {
        let files = self.built_in.and_then(|folder| self.loader.disk.list(folder).ok()).unwrap_or_default();
        let built_in = files.iter().filter_map(|file| file.name.strip_suffix(".json")).map(str::to_owned);
        let all: std::collections::BTreeSet<_> =
            built_in.chain(self.store.keys().chain(self.config.providers.keys()).cloned()).collect();
        all.into_iter().collect()
    }

    /// Later sources come first, since they replace earlier ones.
    fn models(&self, provider: &str) -> Vec<Listed> {
        let file = self
            .built_in
            .and_then(|folder| self.loader.disk.read(&path::join(folder, &format!("{provider}.json"))).ok());
        let by_api: BTreeMap<String, BTreeMap<String, Listed>> =
            file.and_then(|file| serde_json::from_str(&file.text).ok()).unwrap_or_default();
        let own = [self.config.providers.get(provider), self.store.get(provider)];
        let own = own.into_iter().flatten().flat_map(|entry| entry.models.iter().cloned());
        own.chain(by_api.into_values().flat_map(BTreeMap::into_values)).collect()
    }

    pub fn find(&self, provider: Option<&str>, id: &str) -> Option<Model> {
        let providers = self.providers();
        match provider.map(|named| (named, providers.iter().find(|known| known.eq_ignore_ascii_case(named)))) {
            Some((_, Some(provider))) => self.find_at(provider, id),
            Some((named, None)) => self.find_anywhere(&providers, &format!("{named}/{id}")),
            None => self.find_anywhere(&providers, id),
        }
    }

    fn find_at(&self, provider: &str, id: &str) -> Option<Model> {
        let models = self.models(provider);
        if let Some(listed) = exact(&models, id) {
            return Some(self.model(provider, listed));
        }
        let part = without_level(id).to_lowercase();
        let resembles = |model: &&Listed| {
            [Some(&model.id), model.name.as_ref()].into_iter().flatten().any(|text| text.to_lowercase().contains(&part))
        };
        let similar: Vec<_> = models.iter().filter(resembles).collect();
        match similar.first() {
            // pi takes an id that it does not know as it is; without the built-in lists we cannot tell that it does not.
            None => self
                .built_in
                .map(|_| self.model(provider, &Listed { id: without_level(id).to_owned(), ..Listed::default() })),
            Some(first) => similar.iter().all(|other| other.id == first.id).then(|| self.model(provider, first)),
        }
    }

    /// An id that several providers offer goes to the one that the user is logged in to.
    fn find_anywhere(&self, providers: &[String], id: &str) -> Option<Model> {
        let mut offers =
            providers.iter().filter_map(|provider| Some(self.model(provider, exact(&self.models(provider), id)?)));
        offers.next().filter(|_| offers.next().is_none())
    }

    fn model(&self, provider: &str, listed: &Listed) -> Model {
        let changed = self.config.providers.get(provider).and_then(|entry| entry.model_overrides.get(&listed.id));
        let layers = || changed.into_iter().chain([listed]);
        Model {
            provider: provider.to_owned(),
            id: listed.id.clone(),
            name: layers().find_map(|layer| layer.name.clone()).unwrap_or_else(|| listed.id.clone()),
            context_window: layers()
                .find_map(|layer| layer.context_window)
                .map(|tokens| tokens as usize)
                .filter(|tokens| *tokens > 0),
            known: true,
        }
    }
}

fn exact<'a>(models: &'a [Listed], id: &str) -> Option<&'a Listed> {
    [id, without_level(id)].into_iter().find_map(|id| models.iter().find(|model| model.id.eq_ignore_ascii_case(id)))
}

/// `models.json`, unlike the settings, may have `//` comments and trailing commas.
fn without_comments(document: &Document) -> String {
    let mut kept = String::new();
    for line in document.text.lines() {
        let (mut in_string, mut escaped) = (false, false);
        for (index, character) in line.char_indices() {
            if !in_string && line[index..].starts_with("//") {
                break;
            }
            if !in_string && matches!(character, '}' | ']') {
                kept.truncate(kept.trim_end().trim_end_matches(',').len());
            }
            in_string ^= character == '"' && !escaped;
            escaped = in_string && character == '\\' && !escaped;
            kept.push(character);
        }
    }
    kept
}
