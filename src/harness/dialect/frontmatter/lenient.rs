//! Parses frontmatter into full JSON values, for an agent that accepts duplicate keys and uses the last one.
//! Merge keys (`<<: *anchor`) are applied.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Number, Value};

use super::node::{Content, Node};
use super::problem::{Parsed, Problem};
use super::resolve::{self, Scalar};
use super::{Error, MAX_HEADER_BYTES, block, comment_after};
use crate::harness::dialect::OverLimit;

/// Limits the expanded size. Each alias copies its value, so nested aliases could otherwise grow without bound.
const MAX_WEIGHT: usize = 4 << 20;
const MAX_ALIASES: usize = 100;
const NODE_WEIGHT: usize = 32;
const MERGE_KEY: &str = "<<";

pub struct Field {
    pub key: String,
    pub value: Value,
    /// The key's line number, where the first line of the frontmatter is 1.
    pub line: usize,
    /// The text that an unquoted value loses because ` #` starts a comment, including the `#`.
    pub cut_by_comment: Option<String>,
}

/// `yaml` is the text between the `---` lines, with LF line endings.
pub fn parse(yaml: &str) -> Result<Vec<Field>, Error> {
    OverLimit::check(yaml.len(), MAX_HEADER_BYTES, "its frontmatter has", "bytes").map_err(Error::OverLimit)?;
    let line_ends: Vec<_> = memchr::memchr_iter(b'\n', yaml.as_bytes()).collect();
    let line_of = |at: usize| 1 + line_ends.partition_point(|&end| end < at);
    let read = || -> Parsed<Vec<Field>> {
        let root = block::document(yaml)?;
        let (mut builder, mut fields, mut keys) = (Builder::default(), Vec::new(), FxHashSet::default());
        let Content::Mapping(pairs) = &root.content else { return Ok(fields) };
        for (key, value) in pairs {
            let cut_by_comment =
                if let Content::Plain { end, .. } = value.content { comment_after(&yaml[end..]) } else { None };
            let line = line_of(key.at);
            match (builder.key(key)?, builder.value(value)?) {
                (key, sources) if key == MERGE_KEY => {
                    let new = merged(sources).into_iter().filter(|(key, _)| keys.insert(key.clone()));
                    fields.extend(new.map(|(key, value)| Field { key, value, line, cut_by_comment: None }));
                }
                (key, value) => {
                    keys.insert(key.clone());
                    fields.push(Field { key, value, line, cut_by_comment });
                }
            }
        }
        Ok(fields)
    };
    read().map_err(|fault| fault.problem.into_error(line_of(fault.at)))
}

#[derive(Default)]
struct Builder<'a> {
    /// Each anchor's value and its approximate size in bytes.
    anchors: FxHashMap<&'a str, (Value, usize)>,
    aliases: usize,
    weight: usize,
}

impl<'a> Builder<'a> {
    fn key(&mut self, node: &Node<'a>) -> Parsed<String> {
        let mut key = self.value(node)?;
        // JavaScript turns the key `[a]` into `a`.
        while let Some([only]) = key.as_array_mut().map(Vec::as_mut_slice) {
            key = only.take();
        }
        Ok(key.as_str().unwrap_or_default().to_owned())
    }

    fn value(&mut self, node: &Node<'a>) -> Parsed<Value> {
        let weight_before = self.weight;
        self.grow(NODE_WEIGHT, node)?;
        let value = match &node.content {
            Content::Plain { text, .. } | Content::Text(text) => {
                self.grow(text.len(), node)?;
                scalar(text, node)
            }
            Content::Alias(name) => {
                let unknown = || Problem::UnknownAlias((*name).to_owned()).at(node.at);
                let (value, weight) = self.anchors.get(name).cloned().ok_or_else(unknown)?;
                self.aliases += 1;
                self.grow(weight, node)?;
                value
            }
            Content::List(items) => Value::Array(items.iter().map(|item| self.value(item)).collect::<Parsed<_>>()?),
            Content::Mapping(pairs) => {
                let mut members = Map::new();
                for (key, value) in pairs {
                    match (self.key(key)?, self.value(value)?) {
                        (key, sources) if key == MERGE_KEY => {
                            for (key, value) in merged(sources) {
                                members.entry(key).or_insert(value);
                            }
                        }
                        (key, value) => _ = members.insert(key, value),
                    }
                }
                Value::Object(members)
            }
        };
        if let Some(name) = node.properties.anchor {
            let weight = self.weight - weight_before;
            self.grow(weight, node)?;
            self.anchors.insert(name, (value.clone(), weight));
        }
        Ok(value)
    }

    fn grow(&mut self, weight: usize, node: &Node) -> Parsed<()> {
        self.weight += weight;
        OverLimit::check(self.weight, MAX_WEIGHT, "its frontmatter expands to", "bytes")
            .and_then(|()| OverLimit::check(self.aliases, MAX_ALIASES, "its frontmatter has", "aliases"))
            .map_err(|limit| Problem::OverLimit(limit).at(node.at))
    }
}

/// The entries that a merge key (`<<`) adds, from one mapping or a list of them. If a name repeats, the first wins.
fn merged(sources: Value) -> Vec<(String, Value)> {
    match sources {
        Value::Object(members) => members.into_iter().collect(),
        Value::Array(items) => items.into_iter().flat_map(merged).collect(),
        _ => Vec::new(),
    }
}

fn scalar(text: &str, node: &Node) -> Value {
    let tag = node.properties.tag.and_then(resolve::standard_name);
    match resolve::scalar(text, matches!(node.content, Content::Plain { .. }), tag.as_deref()) {
        Some(Scalar::Null) => Value::Null,
        Some(Scalar::Bool(flag)) => Value::Bool(flag),
        Some(Scalar::Number(bits)) => Number::from_f64(f64::from_bits(bits)).map_or(text.into(), Value::Number),
        Some(Scalar::Text(_)) | None => text.into(),
    }
}
