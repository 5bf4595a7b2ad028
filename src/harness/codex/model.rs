//! The model, whose context window sets the budget of the skill list.

use super::config::Config;
use super::layer::Setting;
use super::setup::Setup;
use crate::model::Model;

/// The models built into Codex, each with its default and maximum context window. The first is the default model.
const CATALOGUE: [(&str, usize, usize); 14] = [
    ("gpt-6.3-astra", 272_000, 872_000),
    ("gpt-6.2-astra", 272_000, 872_000),
    ("gpt-6.2-sol", 500_000, 872_000),
    ("gpt-6.1-sol", 500_000, 872_000),
    ("gpt-6.1-terra", 500_000, 872_000),
    ("gpt-6-astra", 272_000, 872_000),
    ("gpt-6-luna", 272_000, 872_000),
    ("gpt-6-sol", 272_000, 872_000),
    ("gpt-5.6-luna", 272_000, 872_000),
    ("gpt-5.6-sol", 272_000, 872_000),
    ("gpt-5.6-terra", 272_000, 872_000),
    ("gpt-5.5", 272_000, 272_000),
    ("gpt-daybreak-blue-latest", 272_000, 872_000),
    ("gpt-daybreak-red-latest", 372_000, 372_000),
];

/// The context windows that Codex assumes for an unknown model.
const UNKNOWN: (&str, usize, usize) = ("", 272_000, 272_000);

pub fn choose(setup: &Setup, config: &Config) -> Model {
    let text = |key: &str| config.get(key).and_then(Setting::text);
    let id = setup.flags.model.as_deref().or_else(|| text("model")).unwrap_or(CATALOGUE[0].0);
    let (_, usual, largest) = CATALOGUE.into_iter().find(|(name, ..)| id.starts_with(name)).unwrap_or(UNKNOWN);
    let window = config.get("model_context_window").and_then(Setting::count).map_or(usual, |asked| asked.min(largest));
    let provider = config.users_layers().rev().find_map(|layer| layer.get("model_provider")?.text());
    Model {
        price: None,
        provider: provider.unwrap_or("openai").to_owned(),
        id: id.to_owned(),
        name: id.to_owned(),
        context_window: Some(window),
        known: true,
    }
}
