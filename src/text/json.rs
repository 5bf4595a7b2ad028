//! Parses JSON as JavaScript's `JSON.parse` does, and keeps the location of every value.
//!
//! serde_json's `Value` rejects lone surrogates, huge numbers and deep nesting, so we could not read some files that pi
//! accepts. `RawValue` accepts all three, so we keep raw values and decode them only when needed.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::model::{Document, Location};

#[derive(Clone)]
pub struct Json {
    path: Arc<str>,
    document: Arc<Document>,
    span: Range<usize>,
    /// The offset of the value's key, or of the value itself if it has no key.
    anchor: usize,
}

pub struct SyntaxError {
    pub cause: String,
    pub place: Location,
}

impl Json {
    pub fn parse(path: &str, document: &Arc<Document>) -> Result<Self, SyntaxError> {
        let whole = Self { path: path.into(), document: Arc::clone(document), span: 0..0, anchor: 0 };
        match serde_json::from_str::<&RawValue>(&document.text) {
            Ok(raw) => Ok(whole.part(raw, raw)),
            Err(error) => Err(explain(path, document, &error)),
        }
    }

    /// Also accepts comments and trailing commas, as editors do in their settings.
    pub fn parse_with_comments(path: &str, document: &Arc<Document>) -> Result<Self, SyntaxError> {
        Self::parse(path, document).or_else(|_| Self::parse(path, &Document::of_text(&blank_comments(&document.text))))
    }

    pub fn parse_object(path: &str, document: &Arc<Document>) -> Result<Self, SyntaxError> {
        let json = Self::parse(path, document)?;
        if json.is_object() {
            Ok(json)
        } else {
            Err(SyntaxError { cause: "it is not a JSON object".to_owned(), place: json.place() })
        }
    }

    fn part(&self, key: &RawValue, value: &RawValue) -> Self {
        let offset = |raw: &RawValue| raw.get().as_ptr().addr() - self.document.text.as_ptr().addr();
        Self { span: offset(value)..offset(value) + value.get().len(), anchor: offset(key), ..self.clone() }
    }

    /// The value as it is written.
    pub fn raw(&self) -> &str {
        &self.document.text[self.span.clone()]
    }

    pub fn place(&self) -> Location {
        Location::span(&self.path, &self.document, self.anchor..self.span.end)
    }

    pub fn is_null(&self) -> bool {
        self.raw() == "null"
    }

    pub fn is_object(&self) -> bool {
        self.raw().starts_with('{')
    }

    pub fn boolean(&self) -> Option<bool> {
        self.raw().parse().ok()
    }

    pub fn text(&self) -> Option<String> {
        decode(self.raw())
    }

    pub fn items(&self) -> Option<Vec<Self>> {
        let items: Vec<&RawValue> = serde_json::from_str(self.raw()).ok()?;
        Some(items.into_iter().map(|item| self.part(item, item)).collect())
    }

    /// An object's members in order; a repeated key keeps its first position and its last value.
    pub fn members(&self) -> Vec<(String, Self)> {
        let mut members = IndexMap::new();
        for (key, value) in self.raw_members() {
            members.insert(decode(key.get()).unwrap_or_default(), self.part(key, value));
        }
        members.into_iter().collect()
    }

    pub fn get(&self, name: &str) -> Option<Self> {
        let found = self.raw_members().into_iter().rfind(|(key, _)| decode(key.get()).as_deref() == Some(name));
        found.map(|(key, value)| self.part(key, value))
    }

    pub fn text_at(&self, name: &str) -> Option<String> {
        self.get(name)?.text()
    }

    /// The members of the object under the key `name`. Empty if there is no such object.
    pub fn members_at(&self, name: &str) -> Vec<(String, Self)> {
        self.get(name).map(|object| object.members()).unwrap_or_default()
    }

    /// The items of the list under the key `name`. Empty if there is no such list.
    pub fn items_at(&self, name: &str) -> Vec<Self> {
        self.get(name).and_then(|list| list.items()).unwrap_or_default()
    }

    fn raw_members(&self) -> Vec<(&RawValue, &RawValue)> {
        serde_json::Deserializer::from_str(self.raw()).deserialize_map(Members).unwrap_or_default()
    }
}

/// Replaces comments and trailing commas with spaces, so that every value stays at its offset.
fn blank_comments(text: &str) -> String {
    let (mut bytes, mut at, mut comma) = (text.as_bytes().to_vec(), 0, None);
    while at < bytes.len() {
        let comment = match bytes[at..] {
            [b'/', b'/', ..] => text[at..].find(['\n', '\r']).unwrap_or(text.len() - at),
            [b'/', b'*', ..] => text[at + 2..].find("*/").map_or(text.len() - at, |end| end + 4),
            _ => 0,
        };
        bytes[at..at + comment].iter_mut().filter(|byte| !byte.is_ascii_whitespace()).for_each(|byte| *byte = b' ');
        match (bytes[at], comma) {
            (b'"', _) => {
                comma = None;
                at += 1;
                while at < bytes.len() && bytes[at] != b'"' {
                    at += if bytes[at] == b'\\' { 2 } else { 1 };
                }
            }
            (b',', _) => comma = Some(at),
            (b'}' | b']', Some(trailing)) => bytes[trailing] = b' ',
            (byte, _) if !byte.is_ascii_whitespace() => comma = None,
            _ => {}
        }
        at += comment.max(1);
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

fn decode(raw: &str) -> Option<String> {
    raw.starts_with('"').then(|| serde_json::Deserializer::from_str(raw).deserialize_bytes(LossyText).ok())?
}

fn explain(path: &str, document: &Document, error: &serde_json::Error) -> SyntaxError {
    // serde_json ends a line only at LF.
    let line_start: usize =
        document.text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    let at = document.text.floor_char_boundary(line_start + error.column().saturating_sub(1));
    let line = document.line_span(document.line_at(at));
    let at = at.min(line.end);
    let (before, after) = document.text.split_at(at);
    let comma = before.trim_end().strip_suffix(',').filter(|_| after.starts_with(['}', ']']));
    let place = Location::span(path, document, comma.map_or(at..line.end, |kept| kept.len()..kept.len() + 1));
    if let Some(misencoding) = document.misencoding.filter(|found| found.is_wide()) {
        return SyntaxError { cause: format!("it is {misencoding}, not UTF-8"), place: place.unquoted() };
    }
    let cause = match after.chars().next() {
        _ if comma.is_some() => "JSON allows no trailing comma".to_owned(),
        Some('/' | '#') => "JSON allows no comments".to_owned(),
        Some('\'' | '“' | '”') => "JSON needs straight double quotes".to_owned(),
        _ if before.ends_with('\\') => "a backslash in a JSON string must be doubled".to_owned(),
        _ => format!("it is not valid JSON ({})", error.to_string().split(" at line ").next().unwrap_or_default()),
    };
    SyntaxError { cause, place }
}

struct Members;

impl<'text> Visitor<'text> for Members {
    type Value = Vec<(&'text RawValue, &'text RawValue)>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<A: MapAccess<'text>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

struct LossyText;

impl Visitor<'_> for LossyText {
    type Value = String;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a string")
    }

    /// serde_json gives a lone surrogate as three bytes that start with 0xED. Node writes one U+FFFD for it.
    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        let mut text = String::with_capacity(bytes.len());
        for chunk in bytes.utf8_chunks() {
            text.push_str(chunk.valid());
            if chunk.invalid().starts_with(&[0xED]) {
                text.push(char::REPLACEMENT_CHARACTER);
            }
        }
        Ok(text)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn parse(text: &str) -> Result<Json, SyntaxError> {
        Json::parse("settings.json", &Document::of_text(text))
    }

    #[test]
    fn what_javascript_accepts_is_accepted() {
        let deep = format!("{}{}", "[".repeat(50_000), "]".repeat(50_000));
        let text = format!("{{\"a\": \"\\ud800\", \"b\": 1e999, \"c\": {deep}, \"key\": 1,\n\"k\\u0065y\": \"last\"}}");
        let value = parse(&text).ok().and_then(|json| json.get("key")).unwrap();
        assert_eq!((value.text().as_deref(), value.place().line), (Some("last"), Some(2)));
    }

    #[test]
    fn a_lone_surrogate_becomes_one_replacement_character() {
        for (written, text) in [
            (r#""x\ud800.ts""#, "x\u{fffd}.ts"),
            (r#""\udc00\ud800""#, "\u{fffd}\u{fffd}"),
            (r#""\ud83d\ud83d\ude00\ud83d\n\ud7ff""#, "\u{fffd}😀\u{fffd}\n\u{d7ff}"),
        ] {
            assert_eq!(parse(written).ok().and_then(|json| json.text()).as_deref(), Some(text));
        }
    }

    #[test]
    fn errors_name_their_cause_and_line() {
        for (text, cause, line) in [
            ("{\n\"a\": 1,\n}", "JSON allows no trailing comma", 2),
            ("{\"a\": [1,\n]}", "JSON allows no trailing comma", 1),
            ("{\n// note\n}", "JSON allows no comments", 2),
            ("{\r\"a\": 1,\r// note\r}", "JSON allows no comments", 3),
            ("{'a': 1}", "JSON needs straight double quotes", 1),
            (r#"{"a": "C:\skills"}"#, "a backslash in a JSON string must be doubled", 1),
        ] {
            let error = parse(text).err().unwrap();
            assert_eq!((error.cause.as_str(), error.place.line), (cause, Some(line)), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn it_agrees_with_serde_json_on_ordinary_input(text in r#"(\{|\}|\[|\]|:|,|"k"|"中"|"k":|1|null|\n|/){0,12}"#) {
            let theirs = serde_json::from_str::<serde_json::Value>(&text).ok();
            let ours = parse(&text).ok();
            prop_assert_eq!(ours.is_some(), theirs.is_some());
            let member = ours.and_then(|json| json.get("k")).map(|value| serde_json::from_str(value.raw()).unwrap());
            prop_assert_eq!(member, theirs.and_then(|value| value.get("k").cloned()));
        }
    }
}
