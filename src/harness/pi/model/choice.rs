//! The model that pi chooses, given the providers that the user is logged in to.

use super::catalogue::{Catalogue, Listed};
use super::reference::{self, split_provider, without_level};
use crate::harness::dialect::Work;
use crate::harness::dialect::glob::Glob;
use crate::phrase;

/// Limits the time spent on patterns. Real settings have far fewer.
const MOST_PATTERNS: usize = 256;

/// What the flags and the settings ask for.
#[derive(Debug)]
pub struct Wish {
    pub provider: Option<String>,
    pub model: Option<String>,
    /// If `--thinking` is given, a suffix such as `:high` on an unknown id stays part of the id.
    pub has_thinking_flag: bool,
    /// `--models` or `enabledModels`.
    pub scope: Vec<String>,
    /// `defaultProvider` and `defaultModel`.
    pub saved: Option<(String, String)>,
}

#[derive(Clone)]
pub enum Choice {
    Model(Listed),
    /// pi would exit with this error.
    Refused(String),
    /// No provider has a login.
    Nothing,
}

impl PartialEq for Choice {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Model(left), Self::Model(right)) => left.is(right),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

pub struct Chooser<'a> {
    pub wish: &'a Wish,
    pub catalogue: &'a Catalogue<'a>,
    /// Each provider's default model, in pi's order of preference.
    pub defaults: &'a dyn Fn() -> Vec<(String, String)>,
}

impl<'a> Chooser<'a> {
    pub fn choose(&self, is_logged_in: &dyn Fn(&str) -> bool) -> Choice {
        if let Some(text) = &self.wish.model {
            return self.by_flag(text.trim(), is_logged_in);
        }
        let saved = self.saved().filter(|model| is_logged_in(&model.provider));
        if let (Some(saved), true) = (saved, self.wish.scope.is_empty()) {
            return Choice::Model(saved.clone());
        }
        // Reading every provider's list takes milliseconds, so read them all only if there is a scope.
        let available = || {
            let providers = self.catalogue.providers().filter(|provider| is_logged_in(provider));
            providers.flat_map(|provider| self.catalogue.of(provider))
        };
        let all: Vec<_> = if self.wish.scope.is_empty() { Vec::new() } else { available().collect() };
        let scoped: Vec<_> =
            self.wish.scope.iter().take(MOST_PATTERNS).flat_map(|pattern| in_scope(pattern, &all)).collect();
        let saved = saved.filter(|saved| scoped.is_empty() || scoped.iter().any(|model| model.is(saved)));
        let usual = || {
            let defaults = (self.defaults)().into_iter().filter(|(provider, _)| is_logged_in(provider));
            defaults.filter_map(|(provider, id)| self.catalogue.exact(&provider, &id)).next()
        };
        let chosen = saved.or(scoped.first().copied()).or_else(usual).or_else(|| available().next());
        chosen.map_or(Choice::Nothing, |model| Choice::Model(model.clone()))
    }

    pub fn saved(&self) -> Option<&'a Listed> {
        let (provider, id) = self.wish.saved.as_ref()?;
        self.catalogue.exact(provider, id)
    }

    fn by_flag(&self, text: &str, is_logged_in: &dyn Fn(&str) -> bool) -> Choice {
        let catalogue = self.catalogue;
        let mut providers: Vec<_> = catalogue.providers().collect();
        if let Some(given) = &self.wish.provider {
            providers.retain(|provider| provider.eq_ignore_ascii_case(given));
            if providers.is_empty() {
                return Choice::Refused(phrase::no_such("provider", given, &catalogue.providers().collect::<Vec<_>>()));
            }
        }
        let named = split_provider(text, providers.iter().copied());
        // The usual case needs only one provider's list.
        if let Some(model) = named
            .filter(|(provider, _)| is_logged_in(provider))
            .and_then(|(provider, id)| catalogue.exact(provider, id))
        {
            return Choice::Model(model.clone());
        }
        let models: Vec<_> = providers.iter().flat_map(|provider| catalogue.of(provider)).collect();
        let target = named.or_else(|| self.wish.provider.as_ref().map(|_| (providers[0], text)));
        match (&reference::resolve(text, &models, is_logged_in)[..], target) {
            ([model], _) => Choice::Model((*model).clone()),
            ([], Some((provider, id))) if !catalogue.of(provider).is_empty() => {
                let id = without_level(id).filter(|_| !self.wish.has_thinking_flag).unwrap_or(id);
                Choice::Model(Listed::custom(provider, id))
            }
            ([], _) => Choice::Refused(format!("unknown model `{text}`")),
            (offers, _) => {
                let offers: Vec<_> = offers.iter().map(|model| format!("{}/{}", model.provider, model.id)).collect();
                Choice::Refused(format!("the model `{text}` could be any of {}", phrase::some_of(&offers, 4)))
            }
        }
    }
}

fn in_scope<'a>(pattern: &str, available: &[&'a Listed]) -> Vec<&'a Listed> {
    if !pattern.contains(['*', '?', '[']) {
        // Here pi ignores any suffix after a colon, not only a thinking level.
        let shorter = std::iter::successors(Some(pattern.trim()), |text| Some(text.rsplit_once(':')?.0));
        let mut found = shorter.take(8).map(|text| reference::resolve(text, available, &|_| true));
        return found.find(|models| !models.is_empty()).unwrap_or_default();
    }
    let pattern = without_level(pattern).unwrap_or(pattern).to_lowercase();
    let work = Work::default();
    let glob = Glob::new(&pattern, &work).ok();
    let matches =
        |form: String| form == pattern || glob.as_ref().is_some_and(|glob| glob.matches(&form, &work) == Ok(true));
    let is_covered = |model: &&Listed| {
        matches(model.id.to_lowercase()) || matches(format!("{}/{}", model.provider, model.id).to_lowercase())
    };
    available.iter().copied().filter(is_covered).collect()
}
