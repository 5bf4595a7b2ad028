//! The context of a sentence: the previous sentence, the lines that introduce its block, and the headings above it.

use rustc_hash::FxHashMap;

use super::catalogue::Role;
use super::cues::*;
use super::sentence::Sentence;
use crate::text::markdown::{Markdown, Under};

const MOST_LEAD_INS: usize = 3;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Place {
    #[default]
    Prose,
    Heading,
    Table,
    Code,
}

/// The information that a heading or an introductory sentence passes to the text below it.
#[derive(Default)]
pub struct Lead {
    /// The setting and the role of each match.
    pub matches: Vec<(usize, Role)>,
    pub cues: u64,
    pub scope: u64,
    /// Whether this is the file's first heading.
    pub is_title: bool,
}

impl Lead {
    pub fn new(sentence: &Sentence, previous: &Self) -> Self {
        Self {
            matches: sentence.matches.iter().map(|found| (found.setting, found.role)).collect(),
            cues: if sentence.answers_no(0) { sentence.cues | BAN_TITLE } else { sentence.cues },
            scope: narrowest(&[sentence.scope_in(sentence.all()), previous.scope]),
            is_title: false,
        }
    }
}

#[derive(Default)]
pub struct Context<'a> {
    pub place: Place,
    pub previous: Option<&'a Lead>,
    /// The blocks that introduce this one, nearest first, and then the nearest heading.
    pub titles: [Option<&'a Lead>; MOST_LEAD_INS + 1],
    pub cues: u64,
    pub scope: u64,
    /// The cues in the next sentence that refer back to this one, such as "No need to ask".
    pub next_cues: u64,
}

impl<'a> Context<'a> {
    /// `leads` maps the start offset of each earlier block to its last sentence.
    pub fn under(under: Under, markdown: &Markdown, leads: &'a FxHashMap<usize, Lead>) -> Self {
        let mut context = Self::default();
        for (index, block) in markdown.lead_ins(under).take(MOST_LEAD_INS).enumerate() {
            let Some(lead) = leads.get(&block.span.start) else { continue };
            context.titles[index] = Some(lead);
            context.scope = narrowest(&[context.scope, lead.scope]);
            context.cues |=
                lead.cues & (CONDITION | EXCEPTION | CARVE_OUT | HISTORY | EXAMPLE | BAN_TITLE | ASK | UNASKED);
        }
        for (depth, heading) in markdown.trail(under).enumerate() {
            let Some(lead) = leads.get(&heading.span.start) else { continue };
            context.scope = narrowest(&[context.scope, lead.scope]);
            // Skip the file's title, which often names the file's own folder.
            if !lead.is_title {
                context.cues |= lead.cues & (CONDITION | HISTORY | ASIDE);
                // A subsection of "Don't" may list what is forbidden, or what to do instead.
                if depth > 0 && lead.cues & BAN_TITLE != 0 {
                    context.cues |= ASIDE;
                }
            }
            if depth == 0 {
                context.titles[MOST_LEAD_INS] = Some(lead);
                context.cues |= lead.cues & (HISTORY | ASIDE | CARVE_OUT | BAN_TITLE | ASK | UNASKED);
            }
        }
        context
    }

    /// Extends a block's context with the sentences before and after one of its sentences.
    pub fn between<'b>(&'b self, previous: &'b Lead, next: Option<&Sentence>) -> Context<'b> {
        let passed_back = |next: &Sentence| match next.actions().next() {
            Some(_) => next.cues & (EXCEPTION | CARVE_OUT),
            None if next.cues & PRONOUN != 0 && next.answers_no(0) => BANNED,
            None => next.cues & (EXCEPTION | CARVE_OUT | ASK | UNASKED),
        };
        Context {
            previous: Some(previous),
            cues: self.cues | previous.cues & CARVE_OUT,
            scope: narrowest(&[previous.scope, self.scope]),
            next_cues: next.map_or(0, passed_back),
            ..*self
        }
    }

    pub fn is_hedged(&self) -> bool {
        self.cues & (CONDITION | EXCEPTION | HISTORY | EXAMPLE | ASIDE | CARVE_OUT) != 0
            || self.next_cues & (EXCEPTION | CARVE_OUT) != 0
    }

    /// Whether the sentence is listed under a title such as "Never", and has no "must" or "not" of its own.
    pub fn lists_as_ban(&self, sentence: &Sentence) -> bool {
        let has_force =
            || sentence.words.iter().any(|word| word.cues & (MUST | NOT) != 0 && word.cues & (PROVISO | OMIT) == 0);
        (self.cues | sentence.opening()) & BAN_TITLE != 0 && !has_force()
    }
}
