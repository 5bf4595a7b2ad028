//! Splits a file into sections at its headings.

use std::ops::Range;

pub struct Heading {
    pub level: usize,
    /// The heading as written, including `#` and other markup.
    pub title: String,
    pub start: usize,
}

/// The text under a heading, with the headings inside it.
pub struct Part<'a> {
    pub heading: &'a Heading,
    pub span: Range<usize>,
    pub inner: &'a [Heading],
}

/// The top-level sections among `headings`. The last one ends at offset `end`.
pub fn parts(mut headings: &[Heading], end: usize) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    while let Some((heading, rest)) = headings.split_first() {
        let (inner, after) = rest.split_at(rest.iter().take_while(|next| next.level > heading.level).count());
        parts.push(Part { heading, span: heading.start..after.first().map_or(end, |next| next.start), inner });
        headings = after;
    }
    parts
}

/// Like [`parts`], but skips a title that covers the whole file, because it does not show which part is large.
pub fn chapters(headings: &[Heading], end: usize) -> Vec<Part<'_>> {
    let outermost = parts(headings, end);
    match &outermost[..] {
        [title] if title.heading.level == 1 && !title.inner.is_empty() => parts(&headings[1..], end),
        _ => outermost,
    }
}
