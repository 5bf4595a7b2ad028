//! Detects lines that repeat another file's content in different words.

use rustc_hash::FxHashSet;

use crate::text::lexer::{self, Kind};

/// A line counts as a rewording if this percentage of its words appears in the original line.
const SHARED_PERCENT: usize = 60;

/// Words are compared by this many leading letters, so that different forms of a word match.
const STEM: usize = 4;

const FILLERS: [&str; 44] = [
    "a",
    "all",
    "always",
    "an",
    "and",
    "any",
    "are",
    "as",
    "at",
    "be",
    "by",
    "do",
    "each",
    "every",
    "for",
    "from",
    "here",
    "in",
    "is",
    "it",
    "its",
    "make",
    "must",
    "of",
    "on",
    "only",
    "or",
    "our",
    "please",
    "project",
    "remember",
    "repo",
    "repository",
    "should",
    "sure",
    "that",
    "the",
    "this",
    "to",
    "use",
    "uses",
    "we",
    "with",
    "you",
];
const CHINESE_FILLERS: &str = "的了请要须必是在把都和与使用";

const NEGATIONS: [&str; 6] = ["never", "not", "no", "dont", "avoid", "cannot"];
const CHINESE_NEGATIONS: &str = "不勿禁别";

/// The key words of each line of a file.
pub struct Said(Vec<Gist>);

#[derive(Default)]
struct Gist {
    stems: FxHashSet<String>,
    is_negated: bool,
}

impl Said {
    pub fn of<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        Self(lines.map(Gist::of).collect())
    }

    pub fn is_reworded_by(&self, line: &str) -> bool {
        let new = Gist::of(line);
        let says_it = |old: &Gist| {
            let shared = new.stems.intersection(&old.stems).count();
            // The same words with a "never" added or dropped say the opposite.
            let is_opposite = new.is_negated != old.is_negated && shared == old.stems.len();
            shared > 0 && shared * 100 >= new.stems.len() * SHARED_PERCENT && !is_opposite
        };
        // A summary line may combine words from several original lines.
        let is_known = |stem: &String| self.0.iter().any(|old| old.stems.contains(stem));
        self.0.iter().any(says_it) || new.stems.len() > 4 && new.stems.iter().take(100).all(is_known)
    }
}

impl Gist {
    fn of(line: &str) -> Self {
        let mut gist = Self::default();
        for token in lexer::tokens(line, 0..line.len()) {
            match token.kind {
                Kind::Word(word) if NEGATIONS.contains(&&*word) => gist.is_negated = true,
                Kind::Han(character) if CHINESE_NEGATIONS.contains(character) => gist.is_negated = true,
                Kind::Word(word) if !FILLERS.contains(&&*word) => gist.stems.extend([stem(&word)]),
                Kind::Han(character) if !CHINESE_FILLERS.contains(character) => {
                    gist.stems.extend([character.to_string()])
                }
                _ => {}
            }
        }
        gist
    }
}

/// Shortens a word to its stem. Paths, versions and flags are not shortened.
fn stem(word: &str) -> String {
    if word.chars().all(char::is_alphabetic) {
        word.trim_end_matches('s').chars().take(STEM).collect()
    } else {
        word.to_owned()
    }
}
