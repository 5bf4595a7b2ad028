//! HTML and XML tags, which the Markdown model leaves unparsed.

use std::ops::Range;

/// An opening or closing tag, read as loosely as a model would read it.
pub(super) struct Tag<'a> {
    pub(super) span: Range<usize>,
    pub(super) name: &'a str,
    pub(super) attributes: &'a str,
    pub(super) is_closing: bool,
}

impl<'a> Tag<'a> {
    /// The tag whose `<` is at `start`.
    pub(super) fn at(text: &'a str, start: usize) -> Option<Self> {
        let end = start + 1 + memchr::memchr2(b'<', b'>', &text.as_bytes()[start + 1..])? + 1;
        let inside = text[start + 1..end].strip_suffix('>')?.trim_start_matches(' ');
        let unslashed = inside.strip_prefix('/');
        let inside = unslashed.unwrap_or(inside).trim_start_matches(' ');
        let (name, attributes) = inside.split_once(char::is_whitespace).unwrap_or((inside, ""));
        Some(Self { span: start..end, name, attributes, is_closing: unslashed.is_some() })
    }

    pub(super) fn all(text: &'a str) -> impl Iterator<Item = Self> {
        memchr::memchr_iter(b'<', text.as_bytes()).filter_map(|start| Self::at(text, start))
    }

    pub(super) fn is_self_closing(&self) -> bool {
        self.attributes.ends_with('/')
    }
}
