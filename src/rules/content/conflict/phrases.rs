//! The table from phrases to meanings. It is built at every start-up, so it is kept small and half of it is put off.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::marker::Marker;
use super::words::{Shape, Word, ascii_stem_key, extend_key, is_han, words};

/// Room for the phrases of the data files in either language.
const CAPACITY: usize = 7000;
const BEGINNING_WORDS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Meaning {
    Marker(Marker),
    /// An index into the vocabulary's concepts.
    Concept(u16),
    Number(u16),
    /// A marker and a concept in one: "untracked" is to omit committing.
    Compound(Marker, u16),
}

struct Table {
    meanings: FxHashMap<u32, Meaning>,
    /// A bit for each beginning of a longer phrase. A collision only costs one look-up in vain.
    beginnings: Vec<u64>,
}

pub(super) struct Phrases {
    english: Table,
    /// Built from `chinese_source` at the first Han character, which most prompts never reach.
    chinese: OnceLock<Table>,
    chinese_source: Vec<(&'static str, Meaning)>,
}

impl Default for Phrases {
    fn default() -> Self {
        Self {
            english: Table::with_capacity(CAPACITY),
            chinese: OnceLock::new(),
            chinese_source: Vec::with_capacity(CAPACITY),
        }
    }
}

impl Phrases {
    pub(super) fn insert(&mut self, phrase: &'static str, meaning: Meaning) {
        if phrase.starts_with(is_han) {
            self.chinese_source.push((phrase, meaning));
        } else {
            self.english.insert(phrase, meaning);
        }
    }

    /// The concept that an English phrase names. If it names none, it now names `fresh`.
    pub(super) fn concept_or(&mut self, phrase: &str, fresh: u16) -> u16 {
        let key = self.english.add_beginnings(phrase);
        let meaning = self.english.meanings.entry(key).or_insert(Meaning::Concept(fresh));
        if let Meaning::Concept(known) = *meaning {
            return known;
        }
        *meaning = Meaning::Concept(fresh);
        fresh
    }

    /// The meaning of the longest phrase that `words` starts with, and its length in words.
    pub(super) fn longest_match(&self, words: &[Word], is_name: bool) -> Option<(Meaning, usize)> {
        let table = if words.first()?.shape == Shape::Han { self.chinese() } else { &self.english };
        let (mut key, mut longest) = (0, None);
        for (index, word) in words.iter().enumerate() {
            key = extend_key(key, word.key);
            let sense = |as_name| table.meanings.get(&short_key(key, as_name));
            if let Some(&meaning) = is_name.then(|| sense(true)).flatten().or_else(|| sense(false)) {
                longest = Some((meaning, index + 1));
            }
            let (at, bit) = beginning_bit(key);
            if table.beginnings[at] & bit == 0 {
                break;
            }
        }
        longest
    }

    fn chinese(&self) -> &Table {
        self.chinese.get_or_init(|| {
            let mut table = Table::with_capacity(self.chinese_source.len());
            self.chinese_source.iter().for_each(|&(phrase, meaning)| table.insert(phrase, meaning));
            table
        })
    }
}

impl Table {
    fn with_capacity(capacity: usize) -> Self {
        let meanings = FxHashMap::with_capacity_and_hasher(capacity, Default::default());
        Self { meanings, beginnings: vec![0; BEGINNING_WORDS] }
    }

    fn insert(&mut self, phrase: &str, meaning: Meaning) {
        let key = self.add_beginnings(phrase);
        self.meanings.insert(key, meaning);
    }

    /// Notes each beginning of the phrase, and returns the key of the whole.
    fn add_beginnings(&mut self, phrase: &str) -> u32 {
        let name = phrase.strip_prefix('^');
        let mut key = 0;
        for_each_word_key(name.unwrap_or(phrase), |next| {
            let (at, bit) = beginning_bit(key);
            self.beginnings[at] |= bit;
            key = extend_key(key, next);
        });
        short_key(key, name.is_some())
    }
}

/// Half a key halves the table. A word written as a name has a key of its own: `Black` is not "black".
fn short_key(key: u64, as_name: bool) -> u32 {
    (key >> 32) as u32 ^ u32::from(as_name)
}

fn beginning_bit(key: u64) -> (usize, u64) {
    ((key >> 48) as usize % BEGINNING_WORDS, 1 << (key >> 58))
}

/// Nearly every entry is plain words or Simplified characters, and needs less than [`words`] does.
fn for_each_word_key(phrase: &str, mut visit: impl FnMut(u64)) {
    let mut rest = phrase;
    while let Some(first) = rest.chars().next() {
        if is_han(first) {
            visit(u64::from(first));
            rest = &rest[first.len_utf8()..];
            continue;
        }
        let length = rest.bytes().position(|byte| !byte.is_ascii_alphabetic()).unwrap_or(rest.len());
        if length == 0 || rest.as_bytes().get(length).is_some_and(|&byte| byte != b' ') {
            words(rest, 0..rest.len()).for_each(|word| visit(word.key));
            break;
        }
        visit(ascii_stem_key(&rest.as_bytes()[..length]).0);
        rest = rest.get(length + 1..).unwrap_or_default();
    }
}
