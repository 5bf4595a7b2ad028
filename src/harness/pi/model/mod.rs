//! Works out which model pi would name in the prompt. This can depend on logins, which we never read.

mod catalogue;
mod choice;
mod config;

use std::cell::LazyCell;

use super::install::code;
use super::session;
use super::settings::Scopes;
use super::setup::Pi;
use super::version::Feature;
use crate::harness::Loader;
use crate::model::{Decider, Location, MisreadingKind, Model};
use crate::platform::{self, path};
use crate::text::json::Json;
use catalogue::{Catalogue, Listed};
use choice::{Choice, Chooser, Wish};
use config::Config;

/// Substrings of the names of environment variables that can contain a provider's credentials.
const LOGIN_VARIABLES: [&str; 5] = ["API_KEY", "_TOKEN", "AWS_", "GOOGLE_", "CLOUDFLARE_"];

/// A model choice, and whether we can be sure of it.
enum Answer {
    Certain(Choice),
    /// The most likely model, and a caveat that says why it is uncertain.
    Uncertain(Option<Listed>, String),
}

pub fn choose(pi: &Pi, loader: &mut Loader, scopes: &Scopes) {
    let Some(agent_dir) = pi.agent_dir(loader.cwd).filter(|_| !loader.disk.is_sealed()) else { return };
    let (wish, config) = (wish(pi, scopes), &read_config(pi, loader, &agent_dir));
    let catalogue = Catalogue::new(loader.disk, pi.catalogues.as_deref(), &agent_dir, config);
    let chooser = Chooser { wish: &wish, catalogue: &catalogue, defaults: &|| provider_defaults(pi) };

    let (model, caveat) = match answer(pi, loader, &chooser, config, &agent_dir) {
        Answer::Certain(Choice::Model(model)) => {
            let caveat = recommendation_caveat(pi, &chooser, config, &model);
            (Some(model), caveat)
        }
        Answer::Uncertain(model, caveat) => (model, Some(caveat)),
        Answer::Certain(Choice::Refused(cause)) if catalogue.is_whole() && !may_gain_models(pi, loader) => {
            loader.refuse(None, cause, "Give --model PROVIDER/ID. `pi --list-models` lists the models.");
            (None, None)
        }
        Answer::Certain(_) => (None, Some(unknown(&wish))),
    };
    if let Some(caveat) = caveat.filter(|_| model.is_some() || pi.has(Feature::ModelInPrompt)) {
        loader.assumption(caveat);
    }
    loader.stack.inputs.model = Some(model.map_or_else(|| placeholder(&wish), |model| model.to_model()));
}

fn answer(pi: &Pi, loader: &Loader, chooser: &Chooser, config: &Config, agent_dir: &str) -> Answer {
    let (wish, catalogue) = (chooser.wish, chooser.catalogue);
    let mut logins: Vec<&str> =
        config.providers.iter().filter(|(_, own)| own.has_key()).map(|(name, _)| name.as_str()).collect();
    if wish.model.is_some() && pi.flags.api_key.is_some() {
        // `--api-key` applies to whichever model is chosen, so stored logins do not affect the choice.
        return settled(chooser, chooser.choose(&|_| false));
    }
    if !has_other_logins(agent_dir) && (!logins.is_empty() || wish.model.is_some()) {
        return settled(chooser, chooser.choose(&|provider| logins.contains(&provider)));
    }
    let last = session::last_model(pi, loader);
    logins.extend(last.as_ref().map(|(provider, _)| provider.as_str()));
    let with = |more: &str| chooser.choose(&|provider| provider == more || logins.contains(&provider));
    let known = with("");
    let is_asked_for = wish.model.is_some() || !wish.scope.is_empty() || chooser.saved().is_some();
    if is_asked_for && known != Choice::Nothing && catalogue.providers().all(|provider| with(provider) == known) {
        return settled(chooser, known);
    }
    let lead = "The model depends on your logins, which pi-inspect does not read";
    let likeliest = if known == Choice::Nothing || wish.model.is_none() { chooser.choose(&|_| true) } else { known };
    match (likeliest, last) {
        (Choice::Model(model), _) if wish.model.is_some() || chooser.saved().is_some_and(|saved| saved.is(&model)) => {
            let caveat = format!("{lead}. It assumes that you are logged in to {}.", model.provider);
            Answer::Uncertain(Some(model), caveat)
        }
        (_, Some((provider, id))) if wish.model.is_none() => {
            let model = catalogue.exact(&provider, &id).cloned().unwrap_or_else(|| Listed::custom(&provider, &id));
            Answer::Uncertain(Some(model), format!("{lead}. It assumes the model of the last session in this folder."))
        }
        _ => Answer::Uncertain(None, unknown(wish)),
    }
}

/// Without the built-in model lists, a choice is certain only if the model is defined by the user and named exactly.
fn settled(chooser: &Chooser, choice: Choice) -> Answer {
    let Choice::Model(model) = &choice else { return Answer::Certain(choice) };
    let is_listed = chooser.catalogue.exact(&model.provider, &model.id).is_some();
    let is_named = chooser
        .wish
        .model
        .as_ref()
        .map_or(chooser.saved().is_some_and(|saved| saved.is(model)), |text| text.contains(&model.id));
    if chooser.catalogue.is_whole() || (is_listed && is_named) {
        Answer::Certain(choice)
    } else {
        Answer::Uncertain(None, unknown(chooser.wish))
    }
}

fn wish(pi: &Pi, scopes: &Scopes) -> Wish {
    let (flags, setting) = (&pi.flags, |key: &str| scopes.get(key)?.text());
    let scope = match &flags.models {
        Some(list) => list.split(',').map(str::trim).filter(|entry| !entry.is_empty()).map(str::to_owned).collect(),
        None => {
            scopes.get("enabledModels").and_then(|list| list.items()).iter().flatten().filter_map(Json::text).collect()
        }
    };
    Wish {
        provider: flags.provider.clone().filter(|name| !name.is_empty()),
        model: flags.model.clone().filter(|text| !text.is_empty()),
        has_thinking_flag: flags.thinking.as_deref().is_some_and(|level| choice::THINKING_LEVELS.contains(&level)),
        scope,
        saved: setting("defaultProvider").zip(setting("defaultModel")),
    }
}

/// The part of `models.json` that pi uses.
fn read_config(pi: &Pi, loader: &mut Loader, agent_dir: &str) -> Config {
    let (file, has_types) = (path::join(agent_dir, "models.json"), pi.has(Feature::ModelTypes));
    let Ok(document) = loader.disk.read(&file) else { return Config::default() };
    let mut config = Config::parse(&document.text, has_types).unwrap_or_else(|cause| {
        let message = format!("pi ignores this whole file: {cause}");
        let fix = "Fix the file. pi's docs/models.md describes the format.";
        loader.misreading(MisreadingKind::BrokenSettings, vec![Location::file(&file)], message, fix);
        Config::default()
    });
    config.providers.retain(|name, provider| {
        // Without the shipped lists, any model may be one that pi ships.
        let Some(folder) = &pi.catalogues else { return provider.is_usable(has_types, &|_, _| true) };
        let shipped = LazyCell::new(|| catalogue::shipped_by(loader.disk, folder, name));
        provider.is_usable(has_types, &|kind, id| {
            shipped.iter().any(|model| model.kind == kind && id.is_none_or(|id| id == model.id))
        })
    });
    config
}

/// Warns that the model may differ. If no flag or setting names a model and pi is online, it asks the provider Radius
/// to recommend one.
fn recommendation_caveat(pi: &Pi, chooser: &Chooser, config: &Config, model: &Listed) -> Option<String> {
    let wish = chooser.wish;
    let is_named =
        wish.model.is_some() || !wish.scope.is_empty() || chooser.saved().is_some_and(|saved| saved.is(model));
    let is_online = !pi.flags.offline && platform::variable("PI_OFFLINE").is_none();
    let asks = pi.has(Feature::ModelRecommendations) && config.gateway(&model.provider).is_some();
    (asks && is_online && !is_named).then(|| {
        format!("pi asks {} which model to use when it starts. This is the model that pi uses offline.", model.provider)
    })
}

/// Whether the user seems to have other logins. Guesses from the size of `auth.json` and the names of environment
/// variables, without reading any credentials.
fn has_other_logins(agent_dir: &str) -> bool {
    let is_stored =
        std::fs::metadata(path::join(agent_dir, "auth.json")).is_ok_and(|file| file.len() > "{}\r\n".len() as u64);
    let mut names = std::env::vars_os().map(|(name, _)| name.to_string_lossy().to_uppercase());
    is_stored || names.any(|name| LOGIN_VARIABLES.iter().any(|part| name.contains(part)))
}

/// Whether an extension could add models: one that is active, or one that would be once the user trusts the project.
fn may_gain_models(pi: &Pi, loader: &Loader) -> bool {
    let project = pi.project_dir(loader.cwd);
    let is_withheld = |name: &&str| loader.disk.exists(&path::join(&project, name));
    loader.stack.extensions().next().is_some()
        || (loader.stack.trust.decided_by == Decider::Undecided
            && ["extensions", "settings.json"].iter().any(is_withheld))
}

/// Each provider's default model. This changes with every release, so it is read from the user's install.
fn provider_defaults(pi: &Pi) -> Vec<(String, String)> {
    pi.install.builder.as_ref().and_then(|root| code::DEFAULT_MODELS.pairs(root)).unwrap_or_default()
}

fn unknown(wish: &Wish) -> String {
    match &wish.model {
        Some(text) => {
            format!("The prompt includes the model's name, but pi-inspect has no model list that identifies `{text}`.")
        }
        None => {
            "The prompt includes the model's name, which depends on your logins. Pass --model PROVIDER/ID to show it."
                .to_owned()
        }
    }
}

fn placeholder(wish: &Wish) -> Model {
    let (provider, id) = match (&wish.provider, &wish.model, &wish.saved) {
        (Some(provider), Some(text), _) => (provider.as_str(), text.as_str()),
        (None, Some(text), _) => text.split_once('/').unwrap_or(("[unknown]", text)),
        (_, None, Some((provider, id))) => (provider.as_str(), id.as_str()),
        (_, None, None) => ("[unknown]", "[unknown model]"),
    };
    Model { known: false, ..Listed::custom(provider, id).to_model() }
}
