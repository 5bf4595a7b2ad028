//! Matches the phrases of the data files against a sentence, using the finite automaton that `compile.rs` made.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::words::{BREAK, CUES, NUMBER, Symbol, Word};

/// The maximum number of words that `...` matches. Each Chinese character counts as a word.
const LONGEST_GAP: usize = 5;

pub type Index = u16;

pub struct Automaton {
    /// The root has thousands of edges. So each symbol there has a state of its own, which holds that symbol's edges.
    pub first_symbols: &'static [(Symbol, Index)],
    pub states: &'static [State],
    pub edges: &'static [Edge],
}

#[derive(Debug, Default)]
pub struct State {
    /// A quick filter: the `bit` of each outgoing symbol, or all bits if the state ends a phrase or starts a gap.
    pub filter: u64,
    pub edges: Range<Index>,
    /// The entry of the data files that has a phrase that ends here.
    pub entry: Option<Index>,
    pub after_gap: Option<Index>,
}

#[derive(Debug)]
pub struct Edge {
    pub symbol: Symbol,
    pub target: Index,
    /// A copy of the target's filter, so that most targets are never read.
    pub filter: u64,
}

pub struct Phrases<T> {
    first_symbols: FxHashMap<Symbol, Index>,
    states: &'static [State],
    edges: &'static [Edge],
    meanings: Vec<Option<T>>,
    barriers: u64,
}

impl<T: Copy> Phrases<T> {
    /// `meanings` has one item for each entry of the data files. `...` does not match a word with a cue in `barriers`.
    pub fn new(automaton: &Automaton, meanings: Vec<Option<T>>, barriers: u64) -> Self {
        let &Automaton { first_symbols, states, edges } = automaton;
        Self { first_symbols: first_symbols.iter().copied().collect(), states, edges, meanings, barriers }
    }

    /// Calls `found` with the meaning and the end of each phrase that starts at `start`.
    #[inline]
    pub fn find(&self, words: &[Word], start: usize, found: &mut impl FnMut(T, usize)) {
        for_each_symbol(&words[start], |symbol, length| {
            if let Some(&state) = self.first_symbols.get(&symbol) {
                self.follow(&self.states[state as usize], symbol, words, start + length, found);
            }
        });
    }

    /// Follows each edge of the state that matches `symbol`.
    fn follow(&self, state: &State, symbol: Symbol, words: &[Word], at: usize, found: &mut impl FnMut(T, usize)) {
        let bits = bits(words.get(at));
        for edge in &self.edges[state.edges.start.into()..state.edges.end.into()] {
            if edge.filter & bits != 0 && edge.symbol == symbol {
                self.walk(edge.target, words, at, found);
            }
        }
    }

    fn walk(&self, index: Index, words: &[Word], at: usize, found: &mut impl FnMut(T, usize)) {
        let state = &self.states[index as usize];
        if let Some(meaning) = state.entry.and_then(|entry| self.meanings[entry as usize]) {
            found(meaning, at);
        }
        let Some(word) = words.get(at) else { return };
        if let Some(next) = state.after_gap {
            for end in at..=at + LONGEST_GAP {
                if self.states[next as usize].filter & bits(words.get(end)) != 0 {
                    self.walk(next, words, end, found);
                }
                if words.get(end).is_none_or(|word| word.symbol == BREAK || word.cues & self.barriers != 0) {
                    break;
                }
            }
        }
        if !state.edges.is_empty() {
            for_each_symbol(word, |symbol, length| {
                if state.filter & bit(symbol) != 0 {
                    self.follow(state, symbol, words, at + length, found);
                }
            });
        }
    }
}

/// Calls `visit` with each symbol that a word matches (itself, `NUMBER`, its cues) and its length in words.
fn for_each_symbol(word: &Word, mut visit: impl FnMut(Symbol, usize)) {
    visit(word.symbol, 1);
    if word.number.is_some() {
        visit(NUMBER, 1);
    }
    let mut cues = word.cues;
    while cues != 0 {
        visit(CUES + Symbol::from(cues.trailing_zeros()), word.length);
        cues &= cues - 1;
    }
}

pub fn bit(symbol: Symbol) -> u64 {
    1 << (symbol % 64)
}

/// The `bit` of each symbol that a word matches. After the last word, all bits are set.
fn bits(word: Option<&Word>) -> u64 {
    let Some(word) = word else { return u64::MAX };
    let number = if word.number.is_some() { bit(NUMBER) } else { 0 };
    bit(word.symbol) | number | word.cues.rotate_left((CUES % 64) as u32)
}
