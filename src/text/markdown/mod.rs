//! A parsed Markdown file: headings, code, HTML, links and prose.
//!
//! Parse a file once with `document.derived(Markdown::parse)`. Every span is a byte range of the parsed text, and every
//! list is in text order. The dialect is CommonMark with GitHub's tables, task lists and struck-out text.

mod parse;
#[cfg(test)]
mod tests;
pub mod topics;

use std::ops::Range;

#[derive(Default)]
pub struct Markdown {
    /// The block at the top, including its `---` lines. Only code spans are extracted from it.
    pub frontmatter: Option<Range<usize>>,
    pub headings: Vec<Heading>,
    pub code_blocks: Vec<CodeBlock>,
    /// The spans of inline code, including the backticks.
    pub code_spans: Vec<Range<usize>>,
    pub html: Vec<Html>,
    pub links: Vec<Link>,
    pub blocks: Vec<Block>,
    inlines: Vec<Inline>,
}

pub struct CodeBlock {
    /// The whole block, including its fences.
    pub span: Range<usize>,
    /// From the first line of code to the last.
    pub body: Range<usize>,
    /// The first word after the opening fence, in lower case; empty if there is none.
    pub language: String,
    pub under: Under,
}

/// An HTML block, or one tag or comment inside prose.
pub struct Html {
    pub span: Range<usize>,
    /// Whether it is a block outside any list or quote.
    pub is_top_level: bool,
    /// Whether it starts with `<!--`. A comment block extends to the end of the line with the `-->`.
    pub is_comment: bool,
}

pub struct Link {
    pub span: Range<usize>,
    pub is_image: bool,
    /// The link's target, with references and backslash escapes resolved, but still percent-encoded.
    pub destination: String,
    pub title: String,
}

/// A unit of prose, such as a paragraph or list item. A sentence never spans two blocks.
pub struct Block {
    pub kind: BlockKind,
    /// From its first word to its last, without the bullet or the `#`.
    pub span: Range<usize>,
    pub under: Under,
    inlines: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BlockKind {
    Heading,
    Paragraph,
    /// The text of a list item, without nested lists. A list is tight if it has no blank lines between items.
    Item {
        is_tight: bool,
    },
    TableHead,
    TableRow,
    /// A paragraph or list item anywhere inside a `>` quote.
    Quote,
}

/// Indices in `blocks` of a block's heading and introduction. See [`Markdown::trail`] and [`Markdown::lead_ins`].
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Under {
    heading: Option<usize>,
    lead_in: Option<usize>,
}

/// A piece of a block's text. Emphasis markers, link destinations, images and HTML are not part of any piece.
pub struct Inline {
    pub kind: InlineKind,
    pub span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum InlineKind {
    Text,
    /// The inside of a code span, without its backticks.
    Code,
    /// Text or code between `~~`.
    StruckOut,
    LineBreak,
    /// An empty span between two cells of a row.
    CellBreak,
}

impl Markdown {
    pub fn parse(text: &str) -> Self {
        parse::parse(text)
    }

    pub fn inlines(&self, block: &Block) -> &[Inline] {
        &self.inlines[block.inlines.clone()]
    }

    /// The headings above a block, innermost first.
    pub fn trail(&self, under: Under) -> impl Iterator<Item = &Block> {
        std::iter::successors(self.block(under.heading), |heading| self.block(heading.under.heading))
    }

    /// The blocks that introduce a block, innermost first: its table header, its parent list items, and a paragraph
    /// just above that ends in a colon or bold text. Lists can nest without limit, so callers should take only a few.
    pub fn lead_ins(&self, under: Under) -> impl Iterator<Item = &Block> {
        std::iter::successors(self.block(under.lead_in), |lead_in| self.block(lead_in.under.lead_in))
    }

    /// The block of prose that holds this byte.
    pub fn block_at(&self, offset: usize) -> Option<&Block> {
        item_at(&self.blocks, |block| &block.span, offset)
    }

    pub fn code_block_at(&self, offset: usize) -> Option<&CodeBlock> {
        item_at(&self.code_blocks, |code| &code.span, offset)
    }

    pub fn is_code_at(&self, offset: usize) -> bool {
        self.code_block_at(offset).is_some() || item_at(&self.code_spans, |span| span, offset).is_some()
    }

    pub fn html_at(&self, offset: usize) -> Option<&Html> {
        item_at(&self.html, |html| &html.span, offset)
    }

    /// Whether this byte is outside code and comments.
    pub fn is_prose_at(&self, offset: usize) -> bool {
        !self.is_code_at(offset) && !self.html_at(offset).is_some_and(|html| html.is_comment)
    }

    fn block(&self, index: Option<usize>) -> Option<&Block> {
        self.blocks.get(index?)
    }
}

/// A binary search among items whose spans are in order and do not overlap.
fn item_at<T>(items: &[T], span: impl Fn(&T) -> &Range<usize>, offset: usize) -> Option<&T> {
    let next = items.partition_point(|item| span(item).end <= offset);
    items.get(next).filter(|item| span(item).start <= offset)
}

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
