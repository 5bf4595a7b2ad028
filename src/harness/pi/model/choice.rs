//! The model that pi chooses, from a reference such as `sonnet:high` and the providers that the user is logged in to.

use itertools::Itertools;

use super::catalogue::{Catalogue, Listed};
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
    /// The patterns from `--models` or `enabledModels`, which limit the choice of model.
    pub scope: Vec<String>,
    /// The values of the settings `defaultProvider` and `defaultModel`.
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
        // Reading every provider's list takes milliseconds, so do it only if there are model patterns to match.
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
        match (&resolve(text, &models, is_logged_in)[..], target) {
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
        let mut found = shorter.take(8).map(|text| resolve(text, available, &|_| true));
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

pub const THINKING_LEVELS: [&str; 7] = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];

pub fn without_level(text: &str) -> Option<&str> {
    text.rsplit_once(':').filter(|(_, level)| THINKING_LEVELS.contains(level)).map(|(rest, _)| rest)
}

/// Splits `provider/rest`, using the longest provider name that matches.
pub fn split_provider<'p, 't>(text: &'t str, providers: impl Iterator<Item = &'p str>) -> Option<(&'p str, &'t str)> {
    let named = providers.filter_map(|provider| {
        let (start, rest) = text.split_at_checked(provider.len())?;
        let rest = rest.trim_start().strip_prefix('/')?.trim();
        (start.eq_ignore_ascii_case(provider) && !rest.is_empty()).then_some((provider, rest))
    });
    named.max_by_key(|(provider, _)| provider.len())
}

/// Returns the matching model, or none. If the text is ambiguous, returns one model from each matching provider.
pub fn resolve<'a>(mut text: &str, models: &[&'a Listed], is_logged_in: &dyn Fn(&str) -> bool) -> Vec<&'a Listed> {
    loop {
        let mut found = by_id(text, models, is_logged_in);
        if found.is_empty() {
            found = by_likeness(text, models, is_logged_in);
        }
        match without_level(text) {
            Some(shorter) if found.is_empty() => text = shorter,
            _ => return found,
        }
    }
}

/// `vendor/id` can mean a provider and its model, or a full id at an aggregator. The user's logins decide which.
fn by_id<'a>(text: &str, models: &[&'a Listed], is_logged_in: &dyn Fn(&str) -> bool) -> Vec<&'a Listed> {
    let at_provider =
        split_provider(text, models.iter().map(|model| model.provider.as_str()).dedup()).and_then(|(provider, id)| {
            let own: Vec<_> = models.iter().copied().filter(|model| model.provider == provider).collect();
            let exact = |id: &str| own.iter().copied().find(|model| model.id.eq_ignore_ascii_case(id));
            exact(id).or_else(|| exact(text)).or_else(|| best(&resembling(id, &own)))
        });
    let whole_id = models.iter().copied().filter(|model| model.id.eq_ignore_ascii_case(text));
    let offers: Vec<_> = at_provider.into_iter().chain(whole_id).unique_by(|model| &model.provider).collect();
    let usable: Vec<_> = offers.iter().copied().filter(|model| is_logged_in(&model.provider)).collect();
    match at_provider {
        Some(named) if usable.is_empty() || is_logged_in(&named.provider) => vec![named],
        _ if usable.len() == 1 => usable,
        _ => offers,
    }
}

fn by_likeness<'a>(text: &str, models: &[&'a Listed], is_logged_in: &dyn Fn(&str) -> bool) -> Vec<&'a Listed> {
    let mut alike = resembling(text, models);
    if alike.iter().any(|model| is_logged_in(&model.provider)) {
        alike.retain(|model| is_logged_in(&model.provider));
    }
    let Some(best) = best(&alike) else { return Vec::new() };
    alike.retain(|model| model.id == best.id);
    alike
}

fn resembling<'a>(text: &str, models: &[&'a Listed]) -> Vec<&'a Listed> {
    let text = text.to_lowercase();
    let holds_it =
        |model: &&Listed| model.id.to_lowercase().contains(&text) || model.name.to_lowercase().contains(&text);
    models.iter().copied().filter(holds_it).collect()
}

/// Prefers the lowest rank, then an id without a date, then the id that sorts last.
fn best<'a>(models: &[&'a Listed]) -> Option<&'a Listed> {
    let is_dated = |id: &str| {
        id.rsplit_once('-').is_some_and(|(_, end)| end.len() == 8 && end.bytes().all(|byte| byte.is_ascii_digit()))
    };
    // Sort as a locale does: punctuation, then digits, then letters, ignoring case.
    let sort_key = |id: &str| -> Vec<_> {
        id.to_lowercase()
            .chars()
            .map(|character| ("_-:.@/~".find(character).unwrap_or(usize::MAX), character))
            .collect()
    };
    models.iter().copied().min_by(|left, right| {
        let by_rank = left.rank.total_cmp(&right.rank);
        by_rank
            .then(is_dated(&left.id).cmp(&is_dated(&right.id)))
            .then_with(|| sort_key(&right.id).cmp(&sort_key(&left.id)))
    })
}
