//! `models.json`: the user's own providers and models, and changes to the built-in ones.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::Error;

use crate::platform;

#[derive(Default, Deserialize)]
pub struct Config {
    #[serde(deserialize_with = "in_order")]
    pub providers: Vec<(String, Provider)>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Provider {
    api: Option<Word>,
    base_url: Option<Word>,
    api_key: Option<Word>,
    pub models: Vec<Definition>,
    pub model_overrides: BTreeMap<String, Override>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Definition {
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

/// A definition must give all four prices, or pi ignores the file.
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
    /// The cause never quotes a value, since the file can hold keys.
    pub fn parse(text: &str) -> Result<Self, String> {
        serde_json::from_str(&without_comments(text)).map_err(|error| {
            let message = error.to_string();
            match message.split(" at line ").next().filter(|cause| cause.starts_with("missing field")) {
                Some(cause) => cause.replace("missing field", "it lacks a"),
                None if error.is_data() => "a value is empty or of the wrong type".to_owned(),
                None => "it is not valid JSON".to_owned(),
            }
        })
    }
}

impl Provider {
    /// Whether the file itself gives a key. One that a command prints counts, as it does to pi.
    pub fn has_key(&self) -> bool {
        let Some(Word(key)) = &self.api_key else { return false };
        key.strip_prefix('$').is_none_or(|name| platform::variable(name.trim_matches(['{', '}'])).is_some())
    }

    /// A provider that is not built in must say where and how its models are reached.
    pub fn stands_alone(&self) -> bool {
        let is_whole = |model: &Definition| {
            (model.api.is_some() || self.api.is_some()) && (model.base_url.is_some() || self.base_url.is_some())
        };
        self.models.first().is_none_or(is_whole)
    }
}

fn in_order<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<(String, Provider)>, D::Error> {
    let members = serde_json::Map::deserialize(input)?.into_iter();
    members.map(|(name, value)| Ok((name, Provider::deserialize(value).map_err(D::Error::custom)?))).collect()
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
