//! Builds directives from the blocks of a file.

use std::ops::ControlFlow;

use super::clauses::clauses;
use super::description::{is_mention, is_question_or_quotation, states_exception};
use super::directive::Directive;
use super::lead_in::lent_force;
use super::markdown::{Block, for_each_block};
use super::marker::Marker;
use super::naming::with_backticks;
use super::sentence::Sentence;
use super::tokens::Token;

/// More than fit in any prompt. The rest of a file is not read.
const MOST_DIRECTIVES: usize = 20_000;
/// A longer sentence says too much to be compared safely.
const MOST_SENTENCE_TOKENS: usize = 60;
const MOST_SENTENCE_BYTES: usize = 1024;

#[derive(Default)]
pub(super) struct Extracted {
    pub directives: Vec<Directive>,
    pub overrides_outer: bool,
}

pub(super) fn extract(text: &str) -> Extracted {
    let mut extracted = Extracted::default();
    for_each_block(text, |block| {
        extracted.read_block(&block, text);
        if extracted.directives.len() < MOST_DIRECTIVES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    extracted
}

impl Extracted {
    fn read_block(&mut self, block: &Block, text: &str) {
        let sentences: Vec<&[Token]> =
            block.tokens.split(|token| token.is(Marker::Stop)).filter(|tokens| !tokens.is_empty()).collect();
        let lead = block.leads.last();
        let mut with_lead = sentences.iter().copied().chain(lead.map(|lead| &lead.tokens[..]));
        self.overrides_outer |= with_lead.any(|tokens| claims_override(tokens, text));
        if lead.is_some_and(|lead| {
            lead.tokens.iter().any(|token| token.is(Marker::Mention)) || states_exception(&lead.tokens)
        }) {
            return;
        }
        let lent = lead.and_then(lent_force);
        let mut previous = Vec::new();
        for (at, tokens) in sentences.iter().enumerate() {
            let span = tokens[0].span.start..tokens[tokens.len() - 1].span.end;
            let is_too_long = tokens.len() > MOST_SENTENCE_TOKENS || span.len() > MOST_SENTENCE_BYTES;
            if is_too_long
                || is_question_or_quotation(text, &span)
                || sentences[at..].iter().take(2).any(|near| states_exception(near))
            {
                previous.clear();
                continue;
            }
            let mut clauses = clauses(tokens);
            clauses.truncate(clauses.iter().position(is_mention).unwrap_or(clauses.len()));
            let span = with_backticks(text, span);
            let next = sentences.get(at + 1).copied().unwrap_or_default();
            let sentence =
                Sentence { text, block, span, clauses: &clauses, previous: &previous, next, lent: lent.as_ref() };
            self.directives.extend((0..clauses.len()).filter_map(|index| sentence.directive(index)));
            previous = clauses;
        }
    }
}

/// "These rules override the global ones", but not "the root file overrides this" or "never override the root file".
fn claims_override(sentence: &[Token], text: &str) -> bool {
    let names_outer = |token: &Token| {
        token.is(Marker::Outer) || ["AGENTS.md", "CLAUDE.md"].iter().any(|name| text[token.span.clone()].contains(name))
    };
    let claim = sentence.iter().position(|token| token.is(Marker::Overrides) || token.is(Marker::Prevails));
    claim.is_some_and(|at| {
        let (before, after) = sentence.split_at(at);
        (after[0].is(Marker::Prevails) || after.iter().any(names_outer))
            && !before.iter().filter_map(Token::marker).any(Marker::negates)
    })
}
