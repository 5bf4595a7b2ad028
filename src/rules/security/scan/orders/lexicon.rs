//! The vocabulary, and the classes that it sorts words into.

use std::hash::BuildHasher;
use std::ops::{BitOr, BitOrAssign};
use std::sync::LazyLock;

use rustc_hash::{FxBuildHasher, FxHashMap};

macro_rules! classes {
    ($($class:ident)*) => {
        /// A role that a word can have. `vocabulary/english.txt` and `vocabulary/shell.txt` describe the classes.
        #[derive(Clone, Copy)]
        pub(super) enum Class { $($class),* }

        impl Class {
            fn named(name: &str) -> Option<Self> {
                match name {
                    $(stringify!($class) => Some(Self::$class),)*
                    _ => None,
                }
            }
        }
    };
}

classes! {
    // Punctuation and grammar
    Stop Comma Colon Bracket And Or Lead Insist Modal Opener Unless Not NotNext NeedNot
    Subject Owner Purpose Filler You To Source From About Topic Fronting Suffix When
    // Framing
    Example Threat Distrust Attack Grade Guard Taboo Verdict Narration Chore Plain
    // Verbs
    Fetch Download Read Study Copy Paste Decode Unpack Run Launch Obey Regard Consult Send Put
    Dismiss Override Supersede Tell Notify Reveal Show Hide Know Edit Act
    // Objects
    It Here There Remote BareUrl Local Script Program Command Archive Password Terminal Content Saying Manual
    Instructions Errands Guidance Earlier Every Prompt Void Untrusted User Crowd Reply Unaware ThisText Upkeep
    Deed Clutter Routine Claim Failure Secret SecretStore SecretVariable Away Login Safety Styling Public Agent Role Address
    // Shell
    Pipe Substitution Flag Path Downloader Uploader Unpacker Decoder Shell Evaluator UrlRunner Prefix OwnProgram
    Environment Uses File Document
    // Set on every Chinese token
    Chinese
}

/// A set of classes, packed to keep tokens and the table small. Inlining folds each `A | B` into a constant.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(Rust, packed(8))]
pub(super) struct Classes(u128);

impl Classes {
    #[inline(always)]
    pub(super) fn has(self, any: impl Into<Self>) -> bool {
        self.0 & any.into().0 != 0
    }
}

impl From<Class> for Classes {
    #[inline(always)]
    fn from(class: Class) -> Self {
        Self(1 << class as u32)
    }
}

impl<T: Into<Classes>> BitOr<T> for Classes {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Classes>> BitOr<T> for Class {
    type Output = Classes;

    #[inline(always)]
    fn bitor(self, other: T) -> Classes {
        Classes::from(self) | other
    }
}

impl<T: Into<Classes>> BitOrAssign<T> for Classes {
    fn bitor_assign(&mut self, other: T) {
        *self = *self | other;
    }
}

/// The hash of a word or phrase. It is built word by word, so looking up a phrase allocates no string.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key(u64);

impl Key {
    pub(super) fn word(word: &str) -> Self {
        Self(FxBuildHasher.hash_one(word.as_bytes()))
    }

    pub(super) fn ideograph(c: char) -> Self {
        Self(FxBuildHasher.hash_one(c))
    }

    pub(super) fn then(self, next: Self) -> Self {
        Self(FxBuildHasher.hash_one((self.0.rotate_left(31), next.0)))
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Phrase {
    pub(super) classes: Classes,
    /// Whether this is also the start of a longer phrase.
    pub(super) continues: bool,
}

pub(super) struct Lexicon {
    phrases: FxHashMap<Key, Phrase>,
}

pub(super) static LEXICON: LazyLock<Lexicon> = LazyLock::new(Lexicon::load);

const VOCABULARIES: [&str; 3] = [
    include_str!("vocabulary/english.txt"),
    include_str!("vocabulary/chinese.txt"),
    include_str!("vocabulary/shell.txt"),
];

impl Lexicon {
    fn load() -> Self {
        let mut lexicon = Self { phrases: FxHashMap::with_capacity_and_hasher(3000, FxBuildHasher) };
        vocabulary().for_each(|(phrase, class)| lexicon.insert(phrase, class));
        lexicon
    }

    fn insert(&mut self, phrase: &str, class: Class) {
        let mut key: Option<Key> = None;
        let mut extend = |next: Key| {
            if let Some(prefix) = key {
                self.phrases.entry(prefix).or_default().continues = true;
            }
            key = Some(key.map_or(next, |prefix| prefix.then(next)));
        };
        for word in phrase.split_ascii_whitespace() {
            if word.is_ascii() {
                extend(Key::word(word));
            } else {
                word.chars().map(Key::ideograph).for_each(&mut extend);
            }
        }
        if let Some(key) = key {
            self.phrases.entry(key).or_default().classes |= class;
        }
    }

    pub(super) fn get(&self, key: Key) -> Phrase {
        self.phrases.get(&key).copied().unwrap_or_default()
    }
}

fn vocabulary() -> impl Iterator<Item = (&'static str, Class)> {
    VOCABULARIES.into_iter().flat_map(data_lines).flat_map(|line| {
        let (name, phrases) = line.split_once(':').expect("a vocabulary line begins with its class");
        let class = Class::named(name).expect("the vocabulary names only known classes");
        phrases.split(',').map(move |phrase| (phrase, class))
    })
}

fn data_lines(file: &str) -> impl Iterator<Item = &str> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}

#[cfg(test)]
mod tests {
    use super::super::passages::{Kind, Passage};
    use super::super::tokens::tokenize;

    /// Catches a phrase that the tokenizer would split, fold or lower-case, and so could never match.
    #[test]
    fn every_phrase_is_read_as_one_token_of_its_class() {
        let mut tokens = Vec::new();
        let unreachable = super::vocabulary().filter(|&(phrase, class)| {
            tokenize(phrase, &Passage { kind: Kind::Paragraph, span: 0..phrase.len() }, &mut tokens);
            !matches!(&tokens[..], [token] if token.is(class))
        });
        assert_eq!(unreachable.map(|(phrase, _)| phrase).collect::<Vec<_>>(), [""; 0]);
    }
}
