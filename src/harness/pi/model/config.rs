//! `models.json`: the user's own providers and models, and changes to the built-in ones.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::platform;

const RADIUS_GATEWAY: &str = "https://radius.pi.dev";

/// pi's own APIs. Each serves one type of model.
const APIS: [(Kind, &str); 3] = [
    (
        Kind::Chat,
        "anthropic-messages azure-openai-responses bedrock-converse-stream google-generative-ai google-interactions \
         google-vertex mistral-conversations openai-codex-responses openai-completions openai-responses pi-messages",
    ),
    (Kind::Image, "openrouter-chat-images openrouter-images pi-image"),
    (Kind::Classifier, "cloudflare-workers-ai-system-one openai-decisions pi-decision typesafe-system-one"),
];

/// The `type` of a model. Only a chat model can be chosen.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Chat,
    Image,
    Classifier,
    #[serde(other)]
    Unknown,
}

#[derive(Default)]
pub struct Config {
    pub providers: IndexMap<String, Provider>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Provider {
    api: Option<Word>,
    base_url: Option<Word>,
    api_key: Option<Word>,
    oauth: Option<Word>,
    pub models: Vec<Definition>,
    pub model_overrides: BTreeMap<String, Override>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Definition {
    #[serde(rename = "type", default)]
    pub kind: Kind,
    pub id: Word,
    pub name: Option<Word>,
    api: Option<Word>,
    base_url: Option<Word>,
    pub context_window: Option<f64>,
    pub cost: Option<WholeCost>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Override {
    pub name: Option<Word>,
    pub context_window: Option<f64>,
    #[serde(default)]
    pub cost: Cost,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    pub input: Option<f64>,
    pub cache_read: Option<f64>,
}

/// The prices in a model's definition. All four are required, or pi ignores the file.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct WholeCost {
    pub input: f64,
    pub cache_read: f64,
    #[serde(rename = "output")]
    _output: f64,
    #[serde(rename = "cacheWrite")]
    _cache_write: f64,
}

/// A string that is not empty.
#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Word(pub String);

impl TryFrom<String> for Word {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.is_empty() { Err("a string is empty") } else { Ok(Self(text)) }
    }
}

impl Config {
    /// Parses `models.json`. Without `has_types`, the key `type` is ignored. The error never quotes a value, because
    /// the file can contain API keys.
    pub fn parse(text: &str, has_types: bool) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct File {
            providers: Map<String, Value>,
        }
        let file: File = serde_json::from_str(&without_comments(text)).map_err(cause)?;
        let mut providers = IndexMap::new();
        for (name, mut value) in file.providers {
            if !has_types {
                remove_types(&mut value);
            }
            let provider = Provider::deserialize(value).map_err(cause)?;
            provider.models.iter().try_for_each(Definition::validate)?;
            providers.insert(name, provider);
        }
        Ok(Self { providers })
    }

    /// The gateway server's address, if this provider uses Radius, a service that supplies its own list of models.
    pub fn gateway(&self, provider: &str) -> Option<&str> {
        self.own_gateway(provider).or((provider == "radius").then_some(RADIUS_GATEWAY))
    }

    /// Whether the provider was moved to another gateway, to which the shipped list does not apply.
    pub fn has_other_gateway(&self, provider: &str) -> bool {
        self.own_gateway(provider)
            .is_some_and(|url| url.trim_end_matches('/').trim_end_matches("/v1") != RADIUS_GATEWAY)
    }

    fn own_gateway(&self, provider: &str) -> Option<&str> {
        let own = self.providers.get(provider).filter(|own| own.oauth.is_some())?;
        Some(&own.base_url.as_ref()?.0)
    }
}

impl Definition {
    fn validate(&self) -> Result<(), &'static str> {
        match self.kind {
            Kind::Unknown => Err("a model's `type` is not `chat`, `image` or `classifier`"),
            Kind::Classifier if self.context_window.is_none() => Err("a classifier model has no `contextWindow`"),
            _ => Ok(()),
        }
    }
}

impl Provider {
    /// Whether the file provides an API key. As in pi, a command that prints the key counts.
    pub fn has_key(&self) -> bool {
        let Some(Word(key)) = &self.api_key else { return false };
        key.strip_prefix('$').is_none_or(|name| platform::variable(name.trim_matches(['{', '}'])).is_some())
    }

    /// Whether pi can tell where and how each model is reached. If it cannot, it ignores the whole provider entry.
    /// `is_shipped` says whether pi ships a model of that type for the provider, with that id if one is given.
    pub fn is_usable(&self, has_types: bool, is_shipped: &dyn Fn(Kind, Option<&str>) -> bool) -> bool {
        let mut defined = FxHashSet::default();
        for model in &self.models {
            let is_chat = model.kind == Kind::Chat;
            let api = model.api.as_ref().or(self.api.as_ref().filter(|_| is_chat));
            if has_types && api.and_then(kind_of_api).is_some_and(|kind| kind != model.kind) {
                return false;
            }
            // A chat model inherits missing fields from any chat model. Other models inherit only from the model that
            // they replace.
            let source = (!is_chat).then_some(model.id.0.as_str());
            let is_first = defined.insert((model.kind, source));
            let is_whole = api.is_some() && (model.base_url.is_some() || self.base_url.is_some());
            if !is_whole && is_first && !is_shipped(model.kind, source) {
                return false;
            }
        }
        true
    }
}

fn kind_of_api(Word(api): &Word) -> Option<Kind> {
    APIS.iter().find(|(_, names)| names.split(' ').any(|name| name == api)).map(|(kind, _)| *kind)
}

fn remove_types(provider: &mut Value) {
    let models = provider.get_mut("models").and_then(Value::as_array_mut);
    for model in models.into_iter().flatten().filter_map(Value::as_object_mut) {
        model.remove("type");
    }
}

fn cause(error: serde_json::Error) -> String {
    let message = error.to_string();
    match message.split(" at line ").next().and_then(|cause| cause.strip_prefix("missing field ")) {
        Some(field) => format!("the key {field} is missing"),
        None if error.is_data() => "a value is empty or of the wrong type".to_owned(),
        None => "it is not valid JSON".to_owned(),
    }
}

/// `models.json`, unlike the settings, may have `//` comments and trailing commas.
fn without_comments(text: &str) -> String {
    let mut kept = String::new();
    for line in text.lines() {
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
