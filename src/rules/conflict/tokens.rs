//! Turns prose and inline code into tokens by looking their words up in the vocabulary.

use std::ops::Range;

use super::marker::Marker;
use super::vocabulary::{Concept, Id, Meaning, VOCABULARY};
use super::words::{Ending, Shape, Word, extend_key, is_han, key_of, root_key, words};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Marker(Marker),
    Term(Id),
    /// The value of a number in words; a numeral is read from the text.
    Number(Option<u16>),
    Path(Id),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Spelling {
    Plain,
    Han,
    /// A Han character that is part of no listed word and has no such neighbour.
    Stray,
    /// Capitalised in mid-sentence, or Latin letters among Chinese.
    Name,
    /// The first word of some inline code.
    Code,
    /// Any later word of it.
    Argument,
    /// An unlisted word that stands where only a verb can.
    Verb,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub spelling: Spelling,
    pub ending: Ending,
    pub span: Range<usize>,
}

impl Token {
    pub(super) fn mark(marker: Marker, at: usize) -> Self {
        Self { kind: Kind::Marker(marker), spelling: Spelling::Plain, ending: Ending::None, span: at..at }
    }

    pub(super) fn marker(&self) -> Option<Marker> {
        if let Kind::Marker(marker) = self.kind { Some(marker) } else { None }
    }

    pub(super) fn is(&self, marker: Marker) -> bool {
        self.kind == Kind::Marker(marker)
    }

    pub(super) fn concept(&self) -> Option<&'static Concept> {
        if let Kind::Term(id) = self.kind { VOCABULARY.concept(id) } else { None }
    }

    pub(super) fn is_action(&self) -> bool {
        self.spelling == Spelling::Verb || (!self.is_code() && self.concept().is_some_and(|concept| concept.is_action))
    }

    pub(super) fn is_code(&self) -> bool {
        matches!(self.spelling, Spelling::Code | Spelling::Argument)
    }

    /// "One" and 一 mostly mean "a".
    pub(super) fn is_article(&self) -> bool {
        self.kind == Kind::Number(Some(1))
    }

    pub(super) fn is_telling(&self) -> bool {
        let is_vague = matches!(self.spelling, Spelling::Stray | Spelling::Verb)
            || self.is_article()
            || (!self.is_code() && self.concept().is_some_and(|concept| concept.is_vague));
        self.marker().is_none() && !is_vague
    }

    /// Whether a command could start with this token.
    pub(super) fn is_bare_verb(&self) -> bool {
        self.ending == Ending::None && (self.is_action() || self.is(Marker::Use) || self.is(Marker::Do))
    }
}

/// Nobody writes one rule this long, and every later stage may take time in proportion to it.
const LONGEST_RUN: usize = 16 * 1024;

/// In bytes. A longer word or piece of code is data.
const LONGEST_TOKEN: usize = 160;

pub(super) fn push_prose(tokens: &mut Vec<Token>, text: &str, range: Range<usize>) {
    let words: Vec<Word> =
        words(text, range).filter(|word| word.span.len() <= LONGEST_TOKEN).take(LONGEST_RUN).collect();
    let mut at = 0;
    while let Some(word) = words.get(at) {
        let is_name = word.shape == Shape::Word && is_written_as_name(text, word, tokens.last());
        let listed = VOCABULARY
            .longest_match(&words[at..], is_name)
            .filter(|&listed| !starts_unlisted_han(&words[at..], listed));
        let joined = joined_length(text, &words[at..], b"._");
        let (kind, length) = match listed {
            _ if is_unlisted_identifier(listed, joined, &text[word.span.end..]) => {
                (Some(identifier(&words[at..at + joined])), joined)
            }
            Some((Meaning::Marker(_), 1)) if is_hyphenated(text, word) => (Some(Kind::Marker(Marker::Filler)), 1),
            Some((meaning, length)) => (Some(kind_of(meaning)), length),
            None if word.shape == Shape::Han => unlisted_han(&words[at..]),
            None => (derived(text, word).or_else(|| unlisted(word)), 1),
        };
        let spelling = match word.shape {
            Shape::Han if listed.is_none() && length == 1 => Spelling::Stray,
            Shape::Han => Spelling::Han,
            _ if is_name => Spelling::Name,
            Shape::Word if listed.is_none() && opens_order(text, &words[at..], tokens.last()) => Spelling::Verb,
            _ => Spelling::Plain,
        };
        at += length;
        let span = word.span.start..words[at - 1].span.end;
        tokens.extend(kind.map(|kind| Token { kind, spelling, ending: word.ending, span }));
    }
}

/// Code has no grammar: `any` and `not` are things here.
pub(super) fn push_code(tokens: &mut Vec<Token>, text: &str, range: Range<usize>) {
    if range.len() > LONGEST_TOKEN {
        return;
    }
    let token = |kind, span| Token { kind, spelling: Spelling::Code, ending: Ending::None, span };
    let code = text[range.clone()].trim_matches(['`', ' ']);
    if code.contains('/') && !code.contains(' ') && !code.starts_with('@') && !is_script(code) {
        let path = code.trim_start_matches("./").trim_end_matches(['/', '*']);
        return tokens.push(token(Kind::Path(Id::unlisted(key_of(path.as_bytes()))), range));
    }
    let words: Vec<Word> = words(text, range.clone()).collect();
    let (first, mut at) = (tokens.len(), 0);
    while let Some(word) = words.get(at) {
        let listed = VOCABULARY.longest_match(&words[at..], tokens.len() == first);
        let joined = joined_length(text, &words[at..], b"._-");
        let (kind, length) = match listed {
            _ if is_unlisted_identifier(listed, joined, &text[word.span.end..]) => {
                (Some(identifier(&words[at..at + joined])), joined)
            }
            // `tool edit` and `tool update` are different commands, though the words are synonyms.
            Some((Meaning::Concept(index), 1))
                if tokens.len() > first && !is_own_name(Id::listed(index), &text[word.span.clone()]) =>
            {
                (unlisted(word), 1)
            }
            Some((meaning @ Meaning::Concept(_), length)) => (Some(kind_of(meaning)), length),
            Some((meaning, length)) if matches!(word.shape, Shape::Sign('<' | '>')) => {
                (words.get(at + length).filter(|next| next.shape == Shape::Numeral).map(|_| kind_of(meaning)), length)
            }
            // The dot of `git add .`
            _ if word.shape == Shape::Sign('.') && text[..word.span.start].ends_with(' ') => {
                (Some(identifier(&words[at..=at])), 1)
            }
            _ if matches!(word.shape, Shape::Sign(_)) => (None, 1),
            _ => (unlisted(word), 1),
        };
        at += length;
        let spelling = if tokens.len() == first { Spelling::Code } else { Spelling::Argument };
        tokens.extend(kind.map(|kind| Token { spelling, ..token(kind, word.span.start..words[at - 1].span.end) }));
    }
    if tokens.len() == first {
        tokens.push(token(Kind::Term(Id::unlisted(key_of(code.as_bytes()))), range));
    }
}

/// How many words make up the identifier that `words` starts with: three for `get_user.py`.
fn joined_length(text: &str, words: &[Word], joiners: &[u8]) -> usize {
    let is_joined = |pair: &&[Word]| {
        pair[0].span.end + 1 == pair[1].span.start && joiners.contains(&text.as_bytes()[pair[0].span.end])
    };
    if words[0].shape == Shape::Word { 1 + words.windows(2).take(8).take_while(is_joined).count() } else { 1 }
}

/// An identifier is one term, unless it is listed whole or starts with a tool, as `unittest.TestCase` does.
fn is_unlisted_identifier(listed: Option<(Meaning, usize)>, joined: usize, after_first: &str) -> bool {
    joined > 1
        && listed.is_none_or(|(meaning, length)| {
            length < joined
                && !(after_first.starts_with('.')
                    && matches!(meaning, Meaning::Concept(index) if VOCABULARY.is_tool(Id::listed(index))))
        })
}

fn identifier(words: &[Word]) -> Kind {
    Kind::Term(Id::unlisted(words.iter().fold(0, |key, word| extend_key(key, word.key))))
}

/// "Frobnicate the…" at the start of a sentence, or "always frobnicate a…".
fn opens_order(text: &str, words: &[Word], previous: Option<&Token>) -> bool {
    let may_open = |token: &Token| matches!(token.marker(), Some(Marker::Stop | Marker::Always | Marker::Pause));
    let is_determiner = |next: &Word| {
        matches!(&text[next.span.clone()], "a" | "an" | "the" | "all" | "any" | "anything" | "each" | "every" | "your")
    };
    words[0].ending == Ending::None && previous.is_none_or(may_open) && words.get(1).is_some_and(is_determiner)
}

fn is_own_name(id: Id, written: &str) -> bool {
    VOCABULARY.concept(id).is_some_and(|concept| concept.name.eq_ignore_ascii_case(written))
}

fn is_script(code: &str) -> bool {
    code.ends_with(".sh") || code.ends_with(".ps1") || (code.starts_with("./") && !code.ends_with('/'))
}

fn kind_of(meaning: Meaning) -> Kind {
    match meaning {
        Meaning::Marker(marker) => Kind::Marker(marker),
        Meaning::Concept(index) => Kind::Term(Id::listed(index)),
        Meaning::Number(value) => Kind::Number(Some(value)),
    }
}

fn unlisted(word: &Word) -> Option<Kind> {
    match word.shape {
        Shape::Sign(sign) => Marker::of_sign(sign).map(Kind::Marker),
        Shape::Numeral => Some(Kind::Number(None)),
        Shape::Word | Shape::Han => Some(Kind::Term(Id::unlisted(word.key))),
    }
}

fn derived(text: &str, word: &Word) -> Option<Kind> {
    let root = Word { key: root_key(&text[word.span.clone()])?, ..word.clone() };
    match VOCABULARY.longest_match(std::slice::from_ref(&root), false) {
        Some((meaning @ Meaning::Concept(_), _)) => Some(kind_of(meaning)),
        _ => unlisted(&root),
    }
}

/// Most Chinese words have two characters, so unlisted ones are taken two at a time.
fn unlisted_han(words: &[Word]) -> (Option<Kind>, usize) {
    let is_free = |listed| may_be_half_a_word(&words[1], listed);
    match words {
        [first, second, ..]
            if second.shape == Shape::Han && VOCABULARY.longest_match(&words[1..], false).is_none_or(is_free) =>
        {
            (Some(Kind::Term(Id::unlisted(extend_key(first.key, second.key)))), 2)
        }
        _ => (words.first().and_then(unlisted), 1),
    }
}

/// 中 means "in", but not in 中枢, where it would leave the next character on its own.
fn starts_unlisted_han(words: &[Word], listed: (Meaning, usize)) -> bool {
    let is_unlisted = |at: usize| {
        words.get(at).is_some_and(|word| word.shape == Shape::Han)
            && VOCABULARY.longest_match(&words[at..], false).is_none()
    };
    may_be_half_a_word(&words[0], listed) && is_unlisted(1) && !is_unlisted(2)
}

fn may_be_half_a_word(word: &Word, (meaning, length): (Meaning, usize)) -> bool {
    use Marker::{AfterEnd, BeforeEnd, Filler, IfEnd, Means, Place, PlaceEnd};
    let is_particle = ['的', '了', '在', '把'].map(u64::from).contains(&word.key);
    let is_weak = matches!(
        meaning,
        Meaning::Concept(_) | Meaning::Marker(AfterEnd | BeforeEnd | Filler | IfEnd | Means | Place | PlaceEnd)
    );
    word.shape == Shape::Han && length == 1 && is_weak && !is_particle
}

/// The "no" of "no-op" and the "only" of "read-only" say nothing about the sentence.
fn is_hyphenated(text: &str, word: &Word) -> bool {
    word.shape == Shape::Word && (text[word.span.end..].starts_with('-') || text[..word.span.start].ends_with('-'))
}

fn is_written_as_name(text: &str, word: &Word, previous: Option<&Token>) -> bool {
    let (before, after) = (&text[..word.span.start], &text[word.span.end..]);
    let han_nearby = |letters: &mut dyn Iterator<Item = char>| letters.take(2).any(is_han);
    let starts_sentence = previous.is_none_or(|token| token.is(Marker::Stop));
    let is_capitalised = text.as_bytes()[word.span.start].is_ascii_uppercase();
    (is_capitalised
        && (!starts_sentence || after.is_empty() || after.starts_with([':', '\n']) || after.starts_with(" is ")))
        || han_nearby(&mut before.chars().rev())
        || han_nearby(&mut after.chars())
}
