//! Force that a heading or a lead-in lends to the items below it.

use super::clauses::{Clause, clauses};
use super::force::{Force, marked_force};
use super::markdown::Lead;
use super::marker::Marker;

/// A longer line is a rule of its own.
const MOST_TOKENS: usize = 8;
const MOST_TERMS: usize = 2;

/// What a line such as "Never log:" gives to the items below it.
pub(super) struct Lent<'a> {
    pub force: Force,
    pub clause: Clause<'a>,
}

pub(super) fn lent_force(lead: &Lead) -> Option<Lent<'_>> {
    let last_sentence = lead.tokens.rsplit(|token| token.is(Marker::Stop)).next()?;
    let last_cell = last_sentence.rsplit(|token| token.is(Marker::Colon)).find(|cell| !cell.is_empty())?;
    let mut clause = clauses(last_cell).pop()?;
    let force = marked_force(&clause).or(clause.has(Marker::Always).then_some(Force::Require))?;
    // "Keep out of the logs" has a place, but still wants its object.
    let has_only_place = clause.has(Marker::Omit)
        && clause.main().next().is_some_and(|verb| verb.is(Marker::Do))
        && clause.main().nth(1).is_some_and(|next| next.is(Marker::Omit));
    let is_open_ended =
        has_only_place || last_cell.last().is_some_and(|token| token.marker().is_some() || token.is_bare_verb());
    if !is_open_ended || force.is_permission() {
        // "Forbidden patterns" lends its force but not its noun, and "Never push to main" is complete.
        let is_title = force.is_permission() || clause.has(Marker::Banned) || clause.has(Marker::May);
        clause = Clause::new(
            clause.parts().iter().copied().filter(|(token, _)| is_title && token.marker().is_some()).collect(),
        );
    }
    let terms = clause.parts().iter().filter(|(token, _)| token.marker().is_none()).count();
    (!clause.parts().is_empty() && terms <= MOST_TERMS && last_cell.len() <= MOST_TOKENS)
        .then_some(Lent { force, clause })
}
