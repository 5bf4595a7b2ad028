//! Finds and parses frontmatter as Claude Code does.

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value;

use crate::harness::Loader;
use crate::harness::dialect::frontmatter::Error;
use crate::harness::dialect::frontmatter::lenient::{self, Field};
use crate::harness::dialect::{is_space, trim};
use crate::model::{Document, Location, MisreadingKind};

const FENCE: &str = "---";

#[derive(Default)]
pub struct Header {
    fields: Vec<Field>,
    /// The parse error, if any. Line numbers, here and in `fields`, count from the opening `---`.
    error: Option<Error>,
    /// The offset of the first text after the frontmatter, or 0 if there is no frontmatter.
    pub body_start: usize,
    /// The offset of the closing `---`, if it is in the middle of a line.
    pub stray_fence: Option<usize>,
}

impl Header {
    pub fn of(document: &Document) -> Arc<Self> {
        document.derived(|_| Self::parse(&document.text).unwrap_or_default())
    }

    fn parse(text: &str) -> Option<Self> {
        let (opening, _) = text.strip_prefix(FENCE)?.split_once('\n').filter(|(rest, _)| trim(rest).is_empty())?;
        let start = FENCE.len() + opening.len();
        let end = start + text[start..].find(FENCE)?;
        let body_start = text.len() - text[end + FENCE.len()..].trim_start_matches(is_space).len();
        let yaml = text[start..end].replace("\r\n", "\n").replace('\r', "\n");
        let parsed = lenient::parse(&yaml).or_else(|first| lenient::parse(&repaired(&yaml)).map_err(|_| first));
        let (fields, error) = parsed.map_or_else(|error| (Vec::new(), Some(error)), |fields| (fields, None));
        Some(Self { fields, error, body_start, stray_fence: (!text[..end].ends_with('\n')).then_some(end) })
    }

    pub fn is_invalid(&self) -> bool {
        self.error.is_some()
    }

    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields.iter().rfind(|field| field.key == key)
    }

    pub fn value(&self, key: &str) -> Option<&Value> {
        self.field(key).map(|field| &field.value).filter(|value| !value.is_null())
    }

    /// A field converted to text, as JavaScript's `String()` would convert it.
    pub fn text(&self, key: &str) -> Option<String> {
        self.value(key).map(spelled)
    }

    /// A field that is neither a list nor a map, as trimmed text.
    pub fn scalar(&self, key: &str) -> Option<String> {
        let value = self.value(key).filter(|value| !value.is_array() && !value.is_object())?;
        Some(trim(&spelled(value)).to_owned())
    }

    pub fn place(&self, key: &str, file: &str, document: &Document) -> Location {
        Location::line(file, document, self.field(key).map_or(1, |field| field.line))
    }

    /// The `paths` patterns that make the file load on demand. Empty if it loads at startup.
    pub fn paths(&self) -> Vec<String> {
        let mut patterns = Vec::new();
        add_patterns(self.value("paths").unwrap_or(&Value::Null), &mut patterns);
        if patterns.iter().all(|pattern| matches!(pattern.as_str(), "**" | "**/**")) { Vec::new() } else { patterns }
    }

    /// Reports frontmatter that Claude Code misreads. `loss` says what happens when the whole frontmatter is dropped.
    pub fn report_faults(&self, file: &str, document: &Document, loss: &str, loader: &mut Loader) {
        let (place, message, fix) = match (&self.error, self.stray_fence) {
            (Some(Error::OverLimit(limit)), _) => {
                return loader.over_limit(Location::file(file), &limit.0, "Simplify the frontmatter.");
            }
            (_, Some(at)) => (
                Location::span(file, document, at..at + FENCE.len()),
                "claude-code ends the frontmatter at this `---`, and treats the rest as the body".to_owned(),
                "Remove this `---`, or replace it with other characters.",
            ),
            (Some(Error::Invalid { line, cause, fix }), _) => (
                Location::line(file, document, *line),
                format!("claude-code drops the whole frontmatter, so {loss}: {cause}"),
                *fix,
            ),
            (None, None) => return,
        };
        loader.misreading(MisreadingKind::MisreadFrontmatter, vec![place], message, fix);
    }
}

pub fn spelled(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Bool(flag) => flag.to_string(),
        Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
        Value::Array(items) => items.iter().map(spelled).join(","),
        Value::Object(_) => "[object Object]".to_owned(),
    }
}

fn add_patterns(value: &Value, patterns: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| add_patterns(item, patterns)),
        Value::String(list) => {
            let mut braces = 0;
            let is_separator = |character| {
                braces += i32::from(character == '{') - i32::from(character == '}');
                character == ',' && braces == 0
            };
            let written = list.split(is_separator).map(trim).filter(|pattern| !matches!(*pattern, "" | "/**"));
            patterns.extend(written.map(str::to_owned));
        }
        _ => {}
    }
}

/// Repairs YAML for a second try: replaces leading tabs with spaces, and quotes risky top-level values.
fn repaired(yaml: &str) -> String {
    yaml.split('\n').map(repaired_line).join("\n")
}

fn repaired_line(line: &str) -> Cow<'_, str> {
    let unindented = line.trim_start_matches('\t');
    if unindented.len() < line.len() {
        return Cow::Owned("  ".repeat(line.len() - unindented.len()) + unindented);
    }
    let Some((key, rest)) = line.split_once(':').filter(|(_, rest)| rest.starts_with(is_space)) else {
        return Cow::Borrowed(line);
    };
    let value = rest.trim_start_matches(is_space);
    let is_key = !key.is_empty() && key.chars().all(|letter| letter.is_ascii_alphabetic() || "_-".contains(letter));
    let is_quoted = ['"', '\''].iter().any(|&quote| value.starts_with(quote) && value.ends_with(quote));
    let is_list = || value.starts_with('[') && value.ends_with(']') && lenient::parse(line).is_ok();
    let is_risky = value.contains(": ") || value.contains(|mark| "{}[]*&#!|>%@`".contains(mark));
    if !is_key || !is_risky || is_quoted || is_list() {
        return Cow::Borrowed(line);
    }
    Cow::Owned(format!("{key}: \"{}\"", value.replace('\\', "\\\\").replace('"', "\\\"")))
}
