//! Builds directives from the blocks of a file.

use std::ops::{ControlFlow, Range};

use super::clauses::{Clause, clauses};
use super::directive::{Directive, Reach, Term, choices};
use super::force::{Force, action_of, marked_force, only_describes, unmarked_force};
use super::markdown::{Block, Lead, for_each_block};
use super::marker::Marker;
use super::naming::{named, with_backticks};
use super::quantity::quantity;
use super::roles::{Part, Role};
use super::terms::TermList;
use super::tokens::{Spelling, Token};
use super::words::Ending;

/// More than fit in any prompt. The rest of a file is not read.
const MOST_DIRECTIVES: usize = 20_000;
/// A longer sentence says too much to be compared safely.
const MOST_SENTENCE_TOKENS: usize = 60;
const MOST_SENTENCE_BYTES: usize = 1024;
/// In a longer block, a sentence with no sign of force is nearly always a description.
const MOST_STATEMENT_TOKENS: usize = 32;

const MOST_UNMARKED_CLAUSES: usize = 4;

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
            block.tokens.split(|token| token.is(Marker::Stop)).filter(|it| !it.is_empty()).collect();
        let lead = block.leads.last();
        self.overrides_outer |= sentences.iter().copied().chain(lead.map(|lead| &lead.tokens[..])).any(claims_override);
        if lead.is_some_and(|lead| has(&lead.tokens, Marker::Mention) || states_exception(&lead.tokens)) {
            return;
        }
        let lent = lead.and_then(lent_force);
        let mut previous = Vec::new();
        for (at, sentence) in sentences.iter().enumerate() {
            let span = sentence[0].span.start..sentence[sentence.len() - 1].span.end;
            let is_too_long = sentence.len() > MOST_SENTENCE_TOKENS || span.len() > MOST_SENTENCE_BYTES;
            if is_too_long || sentences[at..].iter().take(2).any(|near| states_exception(near)) {
                previous.clear();
                continue;
            }
            let mut clauses = clauses(sentence);
            clauses.truncate(clauses.iter().position(is_mention).unwrap_or(clauses.len()));
            let span = with_backticks(text, span);
            let reader = Reader { text, block, span, clauses: &clauses, previous: &previous, lent: lent.as_ref() };
            self.directives.extend((0..clauses.len()).filter_map(|index| reader.directive(index)));
            previous = clauses;
        }
    }
}

fn has(tokens: &[Token], marker: Marker) -> bool {
    tokens.iter().any(|token| token.is(marker))
}

fn is_mention(clause: &Clause) -> bool {
    let is_past_verb = |pair: &[Part]| {
        let (verb, next) = (pair[0].0, pair[1].0);
        verb.ending == Ending::Ed
            && pair[0].1 == Role::Core
            && (verb.is(Marker::Use) || (verb.is_action() && next.marker().is_some()))
    };
    let has_present_verb =
        clause.has(Marker::Is) || clause.has(Marker::Do) || clause.has(Marker::Colon) || clause.sets_force();
    let is_past = clause.parts().iter().any(|(token, _)| token.is(Marker::Mention))
        || (!has_present_verb && clause.parts().windows(2).any(is_past_verb));
    let is_order = clause.is_imperative() || clause.has(Marker::Must) || clause.has(Marker::Never);
    is_past && (!is_order || clause.starts_with(Marker::Mention))
}

/// A rule that admits an exception may have been written with the other rule in mind. "Unless I ask" is a permission.
fn states_exception(tokens: &[Token]) -> bool {
    let is_near_approval = |at: usize| tokens[at..].iter().take(7).any(|token| token.is(Marker::Approval));
    tokens.iter().enumerate().any(|(at, token)| token.is(Marker::Except) && !is_near_approval(at))
}

/// "These rules override the global ones", but not "the root file overrides this" or "never override the root file".
fn claims_override(sentence: &[Token]) -> bool {
    sentence.iter().position(|token| token.is(Marker::Overrides)).is_some_and(|at| {
        let (before, after) = sentence.split_at(at);
        has(after, Marker::Outer) && !before.iter().filter_map(Token::marker).any(Marker::negates)
    })
}

/// What a line such as "Never log:" gives to the items below it.
struct Lent<'a> {
    force: Force,
    clause: Clause<'a>,
}

fn lent_force(lead: &Lead) -> Option<Lent<'_>> {
    let last_sentence = lead.tokens.rsplit(|token| token.is(Marker::Stop)).next()?;
    let last_cell = last_sentence.rsplit(|token| token.is(Marker::Colon)).find(|cell| !cell.is_empty())?;
    let mut clause = clauses(last_cell).pop()?;
    let force = marked_force(&clause).or(clause.has(Marker::Always).then_some(Force::Require))?;
    let is_open_ended = last_cell.last().is_some_and(|token| token.marker().is_some() || token.is_bare_verb());
    if !is_open_ended || force.is_permission() {
        // "Forbidden patterns" lends its force but not its noun, and "Never push to main" is complete.
        let is_title = force.is_permission() || clause.has(Marker::Banned) || clause.has(Marker::May);
        clause = Clause::new(
            clause.parts().iter().copied().filter(|(token, _)| is_title && token.marker().is_some()).collect(),
        );
    }
    let words = clause.parts().iter().filter(|(token, _)| token.marker().is_none()).count();
    (!clause.parts().is_empty() && words <= 2 && last_cell.len() <= 8).then_some(Lent { force, clause })
}

struct Reader<'a> {
    text: &'a str,
    block: &'a Block<'a>,
    /// The sentence.
    span: Range<usize>,
    clauses: &'a [Clause<'a>],
    /// The clauses of the sentence before.
    previous: &'a [Clause<'a>],
    lent: Option<&'a Lent<'a>>,
}

impl Reader<'_> {
    fn directive(&self, index: usize) -> Option<Directive> {
        let clause = &self.clauses[index];
        let (force, lead_in) = self.force(index)?;
        let mut list = TermList::new(self.text);
        let mut action = None;
        for source in lead_in.into_iter().chain([clause]).chain(self.referents(index, force)) {
            action = action.or(action_of(source, force));
            list.share_with_all_items();
            list.push_clause(source, action);
        }
        if !force.is_permission() && !list.terms.iter().any(Term::is_main) {
            return None;
        }
        self.push_surroundings(&mut list, index);

        let heading = self.block.leads.iter().rfind(|lead| lead.is_heading()).and_then(|lead| lead.tokens.first());
        let named = named(clause, self.text).filter(|_| !clause.is_negative());
        Some(Directive {
            force,
            reach: self.reach(clause),
            action,
            choices: choices(&list.terms, named.as_ref()),
            terms: list.terms,
            quantity: quantity(clause, force == Force::Forbid, self.text),
            named,
            lead_in: lead_in.and_then(|lead| lead.parts().first()).map(|(token, _)| token.span.start),
            is_contrast: clause.is_contrast() && (index > 0 || clause.has(Marker::Instead)),
            span: self.span.clone(),
            section: heading.map_or(0, |token| token.span.start),
        })
    }

    /// The force of a clause that is a rule, and the lead-in if it comes from there.
    fn force(&self, index: usize) -> Option<(Force, Option<&Clause<'_>>)> {
        let clause = &self.clauses[index];
        let follows_description = index > 0 && !self.clauses[index - 1].is_order();
        let ends_in_colon = clause.parts().last().is_some_and(|(token, _)| token.is(Marker::Colon));
        let is_unfinished =
            ends_in_colon && (!clause.is_negative() || clause.main().filter(|token| token.is_telling()).count() <= 1);
        if only_describes(clause, self.lent.is_some()) || is_unfinished || (clause.is_contrast() && follows_description)
        {
            return None;
        }
        match (marked_force(clause), self.lent) {
            // "Never ship without tests" asks for tests, and "don't only fix the symptom" for more: neither forbids.
            (Some(Force::Forbid), _)
                if clause.parts().iter().any(|(token, _)| token.is(Marker::Without) || token.is(Marker::Only)) =>
            {
                None
            }
            (Some(force), _) => Some((force, None)),
            // Under "Never", whatever is not a bare item is a remedy or a reason.
            (None, Some(lent)) if !lent.force.is_in_favour() && !self.is_bare_item(clause) => None,
            (None, Some(lent)) => Some((lent.force, Some(&lent.clause))),
            // One step of many says what comes next, not what always holds.
            (None, None) if self.clauses.len() > MOST_UNMARKED_CLAUSES => None,
            (None, None) => {
                let force = unmarked_force(clause)?;
                (force != Force::State || self.block.tokens.len() <= MOST_STATEMENT_TOKENS).then_some((force, None))
            }
        }
    }

    /// The clauses that say what "no need to ask" or "never commit it" is about.
    fn referents(&self, index: usize, force: Force) -> impl Iterator<Item = &Clause<'_>> {
        let clause = &self.clauses[index];
        let telling = clause.parts().iter().filter(|(token, _)| token.is_telling()).count();
        let earlier = if index > 0 { &self.clauses[..index] } else { self.previous };
        let referents = if force.is_permission() && telling == 0 {
            if self.clauses.len() > 1 { self.clauses } else { self.previous }
        } else if clause.has(Marker::It) && telling <= 1 {
            &earlier[earlier.len().saturating_sub(1)..]
        } else {
            &[]
        };
        referents.iter().filter(move |other| !std::ptr::eq(*other, clause))
    }

    fn is_bare_item(&self, clause: &Clause) -> bool {
        let opens_block = clause.parts().first().is_some_and(|part| std::ptr::eq(part.0, &self.block.tokens[0]));
        let has_subject = clause.has(Marker::Is)
            || clause
                .main()
                .any(|token| token.is(Marker::Use) && token.spelling != Spelling::Han && !clause.opens_with_verb());
        let names_remedy =
            self.clauses.iter().flat_map(Clause::parts).filter_map(|(token, _)| token.marker()).any(Marker::negates);
        opens_block && !has_subject && !names_remedy && !clause.has(Marker::Colon)
    }

    /// Also hears the "and nothing else" that follows a rule, and the "only" in the header of its table.
    fn reach(&self, clause: &Clause) -> Reach {
        let is_remark =
            |other: &&Clause| other.has(Marker::Only) && other.main().filter(|token| token.is_telling()).count() <= 1;
        let own = self.clauses.iter().filter(is_remark).chain([clause]).flat_map(|source| source.parts());
        let lead =
            self.block.leads.last().filter(|lead| lead.tokens.len() <= 6).into_iter().flat_map(|lead| &lead.tokens);
        let mut tokens = own.filter(|(_, role)| *role < Role::Aside).map(|(token, _)| *token).chain(lead).peekable();
        let mut reach = Reach::Plain;
        while let Some(token) = tokens.next() {
            // "Only for releases" limits the occasion, and leaves other tools free.
            let names_occasion = tokens
                .peek()
                .is_some_and(|next| matches!(next.marker(), Some(Marker::Place | Marker::If | Marker::After)));
            reach = reach.max(match token.marker() {
                Some(Marker::Only | Marker::Alone) if !names_occasion => Reach::Sole,
                Some(Marker::Always | Marker::Every) => Reach::Universal,
                Some(Marker::Must) => Reach::Firm,
                _ => Reach::Plain,
            });
        }
        reach
    }

    /// Adds the rest of the sentence and the headings. A condition on the first clause governs the later ones.
    fn push_surroundings(&self, list: &mut TermList, own: usize) {
        for (index, other) in self.clauses.iter().enumerate().filter(|(index, _)| *index != own) {
            let seen_from_here = |role| if index == 0 && role == Role::Condition { role } else { Role::Aside };
            // What a neighbour forbids is no part of this rule.
            let kept = other.parts().iter().filter(|(_, role)| {
                *role != Role::Core || !other.is_negative() || self.clauses[own].has(Marker::Approval)
            });
            list.push_context(kept.map(|&(token, role)| (token, seen_from_here(role))));
        }
        for (distance, lead) in self.block.leads.iter().rev().enumerate() {
            let role = if distance == 0 { Role::Heading } else { Role::Title };
            list.push_context(lead.tokens.iter().map(|token| (token, role)));
        }
    }
}
