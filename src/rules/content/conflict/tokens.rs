//! A word or phrase with its meaning. `prose` and `code` make them.

use std::ops::Range;

use super::marker::Marker;
use super::phrases::Meaning;
use super::vocabulary::{Concept, Id, VOCABULARY};
use super::words::{Ending, Shape, Word, extend_key};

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
        if let Kind::Marker(marker) = self.kind { Some(marker.broadly()) } else { None }
    }

    pub(super) fn is(&self, marker: Marker) -> bool {
        self.marker() == Some(marker)
    }

    pub(super) fn id(&self) -> Option<Id> {
        if let Kind::Term(id) | Kind::Path(id) = self.kind { Some(id) } else { None }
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

/// In bytes. A longer word or piece of code is data.
pub(super) const LONGEST_TOKEN: usize = 160;

/// The length in words of the unlisted identifier that `words` starts with: three for `get_user.py`.
///
/// An identifier is one term, unless it is listed whole or starts with a tool, as `unittest.TestCase` does.
pub(super) fn identifier_length(
    text: &str,
    words: &[Word],
    listed: Option<(Meaning, usize)>,
    joiners: &[u8],
) -> Option<usize> {
    const MOST_JOINS: usize = 8;
    let first = words.first().filter(|word| word.shape == Shape::Word)?;
    let is_joined = |pair: &&[Word]| {
        pair[0].span.end + 1 == pair[1].span.start && joiners.contains(&text.as_bytes()[pair[0].span.end])
    };
    let length = 1 + words.windows(2).take(MOST_JOINS).take_while(is_joined).count();
    let is_member_of_tool = |meaning| {
        text[first.span.end..].starts_with('.') && matches!(kind_of(meaning), Kind::Term(id) if VOCABULARY.is_tool(id))
    };
    (length > 1 && listed.is_none_or(|(meaning, listed_length)| listed_length < length && !is_member_of_tool(meaning)))
        .then_some(length)
}

pub(super) fn identifier(words: &[Word]) -> Kind {
    Kind::Term(Id::unlisted(words.iter().fold(0, |key, word| extend_key(key, word.key))))
}

pub(super) fn kind_of(meaning: Meaning) -> Kind {
    match meaning {
        Meaning::Marker(marker) => Kind::Marker(marker),
        Meaning::Concept(index) | Meaning::Compound(_, index) => Kind::Term(Id::listed(index)),
        Meaning::Number(value) => Kind::Number(Some(value)),
    }
}

pub(super) fn unlisted(word: &Word) -> Option<Kind> {
    match word.shape {
        Shape::Sign(sign) => Marker::of_sign(sign).map(Kind::Marker),
        Shape::Numeral => Some(Kind::Number(None)),
        Shape::Word | Shape::Han => Some(Kind::Term(Id::unlisted(word.key))),
    }
}
