//! Walks the Markdown and hands over each paragraph, list item and table row with the lines that introduce it.

use std::ops::{ControlFlow, Range};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, TextMergeWithOffset};

use super::code::push_code;
use super::decree::decree;
use super::marker::Marker;
use super::prose::push_prose;
use super::tokens::Token;

/// A heading, lead-in, parent item or table header.
pub(super) struct Lead {
    pub tokens: Vec<Token>,
    /// Headings rank 1 to 6, and a lead ends every earlier one of its rank or more.
    rank: usize,
}

impl Lead {
    pub(super) fn is_heading(&self) -> bool {
        self.rank < LEAD_IN_RANK
    }
}

pub(super) struct Block<'a> {
    pub tokens: &'a [Token],
    /// Outermost first.
    pub leads: &'a [Lead],
}

const LEAD_IN_RANK: usize = 7;
const MOST_LEADS: usize = 8;
const MOST_LEAD_TOKENS: usize = 24;
const MOST_BLOCK_TOKENS: usize = 4096;

/// Visits the blocks in order until `visit` breaks. Code samples, HTML and struck-out text are left out.
pub(super) fn for_each_block(text: &str, mut visit: impl FnMut(Block) -> ControlFlow<()>) {
    let mut walk = Walk {
        text,
        tokens: Vec::new(),
        leads: Vec::new(),
        list_depth: 0,
        hidden_depth: 0,
        has_opened_code_block: false,
    };
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let _ =
        TextMergeWithOffset::new(Parser::new_ext(text, options).into_offset_iter()).try_for_each(|(event, range)| {
            walk.read_inline(&event, range.clone());
            walk.read_structure(&event, range, &mut visit)
        });
}

struct Walk<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    leads: Vec<Lead>,
    list_depth: usize,
    hidden_depth: usize,
    has_opened_code_block: bool,
}

impl Walk<'_> {
    fn read_inline(&mut self, event: &Event, range: Range<usize>) {
        match event {
            Event::Start(Tag::CodeBlock(_) | Tag::MetadataBlock(_) | Tag::Strikethrough | Tag::Image { .. }) => {
                self.hidden_depth += 1;
            }
            Event::End(TagEnd::CodeBlock | TagEnd::MetadataBlock(_) | TagEnd::Strikethrough | TagEnd::Image) => {
                self.hidden_depth -= 1;
            }
            _ if self.hidden_depth > 0 || self.tokens.len() > MOST_BLOCK_TOKENS => {}
            Event::Text(_) => push_prose(&mut self.tokens, self.text, range),
            Event::Code(_) => push_code(&mut self.tokens, self.text, range),
            Event::SoftBreak | Event::HardBreak if self.line_break_ends_sentence(range.end) => {
                self.tokens.push(Token::mark(Marker::Stop, range.start));
            }
            Event::Start(Tag::TableCell) if !self.tokens.is_empty() => {
                self.tokens.push(Token::mark(Marker::Colon, range.start));
            }
            _ => {}
        }
    }

    fn read_structure(
        &mut self,
        event: &Event,
        range: Range<usize>,
        visit: &mut impl FnMut(Block) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let rank = LEAD_IN_RANK + self.list_depth;
        let opens_code_block = matches!(event, Event::Start(Tag::CodeBlock(_)));
        let is_code = std::mem::replace(&mut self.has_opened_code_block, opens_code_block);
        match event {
            Event::End(TagEnd::Heading(level)) => self.end_lead(*level as usize),
            Event::End(TagEnd::TableHead) => self.end_lead(rank + 1),
            Event::End(TagEnd::TableRow) => {
                visit(Block { tokens: &self.tokens, leads: &self.leads })?;
                self.tokens.clear();
            }
            Event::Text(_) if is_code => {
                if let Some(tokens) = decree(self.text, range) {
                    visit(Block { tokens: &tokens, leads: &self.leads })?;
                }
            }
            Event::End(TagEnd::Paragraph) => {
                let source = self.text[range].trim_end();
                let introduces = self.list_depth > 0 || source.ends_with([':', '：']) || source.ends_with("**");
                self.end_block(rank, introduces, visit)?;
            }
            Event::Start(Tag::List(_)) => {
                self.end_block(rank, true, visit)?;
                self.list_depth += 1;
            }
            Event::Start(Tag::CodeBlock(_) | Tag::Paragraph | Tag::Heading { .. } | Tag::Table(_))
            | Event::End(TagEnd::Item) => self.end_block(rank, true, visit)?,
            Event::End(TagEnd::List(_)) => {
                self.list_depth -= 1;
                self.leads.retain(|lead| lead.rank < if self.list_depth == 0 { LEAD_IN_RANK } else { rank });
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }

    fn end_block(
        &mut self,
        rank: usize,
        introduces: bool,
        visit: &mut impl FnMut(Block) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if self.tokens.is_empty() {
            return ControlFlow::Continue(());
        }
        self.leads.retain(|lead| lead.rank < rank);
        visit(Block { tokens: &self.tokens, leads: &self.leads })?;
        if introduces {
            self.end_lead(rank);
        }
        self.tokens.clear();
        ControlFlow::Continue(())
    }

    fn end_lead(&mut self, rank: usize) {
        self.leads.retain(|lead| lead.rank < rank);
        if self.leads.len() < MOST_LEADS {
            let tail = &self.tokens[self.tokens.len().saturating_sub(MOST_LEAD_TOKENS)..];
            self.leads.push(Lead { tokens: tail.to_vec(), rank });
        }
        self.tokens.clear();
    }

    /// Rules are often written one to a line with no full stop, but prose is often wrapped.
    fn line_break_ends_sentence(&self, next_line: usize) -> bool {
        let next = self.text[next_line..].chars().take(16).find(|letter| letter.is_alphanumeric());
        let may_end = |token: &Token| matches!(token.marker(), None | Some(Marker::Close | Marker::Only));
        next.is_some_and(|letter| !letter.is_lowercase()) && self.tokens.last().is_some_and(may_end)
    }
}
