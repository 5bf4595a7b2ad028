//! Matches the phrases of the data files against a sentence, using a finite automaton.
//!
//! Each phrase is a separate chain of states from the root, so the build time is linear in the size of the files.

use std::num::NonZero;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::words::{BREAK, CUES, NUMBER, PATH, Symbol, Word, push_symbols};

/// The maximum number of words that `...` matches. Each Chinese character counts as a word.
const LONGEST_GAP: usize = 5;

type Index = u32;
const ROOT: Index = 0;

pub struct Phrases<T> {
    states: Vec<State>,
    /// The root has thousands of edges. So each symbol there has a state of its own, which holds that symbol's edges.
    first_symbols: FxHashMap<Symbol, Index>,
    edges: Vec<Edge>,
    /// The index of each edge, sorted by state, with its target's filter. So most edges are never read.
    sorted: Vec<(u64, Index)>,
    meanings: Vec<T>,
    /// `...` does not match a word that has one of these cues.
    barriers: u64,
    /// Buffers that `add` reuses, to avoid an allocation for each line.
    scratch: (Vec<Index>, Vec<Symbol>),
}

#[derive(Default)]
struct State {
    /// A quick filter: the `bit` of each outgoing symbol, or all bits if the state ends a phrase or starts a gap.
    filter: u64,
    edges: Range<Index>,
    /// The position in `meanings`, counted from 1.
    meaning: Option<NonZero<Index>>,
    after_gap: Option<NonZero<Index>>,
}

struct Edge {
    symbol: Symbol,
    from: Index,
    target: Index,
}

/// Parses a data file into keys and values. An indented line continues the previous key. A `[title]` has the key `[`.
pub fn entries(file: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut key = "";
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(move |line| {
        let value;
        (key, value) = match line.as_bytes()[0] {
            b' ' => (key, line),
            b'[' => ("[", line.trim_matches(['[', ']'])),
            _ => match line.as_bytes().windows(2).position(|pair| pair == b": ") {
                Some(colon) => (&line[..colon], &line[colon + 2..]),
                None => (line, ""),
            },
        };
        (key, value.trim_ascii())
    })
}

impl<T: Copy> Phrases<T> {
    pub fn new(barriers: u64, capacity: usize) -> Self {
        let first_symbols = FxHashMap::with_capacity_and_hasher(capacity / 6, Default::default());
        let (states, edges) = (Vec::with_capacity(capacity), Vec::with_capacity(capacity));
        let mut phrases = Self {
            states,
            first_symbols,
            edges,
            sorted: Vec::new(),
            meanings: Vec::new(),
            barriers,
            scratch: Default::default(),
        };
        phrases.new_state();
        phrases
    }

    /// Adds a list of phrases in the notation of `docs/conflicts.md`. `cues` lists the names allowed after `@`.
    pub fn add(&mut self, list: &str, meaning: T, cues: &[&str]) {
        let (mut ends, mut symbols) = std::mem::take(&mut self.scratch);
        ends.clear();
        ends.push(ROOT);
        self.meanings.push(meaning);
        let meaning = NonZero::new(self.meanings.len() as Index);
        let (mut rest, mut target) = (list.trim_ascii_start(), self.new_state());
        while !rest.is_empty() {
            let length = rest.bytes().position(|byte| matches!(byte, b' ' | b',' | b'|')).unwrap_or(rest.len());
            let (choice, separator) = (&rest[..length], rest.as_bytes().get(length).copied());
            rest = rest.get(length + 1..).unwrap_or("").trim_ascii_start();
            let optional = matches!(choice.as_bytes(), [_, .., b'?']).then(|| &choice[..length - 1]);
            if choice == "..." {
                for &end in &ends {
                    let state = &mut self.states[end as usize];
                    (state.after_gap, state.filter) = (NonZero::new(target), u64::MAX);
                }
            } else {
                spell(optional.unwrap_or(choice), cues, &mut symbols);
                for &end in &ends {
                    self.connect(end, &symbols, target);
                }
            }
            if separator == Some(b'|') {
                continue;
            }
            if optional.is_none() {
                ends.clear();
            }
            ends.push(target);
            if separator != Some(b' ') {
                while let Some(end) = ends.pop() {
                    let state = &mut self.states[end as usize];
                    (state.meaning, state.filter) = (meaning, u64::MAX);
                }
                ends.push(ROOT);
            }
            target = self.new_state();
        }
        self.scratch = (ends, symbols);
    }

    fn new_state(&mut self) -> Index {
        self.states.push(State::default());
        self.states.len() as Index - 1
    }

    fn connect(&mut self, mut from: Index, symbols: &[Symbol], to: Index) {
        for (at, &symbol) in symbols.iter().enumerate() {
            let target = if at + 1 == symbols.len() { to } else { self.new_state() };
            if from == ROOT {
                let unused = self.states.len() as Index;
                from = *self.first_symbols.entry(symbol).or_insert(unused);
                if from == unused {
                    self.new_state();
                }
            }
            let state = &mut self.states[from as usize];
            (state.filter, state.edges.end) = (state.filter | bit(symbol), state.edges.end + 1);
            self.edges.push(Edge { symbol, from, target });
            from = target;
        }
    }

    /// Puts each state's edges side by side, with a counting sort. Call it after the last `add`.
    pub fn finish(&mut self) {
        let mut start = 0;
        for state in &mut self.states {
            (state.edges, start) = (start..start, start + state.edges.end);
        }
        self.sorted = vec![(0, 0); self.edges.len()];
        for (index, edge) in (0..).zip(&self.edges) {
            let filter = self.states[edge.target as usize].filter;
            let edges = &mut self.states[edge.from as usize].edges;
            self.sorted[edges.end as usize] = (filter, index);
            edges.end += 1;
        }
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

    /// Follows each edge of the state that matches `symbol`, the last one added first.
    fn follow(&self, state: &State, symbol: Symbol, words: &[Word], at: usize, found: &mut impl FnMut(T, usize)) {
        let bits = bits(words.get(at));
        for &(filter, index) in self.sorted[state.edges.start as usize..state.edges.end as usize].iter().rev() {
            if filter & bits != 0 && self.edges[index as usize].symbol == symbol {
                self.walk(self.edges[index as usize].target, words, at, found);
            }
        }
    }

    fn walk(&self, index: Index, words: &[Word], at: usize, found: &mut impl FnMut(T, usize)) {
        let state = &self.states[index as usize];
        if let Some(meaning) = state.meaning {
            found(self.meanings[meaning.get() as usize - 1], at);
        }
        let Some(word) = words.get(at) else { return };
        if let Some(next) = state.after_gap.map(NonZero::get) {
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

fn bit(symbol: Symbol) -> u64 {
    1 << (symbol % 64)
}

/// The `bit` of each symbol that a word matches. After the last word, all bits are set.
fn bits(word: Option<&Word>) -> u64 {
    let Some(word) = word else { return u64::MAX };
    let number = if word.number.is_some() { bit(NUMBER) } else { 0 };
    bit(word.symbol) | number | word.cues.rotate_left((CUES % 64) as u32)
}

fn spell(choice: &str, cues: &[&str], symbols: &mut Vec<Symbol>) {
    symbols.clear();
    match choice.as_bytes() {
        b"$" => symbols.push(BREAK),
        b"#" => symbols.push(NUMBER),
        b"PATH" => symbols.push(PATH),
        [b'@', name @ ..] => {
            let cue = cues.iter().position(|cue| cue.as_bytes() == name);
            symbols.push(CUES + cue.unwrap_or_else(|| panic!("{choice} is not a cue")) as Symbol);
        }
        _ => push_symbols(symbols, choice),
    }
}
