//! The phrases of the data files, as an automaton that is walked along a sentence.
//!
//! Each phrase is a chain of states from the root, so building takes time in proportion to the files.

use rustc_hash::FxHashMap;

use super::words::{BREAK, CUES, NUMBER, PATH, Symbol, Word, push_symbols};

/// The most words that `...` stands for. A Chinese character counts as one.
const LONGEST_GAP: usize = 5;

type Index = u32;
const ROOT: Index = 0;

pub struct Phrases<T> {
    states: Vec<State<T>>,
    /// The last edge that leaves a state on a symbol.
    last_edges: FxHashMap<(Index, Symbol), Index>,
    edges: Vec<Edge>,
    /// The cues that `...` does not pass over.
    barriers: u64,
}

struct State<T> {
    meaning: Option<T>,
    is_end: bool,
    after_gap: Option<Index>,
}

struct Edge {
    target: Index,
    /// Another edge from the same state on the same symbol.
    previous: Option<Index>,
}

/// The lines of a data file that are neither blank nor comments, as key and value. An indented line adds to the key
/// before it, and a `[title]` has the key `[`.
pub fn entries(file: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut key = "";
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(move |line| {
        let value;
        (key, value) = match line.as_bytes()[0] {
            b' ' => (key, line),
            b'[' => ("[", line.trim_matches(['[', ']'])),
            _ => line.split_once(": ").unwrap_or((line, "")),
        };
        (key, value.trim())
    })
}

impl<T: Copy> Phrases<T> {
    pub fn new(barriers: u64, capacity: usize) -> Self {
        let last_edges = FxHashMap::with_capacity_and_hasher(capacity, Default::default());
        let (states, edges) = (Vec::with_capacity(capacity), Vec::with_capacity(capacity));
        let mut phrases = Self { states, last_edges, edges, barriers };
        phrases.new_state();
        phrases
    }

    /// Adds a list of phrases, written as `docs/conflicts.md` says. `cues` names what may follow an `@`.
    pub fn add(&mut self, list: &str, meaning: T, cues: &[&str]) {
        let (mut ends, mut symbols) = (Vec::new(), Vec::new());
        // On text this short, splitting at a list of characters is faster than at one.
        for phrase in list.split([',']) {
            ends.push(ROOT);
            for step in phrase.split_ascii_whitespace() {
                let optional = step.strip_suffix('?').filter(|choices| !choices.is_empty());
                let target = self.new_state();
                for &end in &ends {
                    self.states[end as usize].is_end = false;
                    if step == "..." {
                        self.states[end as usize].after_gap = Some(target);
                        continue;
                    }
                    for choice in optional.unwrap_or(step).split(['|']) {
                        spell(choice, cues, &mut symbols);
                        self.connect(end, &symbols, target);
                    }
                }
                if optional.is_none() {
                    ends.clear();
                }
                ends.push(target);
            }
            for end in ends.drain(..) {
                self.states[end as usize].meaning = Some(meaning);
            }
        }
    }

    fn new_state(&mut self) -> Index {
        self.states.push(State { meaning: None, is_end: true, after_gap: None });
        self.states.len() as Index - 1
    }

    fn connect(&mut self, mut from: Index, symbols: &[Symbol], to: Index) {
        for (at, &symbol) in symbols.iter().enumerate() {
            let target = if at + 1 == symbols.len() { to } else { self.new_state() };
            let previous = self.last_edges.insert((from, symbol), self.edges.len() as Index);
            self.edges.push(Edge { target, previous });
            self.states[from as usize].is_end = false;
            from = target;
        }
    }

    /// Calls `found` with the meaning and the end of each phrase that starts at `start`.
    pub fn find(&self, words: &[Word], start: usize, found: &mut impl FnMut(T, usize)) {
        self.walk(ROOT, words, start, found);
    }

    fn walk(&self, index: Index, words: &[Word], at: usize, found: &mut impl FnMut(T, usize)) {
        let state = &self.states[index as usize];
        if let Some(meaning) = state.meaning {
            found(meaning, at);
        }
        let Some(word) = words.get(at).filter(|_| !state.is_end) else { return };
        if let Some(next) = state.after_gap {
            let is_open = |word: &&Word| word.symbol != BREAK && word.cues & self.barriers == 0;
            for skipped in 0..=words[at..].iter().take(LONGEST_GAP).take_while(is_open).count() {
                self.walk(next, words, at + skipped, found);
            }
        }
        let mut follow = |symbol, end| {
            let mut next = self.last_edges.get(&(index, symbol)).copied();
            while let Some(edge) = next.map(|edge| &self.edges[edge as usize]) {
                self.walk(edge.target, words, end, found);
                next = edge.previous;
            }
        };
        follow(word.symbol, at + 1);
        if word.number.is_some() {
            follow(NUMBER, at + 1);
        }
        let mut cues = word.cues;
        while cues != 0 {
            follow(CUES + Symbol::from(cues.trailing_zeros()), at + word.length);
            cues &= cues - 1;
        }
    }
}

fn spell(choice: &str, cues: &[&str], symbols: &mut Vec<Symbol>) {
    symbols.clear();
    match choice {
        "$" => symbols.push(BREAK),
        "#" => symbols.push(NUMBER),
        "PATH" => symbols.push(PATH),
        _ if choice.starts_with('@') => {
            let cue = cues.iter().position(|&name| name == &choice[1..]);
            symbols.push(CUES + cue.unwrap_or_else(|| panic!("{choice} is not a cue")) as Symbol);
        }
        _ => push_symbols(symbols, choice),
    }
}
