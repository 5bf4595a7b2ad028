//! The last step before an audit is shown: its secrets go, and so does padding that would hide a command.

use super::padding;
use crate::model::{Facts, Finding, Location, Quote};
use crate::text::secrets;

pub fn fit_to_share(text: &str) -> String {
    padding::remove(&secrets::hide(text))
}

pub fn make_fit_to_share(finding: &mut Finding) {
    if let Facts::Capability(effect) = &mut finding.facts {
        effect.what = fit_to_share(&effect.what);
        effect.what_of_several = effect.what_of_several.as_deref().map(fit_to_share);
        // A message is cut short as a rule, but a command must be given to its end.
        finding.message = format!("{}: {}", effect.when, effect.what);
        finding.locations.iter_mut().for_each(quote_setting_alone);
    } else {
        finding.message = secrets::hide(&finding.message);
    }
    for quote in finding.locations.iter_mut().filter_map(|place| place.quote.as_mut()) {
        secrets::hide_in_quote(quote);
    }
}

/// The rest of its line, and the members of a table, may hold a secret that no name or shape gives away.
fn quote_setting_alone(place: &mut Location) {
    let Some(quote) = place.quote.take() else { return };
    let text = &quote.text[quote.span];
    if !text.contains('{') {
        place.quote = Some(Box::new(Quote { text: text.to_owned(), span: 0..text.len() }));
    }
}
