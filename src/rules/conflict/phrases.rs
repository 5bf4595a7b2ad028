//! The table from phrases to meanings. It is built at every start-up, so it is kept small and half of it is put off.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::marker::Marker;
use super::words::{Shape, Word, extend_key, is_han, stem_key, words};

/// Room for the English phrases of the data files, and as much for the Chinese ones.
const CAPACITY: usize = 7000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Marker(Marker),
    /// An index into the vocabulary's concepts.
    Concept(u16),
    Number(u16),
    /// A marker and a concept in one: "untracked" is to omit committing.
    Compound(Marker, u16),
}

#[derive(Clone, Copy, Default)]
struct Entry {
    meaning: Option<Meaning>,
    /// Whether it means something else when written as a name: `Black`, not "black".
    is_also_name: bool,
    starts_longer_phrase: bool,
}

struct Table(FxHashMap<u64, Entry>);

pub(super) struct Phrases {
    english: Table,
    /// Built from `chinese_source` at the first Han character, which most prompts never reach.
    chinese: OnceLock<Table>,
    chinese_source: Vec<(&'static str, Meaning)>,
}

impl Default for Phrases {
    fn default() -> Self {
        Self { english: Table::new(), chinese: OnceLock::new(), chinese_source: Vec::with_capacity(CAPACITY) }
    }
}

impl Phrases {
    pub(super) fn insert(&mut self, phrase: &'static str, meaning: Meaning) {
        if phrase.starts_with(is_han) {
            self.chinese_source.push((phrase, meaning));
        } else {
            *self.english.slot(phrase) = Some(meaning);
        }
    }

    /// Where the meaning of an English phrase is kept.
    pub(super) fn slot(&mut self, phrase: &str) -> &mut Option<Meaning> {
        self.english.slot(phrase)
    }

    /// The meaning of the longest phrase that `words` starts with, and its length in words.
    pub(super) fn longest_match(&self, words: &[Word], is_name: bool) -> Option<(Meaning, usize)> {
        let Table(entries) = if words.first()?.shape == Shape::Han { self.chinese() } else { &self.english };
        let (mut key, mut longest) = (0, None);
        for (index, word) in words.iter().enumerate() {
            key = extend_key(key, word.key);
            let Some(entry) = entries.get(&key) else { break };
            let sense = if is_name && entry.is_also_name { entries.get(&name_key(key)) } else { Some(entry) };
            if let Some(meaning) = sense.and_then(|sense| sense.meaning) {
                longest = Some((meaning, index + 1));
            }
            if !entry.starts_longer_phrase {
                break;
            }
        }
        longest
    }

    fn chinese(&self) -> &Table {
        self.chinese.get_or_init(|| {
            let mut table = Table::new();
            self.chinese_source.iter().for_each(|&(phrase, meaning)| *table.slot(phrase) = Some(meaning));
            table
        })
    }
}

impl Table {
    fn new() -> Self {
        Self(FxHashMap::with_capacity_and_hasher(CAPACITY, Default::default()))
    }

    fn slot(&mut self, phrase: &str) -> &mut Option<Meaning> {
        let name = phrase.strip_prefix('^');
        let phrase = name.unwrap_or(phrase);
        let mut key = 0;
        let extend = |next| {
            if key != 0 {
                self.0.entry(key).or_default().starts_longer_phrase = true;
            }
            key = extend_key(key, next);
        };
        // Nearly every entry is plain words or Simplified characters, and needs less than the general path does.
        if phrase.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b' ') {
            phrase.split_ascii_whitespace().map(|word| stem_key(word).0).for_each(extend);
        } else if phrase.chars().all(is_han) {
            phrase.chars().map(u64::from).for_each(extend);
        } else {
            words(phrase, 0..phrase.len()).map(|word| word.key).for_each(extend);
        }
        if name.is_some() {
            self.0.entry(key).or_default().is_also_name = true;
            key = name_key(key);
        }
        &mut self.0.entry(key).or_default().meaning
    }
}

fn name_key(key: u64) -> u64 {
    !key
}
