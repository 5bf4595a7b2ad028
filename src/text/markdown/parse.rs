//! Builds the model from the parser's events, in one pass.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::{Block, BlockKind, CodeBlock, Heading, Html, Inline, InlineKind, Link, Markdown, Under};
use crate::{limits, phrase};

const OPTIONS: Options = Options::ENABLE_TABLES.union(Options::ENABLE_TASKLISTS).union(Options::ENABLE_STRIKETHROUGH);

pub(super) fn parse(text: &str) -> Markdown {
    let mut builder = Builder { text, ..Builder::default() };
    let mut start = text.len() - text.trim_start_matches('\u{FEFF}').len();
    if let Some(length) = frontmatter_length(&text[start..]) {
        let frontmatter = start..start + length;
        let code = events(text, frontmatter.clone()).filter(|(event, _)| matches!(event, Event::Code(_)));
        builder.model.code_spans.extend(code.map(|(_, span)| span));
        builder.model.frontmatter = Some(frontmatter);
        start += length;
    }
    for (event, span) in events(text, start..text.len()) {
        builder.read(event, span);
    }
    builder.model
}

fn events(text: &str, range: Range<usize>) -> impl Iterator<Item = (Event<'_>, Range<usize>)> {
    let start = range.start;
    let events = Parser::new_ext(&text[range], OPTIONS).into_offset_iter();
    events.map(move |(event, span)| (event, start + span.start..start + span.end))
}

/// The parser's frontmatter option is not used: it also matches text between two `---` lines in mid-file.
fn frontmatter_length(text: &str) -> Option<usize> {
    let mut lines = text.split_inclusive('\n');
    let mut length = lines.next().filter(|first| first.trim_end() == "---")?.len();
    for line in lines {
        length += line.len();
        if line.trim_end() == "---" {
            return Some(length);
        }
    }
    None
}

/// An open list, item, quote or table.
struct Container {
    is_item: bool,
    lead_in: Option<usize>,
}

#[derive(Default)]
struct Builder<'a> {
    text: &'a str,
    model: Markdown,
    containers: Vec<Container>,
    /// The level and block index of each enclosing heading, outermost first.
    open_headings: Vec<(usize, usize)>,
    /// The block that has just ended, if it introduces what comes next.
    introduction: Option<usize>,
    /// The span of the current block, and the index of its first piece in `inlines`.
    prose: Option<Range<usize>>,
    first_inline: usize,
    quote_depth: usize,
    image_depth: usize,
    strike_depth: usize,
    in_code_block: bool,
}

impl Builder<'_> {
    fn read(&mut self, event: Event, span: Range<usize>) {
        match event {
            Event::Start(tag) => self.start(tag, span),
            Event::End(tag) => self.end(tag, span),
            Event::Text(_) if self.in_code_block => {
                let Some(CodeBlock { body, .. }) = self.model.code_blocks.last_mut() else { return };
                *body = if body.start == body.end { span } else { body.start..span.end };
            }
            Event::Text(_) => self.push_inline(InlineKind::Text, span),
            Event::Code(_) => {
                let ticks = self.text[span.clone()].bytes().take_while(|&byte| byte == b'`').count();
                self.extend_prose(&span);
                self.push_inline(InlineKind::Code, span.start + ticks..span.end - ticks);
                self.model.code_spans.push(span);
            }
            Event::SoftBreak | Event::HardBreak => self.push_inline(InlineKind::LineBreak, span),
            Event::InlineHtml(_) => {
                self.extend_prose(&span);
                self.push_html(span, false);
            }
            Event::Rule => {
                self.end_tight_item();
                self.introduction = None;
            }
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag, span: Range<usize>) {
        let is_image = matches!(tag, Tag::Image { .. });
        match tag {
            Tag::Link { dest_url, title, .. } | Tag::Image { dest_url, title, .. } => {
                self.extend_prose(&span);
                self.image_depth += usize::from(is_image);
                self.model.links.push(Link { span, is_image, destination: dest_url.into(), title: title.into() });
            }
            Tag::Emphasis | Tag::Strong => self.extend_prose(&span),
            Tag::Strikethrough => {
                self.extend_prose(&span);
                self.strike_depth += 1;
            }
            Tag::TableCell if self.prose.is_some() => self.push_inline(InlineKind::CellBreak, span.start..span.start),
            Tag::TableCell => self.extend_prose(&span),
            block => {
                self.end_tight_item();
                self.start_block(block, span);
            }
        }
    }

    fn start_block(&mut self, tag: Tag, span: Range<usize>) {
        let lead_in = self.introduction.take().or(self.under().lead_in);
        match tag {
            Tag::List(_) | Tag::Table(_) | Tag::Item | Tag::BlockQuote(_) => {
                self.quote_depth += usize::from(matches!(tag, Tag::BlockQuote(_)));
                self.containers.push(Container { is_item: tag == Tag::Item, lead_in });
            }
            Tag::CodeBlock(kind) => {
                let info = if let CodeBlockKind::Fenced(info) = &kind { info } else { "" };
                let language = info.split([' ', ',', '{']).next().unwrap_or_default().to_lowercase();
                let (body, under) = (span.end..span.end, Under { lead_in, ..self.under() });
                self.model.code_blocks.push(CodeBlock { span, body, language, under });
                self.in_code_block = true;
            }
            Tag::HtmlBlock => self.push_html(span, self.containers.is_empty()),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd, span: Range<usize>) {
        match tag {
            TagEnd::Image => self.image_depth -= 1,
            TagEnd::Strikethrough => self.strike_depth -= 1,
            TagEnd::CodeBlock => self.in_code_block = false,
            TagEnd::Paragraph => self.end_text(false),
            TagEnd::Heading(level) => self.end_heading(level as usize, span),
            TagEnd::TableRow => drop(self.end_prose(BlockKind::TableRow)),
            TagEnd::TableHead => {
                if let (Some(head), Some(table)) = (self.end_prose(BlockKind::TableHead), self.containers.last_mut()) {
                    table.lead_in = Some(head);
                }
            }
            TagEnd::List(_) | TagEnd::Table | TagEnd::Item | TagEnd::BlockQuote(_) => {
                self.end_tight_item();
                self.quote_depth -= usize::from(matches!(tag, TagEnd::BlockQuote(_)));
                self.containers.pop();
                self.introduction = None;
            }
            _ => {}
        }
    }

    /// Ends the text of a tight list item. The parser sends no paragraph end for it.
    fn end_tight_item(&mut self) {
        if self.prose.is_some() {
            self.end_text(true);
        }
    }

    fn end_text(&mut self, is_tight: bool) {
        let in_item = self.containers.last().is_some_and(|container| container.is_item);
        let kind = match (self.quote_depth, in_item) {
            (0, true) => BlockKind::Item { is_tight },
            (0, false) => BlockKind::Paragraph,
            _ => BlockKind::Quote,
        };
        let Some(index) = self.end_prose(kind) else { return };
        let source = self.text[self.model.blocks[index].span.clone()].trim_end();
        let introduces = in_item || source.ends_with([':', '：']) || source.ends_with("**");
        self.introduction = introduces.then_some(index);
    }

    fn end_heading(&mut self, level: usize, span: Range<usize>) {
        self.open_headings.retain(|&(outer, _)| outer < level);
        if let Some(index) = self.end_prose(BlockKind::Heading) {
            self.open_headings.push((level, index));
        }
        if self.model.headings.len() < limits::HEADINGS {
            let title = phrase::clip(self.text[span.clone()].lines().next().unwrap_or_default().trim(), 80);
            self.model.headings.push(Heading { level, title, start: span.start });
        }
    }

    /// Returns the index of the block, unless it had no text.
    fn end_prose(&mut self, kind: BlockKind) -> Option<usize> {
        let span = self.prose.take()?;
        let inlines = self.first_inline..self.model.inlines.len();
        self.first_inline = inlines.end;
        self.model.blocks.push(Block { kind, span, under: self.under(), inlines });
        Some(self.model.blocks.len() - 1)
    }

    fn under(&self) -> Under {
        let heading = self.open_headings.last().map(|&(_, index)| index);
        Under { heading, lead_in: self.containers.last().and_then(|container| container.lead_in) }
    }

    fn extend_prose(&mut self, span: &Range<usize>) {
        let prose = self.prose.get_or_insert(span.clone());
        prose.end = prose.end.max(span.end);
    }

    fn push_inline(&mut self, kind: InlineKind, span: Range<usize>) {
        if self.image_depth > 0 || span.is_empty() && kind == InlineKind::Text {
            return;
        }
        self.extend_prose(&span);
        let kind = if self.strike_depth > 0 { InlineKind::StruckOut } else { kind };
        match self.model.inlines[self.first_inline..].last_mut() {
            // Merge adjacent text. The parser splits it at every character that could be markup.
            Some(last) if kind == InlineKind::Text && last.kind == kind && last.span.end == span.start => {
                last.span.end = span.end;
            }
            _ => self.model.inlines.push(Inline { kind, span }),
        }
    }

    fn push_html(&mut self, span: Range<usize>, is_top_level: bool) {
        let is_comment = self.text[span.clone()].trim_start().starts_with("<!--");
        self.model.html.push(Html { span, is_top_level, is_comment });
    }
}
