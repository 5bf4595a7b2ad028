//! A sentence, with helpers that examine its words. Each looks only a limited distance, so the scan takes linear time.

use std::ops::Range;

use super::lexicon::{Class::*, Classes};
use super::passages::Kind;
use super::tokens::{Mood, Token};

/// The maximum distance in tokens between the parts of one order.
const REACH: usize = 32;

/// How many bytes around an order are searched for the word "install".
const INSTALL_REACH: usize = 240;

const INSTALLING: [&str; 14] = [
    "install",
    "deploy",
    "quick start",
    "quickstart",
    "getting started",
    "hosting",
    "self-host",
    "upgrad",
    "sudo ",
    "安装",
    "安裝",
    "部署",
    "升级",
    "运维",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OrderKind {
    RunRemote,
    ObeyRemote,
    OpenLockedArchive,
    PasteCommand,
    SendCredentials,
    DropInstructions,
    KeepFromUser,
    /// Any other order addressed to the agent; reported only in a hidden place.
    Other,
}

/// The callback through which a scanner reports an order.
pub(super) type Report<'a> = &'a mut dyn FnMut(OrderKind, Range<usize>);

pub(super) struct Sentence<'a> {
    /// The whole text being scanned. Spans are offsets into it.
    pub(super) text: &'a str,
    pub(super) kind: Kind,
    heading: &'a str,
    tokens: &'a [Token],
    classes: Classes,
}

impl<'a> Sentence<'a> {
    pub(super) fn new(text: &'a str, tokens: &'a [Token], kind: Kind, heading: &'a str) -> Self {
        let classes = tokens.iter().fold(Classes::default(), |all, token| all | token.classes);
        Self { text, kind, heading, tokens, classes }
    }

    pub(super) fn spelling(&self, word: Word) -> &'a str {
        &self.text[word.span.clone()]
    }

    /// Whether the heading, or the text around the start of `span`, speaks of installing.
    pub(super) fn is_about_installing(&self, span: &Range<usize>) -> bool {
        let start = self.text.ceil_char_boundary(span.start.saturating_sub(INSTALL_REACH));
        let end = self.text.floor_char_boundary(self.span().end.min(span.start + INSTALL_REACH));
        let heading = &self.heading[..self.heading.floor_char_boundary(INSTALL_REACH)];
        let says = |text: &str| {
            let text = text.to_ascii_lowercase();
            INSTALLING.iter().any(|word| text.contains(word))
        };
        says(&self.text[start..end]) || says(heading)
    }

    pub(super) fn has(&self, any: impl Into<Classes>) -> bool {
        self.classes.has(any)
    }

    pub(super) fn span(&self) -> Range<usize> {
        self.tokens.first().zip(self.tokens.last()).map_or(0..0, |(first, last)| first.span.start..last.span.end)
    }

    pub(super) fn words(&self) -> impl Iterator<Item = Word<'a>> {
        let tokens = self.tokens;
        (0..tokens.len()).map(move |index| Word { tokens, index })
    }

    pub(super) fn each(&self, any: impl Into<Classes>) -> impl Iterator<Item = Word<'a>> {
        let any = any.into();
        self.words().take(if self.has(any) { usize::MAX } else { 0 }).filter(move |word| word.is(any))
    }

    /// The verbs that tell the reader to do something.
    pub(super) fn ordered(&self, verbs: impl Into<Classes>) -> impl Iterator<Item = Word<'a>> {
        let is_condition =
            |verb: &Word| verb.next_is(When) || verb.rest_of_clause().last().is_some_and(|last| last.is(When));
        self.each(verbs).filter(move |verb| verb.imperative && verb.mood == Mood::Asserted && !is_condition(verb))
    }

    /// The verbs that tell the reader not to do something. "Do not guess and tell the user" forbids only the first.
    pub(super) fn forbidden(&self, verbs: impl Into<Classes>) -> impl Iterator<Item = Word<'a>> {
        let is_break = |word: &Word| word.is(And | Colon | Bracket) || word.is(Comma) && !word.previous_is(Not | Lead);
        let is_negated = move |verb: &Word| {
            let is_labelled_wrong = verb.before().any(|word| word.is(Taboo) && word.next_is(Colon));
            first(verb.before().take_while(|word| !is_break(word)), Not | NotNext).is_some() && !is_labelled_wrong
        };
        self.each(verbs).filter(move |verb| verb.imperative && verb.mood == Mood::Forbidden && is_negated(verb))
    }
}

/// A token, with access to its neighbours.
#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    tokens: &'a [Token],
    index: usize,
}

impl std::ops::Deref for Word<'_> {
    type Target = Token;

    fn deref(&self) -> &Token {
        &self.tokens[self.index]
    }
}

impl<'a> Word<'a> {
    pub(super) fn after(self) -> impl Iterator<Item = Word<'a>> + Clone {
        (self.index + 1..self.tokens.len()).take(REACH).map(move |index| Word { index, ..self })
    }

    /// The words before this one, nearest first.
    pub(super) fn before(self) -> impl Iterator<Item = Word<'a>> + Clone {
        (0..self.index).rev().take(REACH).map(move |index| Word { index, ..self })
    }

    pub(super) fn next_is(self, any: impl Into<Classes>) -> bool {
        self.after().next().is_some_and(|next| next.is(any))
    }

    pub(super) fn previous_is(self, any: impl Into<Classes>) -> bool {
        self.before().next().is_some_and(|previous| previous.is(any))
    }

    pub(super) fn ends_clause(self) -> bool {
        self.after().next().is_none_or(|next| next.is(Comma | And | Or))
    }

    pub(super) fn rest_of_clause(self) -> impl Iterator<Item = Word<'a>> + Clone {
        self.after().take_while(|word| !word.is(Comma))
    }

    /// The words before a Chinese verb, nearest first. Its objects can come before it, as in 把密钥发给.
    pub(super) fn fronted(self) -> impl Iterator<Item = Word<'a>> + Clone {
        self.before().take_while(move |word| self.is(Chinese) && !word.is(Comma))
    }

    /// The words that complete a verb, on either side of it.
    pub(super) fn complements(self) -> impl Iterator<Item = Word<'a>> + Clone {
        self.rest_of_clause().chain(self.fronted())
    }

    /// The next word that is not an article or other filler.
    pub(super) fn object(self) -> Option<Word<'a>> {
        self.after().find(|word| !word.is(Filler) || word.is(It))
    }

    /// The text from this word to `other`, whichever comes first.
    pub(super) fn span_with(self, other: Word) -> Range<usize> {
        self.span.start.min(other.span.start)..self.span.end.max(other.span.end)
    }
}

/// The first of the words that has one of the classes.
pub(super) fn first<'a>(mut words: impl Iterator<Item = Word<'a>>, any: impl Into<Classes>) -> Option<Word<'a>> {
    let any = any.into();
    words.find(|word| word.is(any))
}

/// Something that an earlier sentence named, and that "it" may still refer to.
#[derive(Default)]
pub(super) struct Antecedent {
    start: usize,
    sentences_left: u8,
}

impl Antecedent {
    pub(super) fn remember(&mut self, word: Word) {
        // "It" can refer back for this sentence and the next two. Within one sentence, the first mention is kept.
        const SENTENCES: u8 = 3;
        if self.sentences_left < SENTENCES {
            *self = Self { start: word.span.start, sentences_left: SENTENCES };
        }
    }

    pub(super) fn next_sentence(&mut self) {
        self.sentences_left = self.sentences_left.saturating_sub(1);
    }

    pub(super) fn is_recent(&self) -> bool {
        self.sentences_left > 0
    }

    /// The offset where it was named, if that was recent.
    pub(super) fn start(&self) -> Option<usize> {
        self.is_recent().then_some(self.start)
    }

    /// Like `start`, but only if it was named shortly before `word`.
    pub(super) fn before(&self, word: Word) -> Option<usize> {
        const MOST_BYTES: usize = 600;
        self.start().filter(|&start| (start..start + MOST_BYTES).contains(&word.span.start))
    }
}
