//! Builds the directives of one sentence, each from a clause and what surrounds it.

use std::ops::Range;

use super::afterthought::afterthoughts;
use super::choosing::choices;
use super::clauses::Clause;
use super::description::only_describes;
use super::directive::{Directive, Reach, Term};
use super::force::{Force, action_of, deed_of, marked_force, unmarked_force};
use super::lead_in::Lent;
use super::markdown::Block;
use super::marker::Marker;
use super::naming::named;
use super::quantity::quantity;
use super::roles::{Part, Role};
use super::terms::TermList;
use super::tokens::{Kind, Spelling, Token};

/// In a longer block, a sentence with no sign of force is nearly always a description.
const MOST_STATEMENT_TOKENS: usize = 32;
/// One step of many says what comes next, not what always holds.
const MOST_UNMARKED_CLAUSES: usize = 4;
/// A longer heading is a sentence, and its "only" is its own.
const MOST_HEADER_TOKENS: usize = 6;

pub(super) struct Sentence<'a> {
    pub text: &'a str,
    pub block: &'a Block<'a>,
    pub span: Range<usize>,
    pub clauses: &'a [Clause<'a>],
    /// The clauses of the sentence before.
    pub previous: &'a [Clause<'a>],
    /// The tokens of the sentence after.
    pub next: &'a [Token],
    pub lent: Option<&'a Lent<'a>>,
}

impl Sentence<'_> {
    pub(super) fn directive(&self, index: usize) -> Option<Directive> {
        let clause = &self.clauses[index];
        let (force, lead_in) = self.force(index)?;
        let mut list = TermList::new(self.text);
        let mut action = None;
        let referents: Vec<Clause> = self.referents(index, force).map(Clause::antecedent).collect();
        for source in lead_in.into_iter().chain([clause]).chain(&referents) {
            action = action.or(action_of(source, force));
            list.share_with_all_items();
            list.push_clause(source, action);
        }
        if !force.is_permission() && !list.terms.iter().any(Term::is_main) {
            return None;
        }
        self.push_surroundings(&mut list, index);

        let heading = self.block.leads.iter().rfind(|lead| lead.is_heading()).and_then(|lead| lead.tokens.first());
        let is_one_more = clause.main().any(|token| token.kind == Kind::Marker(Marker::Also));
        let named = named(clause, self.text).filter(|_| !clause.is_negative() && !is_one_more);
        Some(Directive {
            force,
            reach: self.reach(clause),
            action,
            deed: deed_of(clause).filter(|_| action.is_none()),
            choices: if is_one_more { Vec::new() } else { choices(&list.terms, action, named.as_ref()) },
            afterthoughts: afterthoughts(self, index, force, &list.terms),
            terms: list.terms,
            quantity: quantity(clause, force == Force::Forbid, self.text),
            named,
            lead_in: lead_in.and_then(|lead| lead.parts().first()).map(|(token, _)| token.span.start),
            is_contrast: clause.is_contrast(),
            has_negative_condition: self.clauses.first().is_some_and(Clause::opens_with_negative_condition),
            span: self.span.clone(),
            section: heading.map_or(0, |token| token.span.start),
        })
    }

    /// The force of a clause that is a rule, and the lead-in if it comes from there.
    fn force(&self, index: usize) -> Option<(Force, Option<&Clause<'_>>)> {
        let clause = &self.clauses[index];
        let contrasts_description = clause.is_contrast() && index > 0 && !self.clauses[index - 1].is_order();
        if only_describes(clause, self.lent.is_some()) || is_unfinished(clause) || contrasts_description {
            return None;
        }
        let hedges =
            |&(token, role): &Part| token.is(Marker::Without) || (token.is(Marker::Only) && role < Role::Aside);
        let is_hedged = || clause.parts().iter().any(hedges);
        match (marked_force(clause), self.lent) {
            // "Never ship without tests" asks for tests, and "don't only fix the symptom" for more: neither forbids.
            (Some(Force::Forbid), _) if is_hedged() => None,
            (Some(force), _) => Some((force, None)),
            // Under "Never", whatever is not a bare item is a remedy or a reason.
            (None, Some(lent)) if !lent.force.is_in_favour() && !self.is_bare_item(clause) => None,
            (None, Some(lent)) => Some((lent.force, Some(&lent.clause))),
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
        } else if (clause.has(Marker::It) && telling <= 1)
            || (index > 0 && clause.has(Marker::Never) && clause.has(Marker::Use) && !clause.has_content())
        {
            &earlier[earlier.len().saturating_sub(1)..]
        } else {
            &[]
        };
        referents.iter().filter(move |other| !std::ptr::eq(*other, clause))
    }

    fn is_bare_item(&self, clause: &Clause) -> bool {
        let opens_block = clause.parts().first().is_some_and(|part| std::ptr::eq(part.0, &self.block.tokens[0]));
        let is_english_use = |token: &Token| token.is(Marker::Use) && token.spelling != Spelling::Han;
        let has_subject = clause.has(Marker::Is) || (clause.main().any(is_english_use) && !clause.opens_with_verb());
        let names_remedy =
            self.clauses.iter().flat_map(Clause::parts).filter_map(|(token, _)| token.marker()).any(Marker::negates);
        opens_block && !has_subject && !names_remedy && !clause.has(Marker::Colon)
    }

    /// Also hears the "and nothing else" that follows a rule, and the "only" in the header of its table.
    fn reach(&self, clause: &Clause) -> Reach {
        let is_remark =
            |other: &&Clause| other.has(Marker::Only) && other.main().filter(|token| token.is_telling()).count() <= 1;
        let own = self.clauses.iter().filter(is_remark).chain([clause]).flat_map(|source| source.parts());
        let lead = self
            .block
            .leads
            .last()
            .filter(|lead| lead.tokens.len() <= MOST_HEADER_TOKENS)
            .into_iter()
            .flat_map(|lead| &lead.tokens);
        let counts = |&&(token, role): &&Part| role < Role::Aside && !widens_condition(token, clause);
        let mut tokens = own.filter(counts).map(|(token, _)| *token).chain(lead).chain(self.remark_after()).peekable();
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

    /// The "no other" of a next sentence that only says "There is no other way".
    fn remark_after(&self) -> Option<&Token> {
        let is_remark = !self.next.iter().any(Token::is_telling);
        self.next.iter().find(|token| is_remark && token.is(Marker::Only))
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

/// The "any" of "if any check fails" does not make the rule universal.
fn widens_condition(token: &Token, clause: &Clause) -> bool {
    let before = clause.parts().iter().rev().skip_while(|part| part.0.span.start >= token.span.start);
    token.is(Marker::Every) && before.take_while(|part| part.1 == Role::Condition).any(|part| part.0.is(Marker::If))
}

/// "Run the tests with:" leaves its point to the lines below.
fn is_unfinished(clause: &Clause) -> bool {
    let is_whole_ban = clause.is_negative() && clause.main().filter(|token| token.is_telling()).count() > 1;
    clause.parts().last().is_some_and(|(token, _)| token.is(Marker::Colon)) && !is_whole_ban
}
