//! Resolves aliases and tags, and returns the top-level fields. Any error, such as a duplicate key, rejects them all.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Value;
use super::node::{Content, Node};
use super::problem::{Parsed, Problem};
use super::schema::{self, Scalar};
use crate::harness::dialect::OverLimit;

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
    node.properties.tag.and_then(schema::standard_name)
}

fn text_of<'a>(node: &'a Node) -> Option<&'a str> {
    match &node.content {
        Content::Plain { text, .. } | Content::Text(text) => Some(text),
        _ => None,
    }
}

fn scalar_of<'a>(node: &'a Node) -> Option<Scalar<'a>> {
    schema::scalar(text_of(node)?, matches!(node.content, Content::Plain { .. }), tag_of(node).as_deref())
}

fn has_valid_properties(node: &Node) -> bool {
    match (&node.content, tag_of(node).as_deref()) {
        (Content::Alias(_), _) => node.properties.is_empty(),
        (_, None) => node.properties.tag.is_none(),
        (Content::Mapping(pairs), Some("set")) => pairs.iter().all(|(_, value)| scalar_of(value) == Some(Scalar::Null)),
        (Content::List(items), Some("pairs" | "omap")) => {
            !items.iter().any(|item| matches!(&item.content, Content::Mapping(pairs) if pairs.len() > 1))
        }
        (_, Some("timestamp")) => text_of(node).is_none_or(schema::starts_with_date),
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
