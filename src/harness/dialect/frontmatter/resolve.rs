//! Turns the parser's tree into values: follows aliases, and gives each scalar its type under YAML's core schema.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Value;
use super::node::{Content, Node};
use super::problem::{Parsed, Problem};
use crate::harness::dialect::OverLimit;
use crate::harness::dialect::javascript::percent_decode;

/// npm `yaml` rejects a document when an anchor's number of uses times its weight exceeds this.
const MAX_ALIAS_WEIGHT: usize = 100;
/// Limits the total size of the fields, because each alias copies its anchor's text.
const MAX_FIELD_BYTES: usize = 8 << 20;

pub(super) struct Pair {
    pub(super) key: String,
    /// The offset of the key.
    pub(super) at: usize,
    pub(super) value: Value,
    /// The offset just after an unquoted value.
    pub(super) plain_end: Option<usize>,
}

pub(super) fn top_level_entries(root: &Node) -> Parsed<Vec<Pair>> {
    let mut resolver = Resolver::default();
    resolver.check(root)?;
    let Content::Mapping(pairs) = &root.content else { return Ok(Vec::new()) };
    let mut entries = Vec::new();
    let mut bytes = 0;
    for (key, value) in pairs {
        let Some(Scalar::Text(name)) = scalar_of(resolver.follow(key)) else { continue };
        let scalar = scalar_of(resolver.follow(value));
        bytes += name.len() + if let Some(Scalar::Text(text)) = scalar { text.len() } else { 0 };
        OverLimit::check(bytes, MAX_FIELD_BYTES, "its aliases expand to", "bytes")
            .map_err(|limit| Problem::OverLimit(limit).at(key.at))?;
        entries.push(Pair {
            key: name.to_owned(),
            at: key.at,
            value: scalar.map_or(Value::Other, Scalar::into_value),
            plain_end: if let Content::Plain { end, .. } = value.content { Some(end) } else { None },
        });
    }
    Ok(entries)
}

fn tag_of<'a>(node: &Node<'a>) -> Option<Cow<'a, str>> {
    node.properties.tag.and_then(standard_name)
}

fn text_of<'a>(node: &'a Node) -> Option<&'a str> {
    match &node.content {
        Content::Plain { text, .. } | Content::Text(text) => Some(text),
        _ => None,
    }
}

fn scalar_of<'a>(node: &'a Node) -> Option<Scalar<'a>> {
    scalar(text_of(node)?, matches!(node.content, Content::Plain { .. }), tag_of(node).as_deref())
}

fn has_valid_properties(node: &Node) -> bool {
    match (&node.content, tag_of(node).as_deref()) {
        (Content::Alias(_), _) => node.properties.is_empty(),
        (_, None) => node.properties.tag.is_none(),
        (Content::Mapping(pairs), Some("set")) => pairs.iter().all(|(_, value)| scalar_of(value) == Some(Scalar::Null)),
        (Content::List(items), Some("pairs" | "omap")) => {
            !items.iter().any(|item| matches!(&item.content, Content::Mapping(pairs) if pairs.len() > 1))
        }
        (_, Some("timestamp")) => text_of(node).is_none_or(starts_with_date),
        _ => true,
    }
}

struct Anchor<'a> {
    node: &'a Node<'a>,
    /// The number of uses. The anchor's own definition counts as one.
    uses: usize,
    /// The result of `weigh`, computed when the first alias uses this anchor.
    weight: Option<usize>,
}

#[derive(Default)]
struct Resolver<'a> {
    anchors: Vec<Anchor<'a>>,
    latest_by_name: FxHashMap<&'a str, usize>,
    /// Maps the offset of each alias to the index of its anchor.
    targets: FxHashMap<usize, usize>,
}

impl<'a> Resolver<'a> {
    fn check(&mut self, node: &'a Node<'a>) -> Parsed<()> {
        if !has_valid_properties(node) {
            return Err(Problem::BadProperty.at(node.at));
        }
        if let Some(name) = node.properties.anchor {
            self.latest_by_name.insert(name, self.anchors.len());
            self.anchors.push(Anchor { node, uses: 1, weight: None });
        }
        match &node.content {
            Content::Plain { .. } | Content::Text(_) => Ok(()),
            Content::Alias(name) => self.use_anchor(name, node.at).map_err(|problem| problem.at(node.at)),
            Content::List(items) => items.iter().try_for_each(|item| self.check(item)),
            Content::Mapping(pairs) => {
                let mut keys = FxHashSet::default();
                pairs.iter().try_for_each(|(key, value)| {
                    if scalar_of(key).is_some_and(|scalar| !keys.insert(scalar)) {
                        return Err(Problem::DuplicateKey(text_of(key).unwrap_or_default().to_owned()).at(key.at));
                    }
                    self.check(key).and_then(|()| self.check(value))
                })
            }
        }
    }

    fn use_anchor(&mut self, name: &str, alias_at: usize) -> Result<(), Problem> {
        let &index = self.latest_by_name.get(name).ok_or_else(|| Problem::UnknownAlias(name.to_owned()))?;
        self.targets.insert(alias_at, index);
        let weight = self.anchors[index].weight.unwrap_or_else(|| self.weigh(self.anchors[index].node));
        let anchor = &mut self.anchors[index];
        anchor.weight = Some(weight);
        anchor.uses += 1;
        if anchor.uses * weight > MAX_ALIAS_WEIGHT { Err(Problem::TooManyAliases) } else { Ok(()) }
    }

    /// The highest number of times that any scalar inside `node` has been repeated through aliases so far.
    fn weigh(&self, node: &Node) -> usize {
        match &node.content {
            Content::Plain { .. } | Content::Text(_) => 1,
            Content::Alias(_) => self.target(node).map_or(0, |anchor| anchor.uses * anchor.weight.unwrap_or(0)),
            Content::List(items) => items.iter().map(|item| self.weigh(item)).max().unwrap_or(0),
            Content::Mapping(pairs) => {
                pairs.iter().map(|(key, value)| self.weigh(key).max(self.weigh(value))).max().unwrap_or(0)
            }
        }
    }

    fn target(&self, node: &Node) -> Option<&Anchor<'a>> {
        let index = self.targets.get(&node.at).filter(|_| matches!(node.content, Content::Alias(_)))?;
        self.anchors.get(*index)
    }

    fn follow(&self, node: &'a Node<'a>) -> &'a Node<'a> {
        self.target(node).map_or(node, |anchor| anchor.node)
    }
}

/// A typed scalar. Two keys are duplicates if their scalars are equal.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scalar<'a> {
    Null,
    Bool(bool),
    /// The bits of an `f64`.
    Number(u64),
    Text(&'a str),
}

impl Scalar<'_> {
    pub(super) fn into_value(self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Bool(flag) => Value::Bool(flag),
            Self::Number(_) => Value::Other,
            Self::Text(text) => Value::Text(text.to_owned()),
        }
    }
}

/// The name of a standard tag (`str` for `!!str`), an empty name for other tags, or `None` for a malformed tag.
pub(super) fn standard_name(tag: &str) -> Option<Cow<'_, str>> {
    if let Some(verbatim) = tag.strip_prefix("!<") {
        let uri = verbatim.strip_suffix('>').filter(|uri| !matches!(*uri, "!" | "!!"))?;
        return Some(uri.strip_prefix("tag:yaml.org,2002:").unwrap_or_default().into());
    }
    match tag.rsplit_once('!')? {
        ("", _) => Some("".into()),
        ("!", name) if !name.is_empty() => percent_decode(name).map(Cow::Owned),
        _ => None,
    }
}

/// `None` for values that never equal another (NaN, dates, binary). Text that does not match its tag stays text.
pub(super) fn scalar<'a>(text: &'a str, is_plain: bool, tag: Option<&str>) -> Option<Scalar<'a>> {
    let allows = |name| tag.map_or(is_plain, |tag| tag == name);
    // Adding zero turns -0 into 0.
    let number = |value: f64| (!value.is_nan()).then_some(Scalar::Number((value + 0.0).to_bits()));
    match text {
        _ if matches!(tag, Some("binary" | "timestamp" | "merge")) => None,
        "" | "~" | "null" | "Null" | "NULL" if allows("null") => Some(Scalar::Null),
        "true" | "True" | "TRUE" if allows("bool") => Some(Scalar::Bool(true)),
        "false" | "False" | "FALSE" if allows("bool") => Some(Scalar::Bool(false)),
        _ => match (integer(text), float(text)) {
            (Some(value), _) if allows("int") => number(value),
            (None, Some(value)) if allows("float") => number(value),
            _ => Some(Scalar::Text(text)),
        },
    }
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['-', '+']).unwrap_or(text)
}

fn integer(text: &str) -> Option<f64> {
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0o", digits)) => (digits, 8),
        Some(("0x", digits)) => (digits, 16),
        _ => return text.parse().ok().filter(|_| unsigned(text).bytes().all(|byte| byte.is_ascii_digit())),
    };
    let append = |value: f64, digit: char| Some(value * f64::from(radix) + f64::from(digit.to_digit(radix)?));
    digits.chars().try_fold(0.0, append).filter(|_| !digits.is_empty())
}

fn float(text: &str) -> Option<f64> {
    match unsigned(text) {
        ".inf" | ".Inf" | ".INF" => Some(if text.starts_with('-') { f64::NEG_INFINITY } else { f64::INFINITY }),
        ".nan" | ".NaN" | ".NAN" if text.starts_with('.') => Some(f64::NAN),
        // Rust parses floats as YAML does, except that it also accepts words such as `inf`.
        magnitude if magnitude.starts_with(|c: char| c == '.' || c.is_ascii_digit()) => text.parse().ok(),
        _ => None,
    }
}

/// Whether the text starts with a date, which a `!!timestamp` requires.
pub(super) fn starts_with_date(text: &str) -> bool {
    let date = text.split(['t', 'T', ' ', '\t']).next().unwrap_or_default();
    let widths: Vec<_> = date.split('-').map(str::len).collect();
    matches!(widths[..], [4, 1 | 2, 1 | 2]) && date.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit())
}
