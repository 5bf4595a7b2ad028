//! Finds the few directives that one directive could conflict with, so that not every pair is judged.

use rustc_hash::FxHashMap;

use super::directive::Directive;
use super::force::Force;
use super::quantity::Measure;
use super::roles::Role;
use super::vocabulary::Id;
use super::words::{extend_key, key_of};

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

/// A term and a stance in one word. A collision only proposes a pair in vain.
fn packed((id, stance): Key) -> u32 {
    (extend_key(stance as u64, id.0) >> 32) as u32
}

pub(super) struct Index {
    /// Keys and positions, sorted, so that the directives under one key are adjacent and in file order.
    postings: Vec<(u32, u32)>,
    starts: FxHashMap<u32, usize>,
}

impl Index {
    pub(super) fn new(directives: &[Directive]) -> Self {
        let mut postings = Vec::with_capacity(directives.len() * 4);
        for (position, directive) in (0..).zip(directives) {
            for_each_key(directive, |key| postings.push((packed(key), position)));
        }
        postings.sort_unstable_by_key(|&(key, position)| u64::from(key) << 32 | u64::from(position));
        postings.dedup();
        let starts = postings.iter().enumerate().rev().map(|(at, &(key, _))| (key, at)).collect();
        Self { postings, starts }
    }

    /// The positions below `limit` of directives that take an opposing stance on something in `directive`.
    pub(super) fn opponents(&self, directive: &Directive, limit: usize) -> Vec<usize> {
        let mut lists = Vec::new();
        for_each_key(directive, |(id, stance)| {
            let key = packed((id, stance.opponent()));
            if let Some(&start) = self.starts.get(&key) {
                let from = &self.postings[start..];
                lists.push(
                    &from[..from.partition_point(|&(other, position)| other == key && (position as usize) < limit)],
                );
            }
        });
        // The rarest word is the likeliest to lead to a real opponent.
        lists.sort_by_key(|list| list.len());
        let nearest_first = lists.iter().flat_map(|list| list.iter().rev());
        let mut positions: Vec<usize> = nearest_first.map(|posting| posting.1 as usize).take(MOST_CANDIDATES).collect();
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
        Force::Require | Force::Prefer | Force::Allow | Force::State => visit_terms(Stance::For, Role::Place),
    }
    if directive.quantity.is_some() {
        visit_terms(Stance::Measures, Role::Heading);
    }
    if directive.force.selects() {
        if directive.named.is_some() {
            visit_terms(Stance::Names, Role::Heading);
        }
        directive.choices.iter().for_each(|choice| visit((Id::listed(choice.family), Stance::Chooses)));
    }
    // An order to do something leaves no room to ask first.
    if let Some(action) = directive.action.filter(|_| directive.force == Force::Require) {
        visit((action, Stance::GoAhead));
    }
    if let Some(Measure::Unit(unit)) = directive.quantity.as_ref().map(|quantity| quantity.measure) {
        visit((Id::unlisted(key_of(unit.as_bytes())), Stance::Measures));
    }
}
