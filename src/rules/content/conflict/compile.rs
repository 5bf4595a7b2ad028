//! Compiles the phrases of the data files to a finite automaton. Only the build script uses this module.

use std::collections::BTreeMap;

use super::phrases::{Edge, Index, State, bit};
use super::words::{BREAK, CUES, NUMBER, PATH, Symbol, push_words};
use super::{cue_bits, data};

const ROOT: Index = 0;

/// Each phrase is a separate chain of states from the root.
#[derive(Default)]
struct Builder {
    first_symbols: BTreeMap<Symbol, Index>,
    states: Vec<State>,
    /// The symbol and the target of each state's edges.
    edges: Vec<Vec<(Symbol, Index)>>,
}

/// The Rust expression for the `Automaton` of these files.
pub fn automaton(files: &[&'static str]) -> String {
    let mut builder = Builder::default();
    builder.new_state();
    for (entry, (key, value)) in (0..).zip(data::entries(files)) {
        if !matches!(key, "[" | "kind" | "numbers" | "default") {
            builder.add(if value.is_empty() { key } else { value }, entry);
        }
    }
    let Builder { first_symbols, mut states, edges: by_state } = builder;
    let mut edges = Vec::new();
    for (from, own) in by_state.into_iter().enumerate() {
        let start = next_index(&edges);
        let edge = |(symbol, target): (_, Index)| Edge { symbol, target, filter: states[target as usize].filter };
        edges.extend(own.into_iter().rev().map(edge));
        states[from].edges = start..next_index(&edges);
    }
    let first_symbols = Vec::from_iter(first_symbols);
    format!("Automaton {{ first_symbols: &{first_symbols:?}, states: &{states:?}, edges: &{edges:?} }}")
}

fn next_index<T>(items: &[T]) -> Index {
    items.len().try_into().expect("the data files have too many phrases for `Index`")
}

impl Builder {
    /// Adds a list of phrases in the notation of `docs/conflicts.md`.
    fn add(&mut self, list: &str, entry: Index) {
        for phrase in list.split(',').filter(|phrase| !phrase.trim().is_empty()) {
            let mut ends = vec![ROOT];
            for choices in phrase.split_whitespace() {
                let target = self.new_state();
                let optional = choices.strip_suffix('?').filter(|rest| !rest.is_empty() && !rest.ends_with('|'));
                for choice in optional.unwrap_or(choices).split('|') {
                    ends.iter().for_each(|&end| self.connect(end, choice, target));
                }
                if optional.is_none() {
                    ends.clear();
                }
                ends.push(target);
            }
            for end in ends {
                let state = &mut self.states[end as usize];
                (state.entry, state.filter) = (Some(entry), u64::MAX);
            }
        }
    }

    fn new_state(&mut self) -> Index {
        let index = next_index(&self.states);
        self.states.push(State::default());
        self.edges.push(Vec::new());
        index
    }

    fn connect(&mut self, mut from: Index, choice: &str, to: Index) {
        if choice == "..." {
            let state = &mut self.states[from as usize];
            (state.after_gap, state.filter) = (Some(to), u64::MAX);
            return;
        }
        let symbols = spell(choice);
        for (at, &symbol) in symbols.iter().enumerate() {
            let target = if at + 1 == symbols.len() { to } else { self.new_state() };
            if from == ROOT {
                from = self.first_symbols.get(&symbol).copied().unwrap_or_else(|| self.new_state());
                self.first_symbols.insert(symbol, from);
            }
            self.states[from as usize].filter |= bit(symbol);
            self.edges[from as usize].push((symbol, target));
            from = target;
        }
    }
}

fn spell(choice: &str) -> Vec<Symbol> {
    match choice.as_bytes() {
        b"$" => vec![BREAK],
        b"#" => vec![NUMBER],
        b"PATH" => vec![PATH],
        [b'@', name @ ..] => {
            let cue = cue_bits::NAMES.iter().position(|cue| cue.as_bytes() == name);
            vec![CUES + cue.unwrap_or_else(|| panic!("{choice} is not a cue")) as Symbol]
        }
        _ => {
            let mut words = Vec::new();
            push_words(&mut words, choice, 0..choice.len(), true);
            words.iter().map(|word| word.symbol).collect()
        }
    }
}
