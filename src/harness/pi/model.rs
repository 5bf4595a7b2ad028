//! Which model pi would name in the prompt, as far as that can be known without the user's credentials.

use super::catalogue::{Catalogue, without_level};
use super::settings::Scopes;
use super::setup::Pi;
use super::version::Feature;
use crate::harness::Loader;
use crate::model::Model;
use crate::text::json::Json;

pub fn choose(pi: &Pi, loader: &mut Loader, scopes: &Scopes) {
    let Some(agent_dir) = pi.agent_dir(loader.cwd) else { return };
    let wanted = wanted(pi, scopes);
    let found = wanted
        .as_ref()
        .and_then(|(provider, id)| Catalogue::read(pi, loader, &agent_dir).find(provider.as_deref(), id));
    if found.is_none() && pi.has(Feature::ModelInPrompt) {
        loader.caveat(match &wanted {
            Some((_, id)) => format!("The prompt names the model, and no catalogue here says which one `{id}` is."),
            None => "The prompt names the model, which depends on your logins; give --model PROVIDER/ID.".to_owned(),
        });
    }
    loader.loadout.inputs.model = found.or_else(|| {
        let (provider, id) = wanted.unwrap_or((None, "[unknown model]".to_owned()));
        Some(Model {
            provider: provider.unwrap_or_else(|| "[unknown]".to_owned()),
            name: id.clone(),
            id,
            context_window: None,
            known: false,
        })
    });
}

/// The provider, if named, and the model's id.
fn wanted(pi: &Pi, scopes: &Scopes) -> Option<(Option<String>, String)> {
    let split = |reference: &str| match reference.trim().split_once('/') {
        Some((provider, id)) => (Some(provider.to_owned()), id.to_owned()),
        None => (None, reference.trim().to_owned()),
    };
    match (&pi.flags.provider, &pi.flags.model) {
        (Some(provider), Some(model)) => {
            return Some((
                Some(provider.clone()),
                model.strip_prefix(&format!("{provider}/")).unwrap_or(model).to_owned(),
            ));
        }
        (None, Some(model)) => return Some(split(model)),
        _ => {}
    }
    let setting = |key: &str| scopes.get(key)?.text();
    let saved = setting("defaultProvider").zip(setting("defaultModel"));
    let scope: Vec<String> = match &pi.flags.models {
        Some(list) => list.split(',').map(|entry| entry.trim().to_owned()).filter(|entry| !entry.is_empty()).collect(),
        None => scopes
            .get("enabledModels")
            .and_then(|list| list.items())
            .unwrap_or_default()
            .iter()
            .filter_map(Json::text)
            .collect(),
    };
    let covers = |entry: &String, (provider, id): &(String, String)| {
        let work = crate::harness::dialect::Work::default();
        let glob = crate::harness::dialect::glob::Glob::new(&without_level(entry).to_lowercase(), &work);
        glob.is_ok_and(|glob| {
            [id.clone(), format!("{provider}/{id}")]
                .iter()
                .any(|form| glob.matches(&form.to_lowercase(), &work) == Ok(true))
        })
    };
    match saved.filter(|saved| scope.is_empty() || scope.iter().take(256).any(|entry| covers(entry, saved))) {
        Some((provider, id)) => Some((Some(provider), id)),
        None => scope.first().filter(|entry| !entry.contains(['*', '?', '['])).map(|entry| split(entry)),
    }
}
