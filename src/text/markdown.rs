//! The shape of a Markdown file: its headings, and where its code stands.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::limits;

pub struct Heading {
    pub level: usize,
    /// As written, marks included.
    pub title: String,
    pub start: usize,
}

pub struct Shape {
    pub headings: Vec<Heading>,
    /// Code blocks, code spans and comments, in order.
    verbatim: Vec<Range<usize>>,
}

impl Shape {
    pub fn parse(text: &str) -> Self {
        let (mut headings, mut verbatim) = (Vec::new(), Vec::new());
        for (event, span) in Parser::new_ext(text, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter() {
            match event {
                Event::Start(Tag::Heading { level, .. }) if headings.len() < limits::HEADINGS => {
                    let title = crate::phrase::clip(text[span.clone()].lines().next().unwrap_or_default().trim(), 80);
                    headings.push(Heading { level: level as usize, title, start: span.start });
                }
                Event::Start(Tag::CodeBlock(_)) | Event::Code(_) => verbatim.push(span),
                Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) if text[span.clone()].starts_with("<!--") => {
                    verbatim.push(span)
                }
                _ => {}
            }
        }
        Self { headings, verbatim }
    }

    pub fn is_prose_at(&self, offset: usize) -> bool {
        let next = self.verbatim.partition_point(|span| span.end <= offset);
        self.verbatim.get(next).is_none_or(|span| !span.contains(&offset))
    }
}

/// The text under a heading, with the headings inside it.
pub struct Part<'a> {
    pub heading: &'a Heading,
    pub span: Range<usize>,
    pub inner: &'a [Heading],
}

/// The outermost parts among `headings`, the last of which ends at `end`.
pub fn parts(mut headings: &[Heading], end: usize) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    while let Some((heading, rest)) = headings.split_first() {
        let (inner, after) = rest.split_at(rest.iter().take_while(|next| next.level > heading.level).count());
        parts.push(Part { heading, span: heading.start..after.first().map_or(end, |next| next.start), inner });
        headings = after;
    }
    parts
}

/// Like [`parts`], but a title over the whole file is passed over: it says nothing about where the size is.
pub fn chapters(headings: &[Heading], end: usize) -> Vec<Part<'_>> {
    let outermost = parts(headings, end);
    match &outermost[..] {
        [title] if title.heading.level == 1 && !title.inner.is_empty() => parts(&headings[1..], end),
        _ => outermost,
    }
}
