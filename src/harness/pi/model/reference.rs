//! Resolves a model reference, such as `sonnet:high` or `openai/gpt-6`, against a list of models.

use itertools::Itertools;

use super::catalogue::Listed;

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
