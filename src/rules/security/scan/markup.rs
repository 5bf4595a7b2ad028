//! What the Markdown parser knows about a file, and the little HTML that it leaves unparsed.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag as Element};

#[derive(Default)]
pub(super) struct Markup {
    /// Code blocks and code spans, in order.
    code: Vec<Range<usize>>,
    pub(super) images: Vec<Range<usize>>,
    pub(super) titled_links: Vec<Range<usize>>,
}

impl Markup {
    pub(super) fn parse(markdown: &str) -> Self {
        let mut markup = Self::default();
        for (event, span) in Parser::new(markdown).into_offset_iter() {
            match event {
                Event::Code(_) | Event::Start(Element::CodeBlock(_)) => markup.code.push(span),
                Event::Start(Element::Image { .. }) => markup.images.push(span),
                Event::Start(Element::Link { title, .. }) if !title.is_empty() => markup.titled_links.push(span),
                _ => {}
            }
        }
        markup
    }

    pub(super) fn is_code(&self, offset: usize) -> bool {
        let next = self.code.partition_point(|code| code.end <= offset);
        self.code.get(next).is_some_and(|code| code.start <= offset)
    }
}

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
