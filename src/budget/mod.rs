//! Counts characters and tokens, sums them by owner, and plans cuts. It reads no files.

pub mod change;
pub mod owners;
pub mod plan;
mod tokenizer;
pub mod tree;

use std::iter::Sum;
use std::ops::{Add, Range};

use rayon::prelude::*;

pub use tokenizer::Tokenizer;

use crate::model::{Document, Parts, Recorded, Request, Tool};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    /// Unicode scalar values.
    pub chars: usize,
    pub tokens: usize,
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { chars: self.chars + other.chars, tokens: self.tokens + other.tokens }
    }
}

impl Sum for Size {
    fn sum<I: Iterator<Item = Self>>(sizes: I) -> Self {
        sizes.fold(Self::default(), Add::add)
    }
}

impl Size {
    pub fn of(text: &str, tokenizer: Tokenizer) -> Self {
        Self { chars: text.chars().count(), tokens: tokenizer.count(text) }
    }

    /// The size of one file in o200k_base. It is counted once, even if many stacks load the file.
    pub fn of_document(document: &Document) -> Self {
        *document.derived(|_| Self::of(&document.text, Tokenizer::O200kBase))
    }

    pub fn less(self, other: Self) -> Self {
        Self { chars: self.chars.saturating_sub(other.chars), tokens: self.tokens.saturating_sub(other.tokens) }
    }

    fn recorded(Recorded(chars, o200k, cl100k): Recorded, tokenizer: Tokenizer) -> Self {
        let tokens = match tokenizer {
            Tokenizer::O200kBase => o200k,
            Tokenizer::Cl100kBase => cl100k,
            Tokenizer::Chars4 => chars.div_ceil(4),
        };
        Self { chars, tokens }
    }
}

/// A text that has been tokenised once, so that its parts add up: a token belongs to the part where it starts.
pub struct TokenStarts(Vec<usize>);

impl TokenStarts {
    pub fn new(text: &str, tokenizer: Tokenizer) -> Self {
        Self(tokenizer.starts(text))
    }

    pub fn measure(&self, text: &str, span: Range<usize>) -> Size {
        let before = |offset: usize| self.0.partition_point(|&start| start < offset);
        Size { tokens: before(span.end) - before(span.start), chars: text[span].chars().count() }
    }
}

/// A request with the size of each of its sections and tools.
pub struct Counted {
    pub request: Request,
    pub tokenizer: Tokenizer,
    pub sections: Vec<Size>,
    pub tools: Vec<Size>,
    starts: TokenStarts,
}

impl Counted {
    pub fn new(request: Request, tokenizer: Tokenizer) -> Self {
        let starts = TokenStarts(tokenizer.par_starts(&request.text));
        let recorded = |size: Option<Recorded>| size.map(|size| Size::recorded(size, tokenizer));
        let sections = request.sections.iter().map(|section| {
            recorded(section.recorded).unwrap_or_else(|| starts.measure(&request.text, section.span.clone()))
        });
        let tools = request
            .tools
            .iter()
            .map(|tool| recorded(tool.recorded).unwrap_or_else(|| Size::of(&compact(tool), tokenizer)));
        Self { sections: sections.collect(), tools: tools.collect(), request, tokenizer, starts }
    }

    pub fn all(requests: Vec<Request>, tokenizer: Tokenizer) -> Vec<Self> {
        requests.into_par_iter().map(|request| Self::new(request, tokenizer)).collect()
    }

    pub fn measure(&self, span: Range<usize>) -> Size {
        self.starts.measure(&self.request.text, span)
    }

    pub fn of_parts(&self, parts: &Parts) -> Size {
        let tools = parts.tools.iter().map(|&index| self.tools[index]);
        parts.spans.iter().map(|span| self.measure(span.clone())).chain(tools).sum()
    }

    pub fn total(&self) -> Size {
        self.sections.iter().copied().sum()
    }

    pub fn tools_total(&self) -> Size {
        self.tools.iter().copied().sum()
    }

    pub fn every_request(&self) -> Size {
        self.total() + self.tools_total()
    }

    /// The part of the prompt that the user wrote.
    pub fn users(&self) -> Size {
        self.request
            .sections
            .iter()
            .zip(&self.sections)
            .filter(|(section, _)| section.kind.is_users())
            .map(|(_, size)| *size)
            .sum()
    }

    /// The rest of the prompt, and the tool definitions.
    pub fn not_users(&self) -> Size {
        self.every_request().less(self.users())
    }
}

/// The part of a tool definition that every provider sends. Each provider adds its own wrapper.
fn compact(tool: &Tool) -> String {
    match &tool.part {
        Some(part) => part.text.clone(),
        None => serde_json::to_string(tool).expect("a tool is plain JSON"),
    }
}
