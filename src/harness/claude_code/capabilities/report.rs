//! Records capabilities with the fix that fits when they act.

use itertools::Itertools;

use crate::harness::Loader;
use crate::model::{CapabilityKind, Document, FileKind, Location, Scope};
use crate::phrase;
use crate::text::json::Json;

const HEADLESS_FIX: &str =
    "`claude -p` never asks about trust: read this first, or start claude with --setting-sources user.";

/// Names in one message, and places in one finding.
pub const NAMED: usize = 8;
const PLACES: usize = 50;

#[derive(Clone, Copy, PartialEq)]
pub enum When {
    Always,
    /// With no trust, as far as we know.
    Perhaps,
    Trusted,
}

pub fn add(loader: &mut Loader, kind: CapabilityKind, when: When, mut places: Vec<Location>, what: impl Into<String>) {
    places.truncate(PLACES);
    let capability = loader.capability(kind, when == When::Trusted, places, what);
    capability.is_certain = when != When::Perhaps;
    capability.fix = (when != When::Trusted).then(|| HEADLESS_FIX.to_owned());
}

/// One capability for many members. `what` gets their names.
pub fn add_group(
    loader: &mut Loader,
    (kind, when): (CapabilityKind, When),
    members: &[(String, Json)],
    what: impl FnOnce(String) -> String,
) {
    if members.is_empty() {
        return;
    }
    let names: Vec<_> = members.iter().map(|(name, _)| format!("`{}`", phrase::clip(name, 80))).unique().collect();
    let places = members.iter().take(PLACES).map(|(_, value)| place(value)).dedup_by(|a, b| a.line == b.line).collect();
    add(loader, kind, when, places, what(phrase::some_of(&names, NAMED)));
}

pub fn add_unknown(loader: &mut Loader, members: &[(String, Json)]) {
    let what = |names| format!("it sets {names}, which we know neither as harmless nor as acting");
    add_group(loader, (CapabilityKind::UnknownSetting, When::Perhaps), members, what);
}

/// A setting whose text goes before the model, for the rules that judge wording.
pub fn add_text(loader: &mut Loader, when: When, at: Location, text: &str, what: String) {
    let entry = loader.entry(&at.path, FileKind::Other, Scope::Project).holding(Some(Document::of_text(text)));
    loader.capability(CapabilityKind::Provides, when == When::Trusted, vec![at], what).prompt_text = Some(entry.into());
}

/// Never quoted, since the line may hold a secret.
pub fn place(value: &Json) -> Location {
    value.place().unquoted()
}

/// A text, or the words of a list. An object's values may be secrets.
pub fn shown(value: &Json) -> String {
    let word = |value: &Json| match value.text() {
        Some(text) => text,
        None if value.raw().starts_with(['{', '[']) => "…".to_owned(),
        None => value.raw().to_owned(),
    };
    value.items().map_or_else(|| word(value), |items| items.iter().map(word).join(" "))
}

/// An object's `command` and `args`.
pub fn command_line(object: &Json) -> String {
    let words = ["command", "args"].iter().filter_map(|key| object.get(key));
    words.map(|words| shown(&words)).join(" ").trim_end().to_owned()
}

pub fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}
