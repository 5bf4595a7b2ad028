//! Finds the few directives that one directive could conflict with, so that not every pair is judged.

use super::directive::{Directive, Reach};
use super::force::Force;
use super::quantity::Measure;
use super::roles::Role;
use super::vocabulary::Id;
use super::words::key_of;

/// The most directives that one directive is judged against, per file.
const MOST_CANDIDATES: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stance {
    For,
    Against,
    AskFirst,
    GoAhead,
    Chooses,
    Measures,
    Names,
}

impl Stance {
    fn opponent(self) -> Self {
        match self {
            Self::For => Self::Against,
            Self::Against => Self::For,
            Self::AskFirst => Self::GoAhead,
            Self::GoAhead => Self::AskFirst,
            Self::Chooses | Self::Measures | Self::Names => self,
        }
    }
}

type Key = (Id, Stance);

pub(super) struct Index {
    /// Sorted, so the directives under one key are adjacent and in file order.
    postings: Vec<(Key, usize)>,
}

impl Index {
    pub(super) fn new(directives: &[Directive]) -> Self {
        let mut postings = Vec::new();
        for (position, directive) in directives.iter().enumerate() {
            for_each_key(directive, |key| postings.push((key, position)));
        }
        postings.sort_unstable();
        postings.dedup();
        Self { postings }
    }

    /// The positions below `limit` of directives that take an opposing stance on something in `directive`.
    pub(super) fn opponents(&self, directive: &Directive, limit: usize) -> Vec<usize> {
        let mut lists = Vec::new();
        for_each_key(directive, |(id, stance)| {
            let key = (id, stance.opponent());
            let from = &self.postings[self.postings.partition_point(|posting| posting.0 < key)..];
            if from.first().is_some_and(|first| *first < (key, limit)) {
                lists.push(&from[..from.partition_point(|posting| *posting < (key, limit))]);
            }
        });
        // The rarest word is the likeliest to lead to a real opponent.
        lists.sort_by_key(|list| list.len());
        let nearest_first = lists.iter().flat_map(|list| list.iter().rev());
        let mut positions: Vec<usize> = nearest_first.map(|posting| posting.1).take(MOST_CANDIDATES).collect();
        positions.sort_unstable();
        positions.dedup();
        positions
    }
}

fn for_each_key(directive: &Directive, mut visit: impl FnMut(Key)) {
    let mut visit_terms = |stance, outermost| {
        let terms = directive.terms.iter().filter(|term| term.role <= outermost);
        terms
            .filter(|term| term.is_telling || (stance == Stance::Names && term.is_action()))
            .for_each(|term| visit((term.id, stance)));
    };
    match directive.force {
        Force::Forbid => visit_terms(Stance::Against, Role::Place),
        Force::AskFirst => visit_terms(Stance::AskFirst, Role::Aside),
        Force::GoAhead => {
            visit_terms(Stance::GoAhead, Role::Aside);
            visit_terms(Stance::For, Role::Place);
        }
        Force::Require if directive.reach == Reach::Universal => {
            visit_terms(Stance::GoAhead, Role::Core);
            visit_terms(Stance::For, Role::Place);
        }
        Force::Require | Force::Prefer | Force::Allow | Force::State => visit_terms(Stance::For, Role::Place),
    }
    if directive.quantity.is_some() {
        visit_terms(Stance::Measures, Role::Heading);
    }
    if directive.force.selects() {
        if directive.named.is_some() {
            visit_terms(Stance::Names, Role::Heading);
        }
        directive.choices().for_each(|(family, _)| visit((Id(family.into()), Stance::Chooses)));
    }
    if let Some(Measure::Unit(unit)) = directive.quantity.as_ref().map(|quantity| quantity.measure) {
        visit((Id::unlisted(key_of(unit.as_bytes())), Stance::Measures));
    }
}
