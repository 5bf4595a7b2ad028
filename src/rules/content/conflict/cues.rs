//! Marks cues: words such as "must" or "unless" that show how a sentence is meant. See `data/cues.txt`.

use std::sync::LazyLock;

pub use super::cue_bits::*;
use super::data;
use super::phrases::{Automaton, Edge, Phrases, State};
use super::words::{BLANK, BREAK, Word, is_whole};

/// Bit sets of programming languages, file formats and parts of a project.
#[derive(Default)]
pub struct Scopes {
    pub languages: u64,
    pub formats: u64,
    pub branches: u64,
    /// One mask for each way to divide a project, such as into front end and back end. Each bit is one part.
    pub divisions: Vec<u64>,
}

struct Vocabulary {
    /// The cues and the scope of each phrase.
    phrases: Phrases<(u64, u64)>,
    scopes: Scopes,
}

static AUTOMATON: Automaton = include!(concat!(env!("OUT_DIR"), "/cues.rs"));

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let mut scopes = Scopes::default();
    let (mut section, mut last_key, mut bit) = ("", "", 1);
    let meaning = |(key, list)| {
        if key == "[" {
            section = list;
            scopes.divisions.push(0);
            return None;
        }
        if section == "cues" {
            let cue = NAMES.iter().position(|&name| name == key).map(|index| 1 << index);
            assert!(cue.is_some() || key == "plain", "{key} is not a cue");
            return Some((cue.unwrap_or(0), 0));
        }
        if std::mem::replace(&mut last_key, key) != key {
            bit <<= 1;
        }
        match (section, scopes.divisions.last_mut()) {
            ("languages", _) => scopes.languages |= bit,
            ("formats", _) | (_, None) => scopes.formats |= bit,
            (_, Some(division)) => *division |= bit,
        }
        if section == "branch" {
            scopes.branches |= bit;
        }
        Some((0, bit))
    };
    let meanings = data::entries(data::CUES).map(meaning).collect();
    Vocabulary { phrases: Phrases::new(&AUTOMATON, meanings, 0), scopes }
});

pub fn scopes() -> &'static Scopes {
    &VOCABULARY.scopes
}

/// The longest cue wins, so "no more than" is not read as "no". A scope word may be inside a cue.
pub fn mark(words: &mut [Word]) {
    let mut free = 0;
    for start in 0..words.len() {
        let (mut cues, mut scope, mut end) = (0, 0, start);
        VOCABULARY.phrases.find(words, start, &mut |meaning, found_end| {
            scope |= meaning.1;
            if meaning.1 == 0 && start >= free && found_end >= end && is_whole(words, start..found_end) {
                cues = if found_end > end { meaning.0 } else { cues | meaning.0 };
                end = found_end;
            }
        });
        if end == start && scope == 0 {
            continue;
        }
        // The punctuation that ends one phrase may also start the next.
        let ends_in_break = end > start + 1 && words[end - 1].symbol == BREAK;
        end -= usize::from(ends_in_break);
        free = free.max(end);
        if words[start].is_code {
            cues &= AT_LEAST | AT_MOST | CONDITION | IDIOM;
        }
        for word in &mut words[start..end] {
            word.cover = cues;
            if cues & IDIOM != 0 {
                word.symbol = BLANK;
            }
        }
        let word = &mut words[start];
        (word.cues, word.scope, word.length) = (cues, scope, end - start);
    }
}

/// Merges scopes. The language and each kind of project part come from the first scope that names one.
pub fn narrowest(nearest_first: &[u64]) -> u64 {
    if nearest_first.iter().all(|&scope| scope == 0) {
        return 0;
    }
    let kinds = std::iter::once(scopes().languages | scopes().formats).chain(scopes().divisions.iter().copied());
    kinds.filter_map(|kind| nearest_first.iter().map(|scope| scope & kind).find(|&scope| scope != 0)).sum()
}
