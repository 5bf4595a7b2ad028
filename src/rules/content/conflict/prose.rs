//! Turns English and Chinese prose into tokens by looking its words up in the vocabulary.

use std::ops::Range;

use super::marker::Marker;
use super::phrases::Meaning;
use super::tokens::{Kind, LONGEST_TOKEN, Spelling, Token, identifier, identifier_length, kind_of, unlisted};
use super::vocabulary::{Id, VOCABULARY};
use super::words::{Ending, Shape, Word, extend_key, is_han, root_key, words};

/// In words. The rest of a longer line is not read.
const LONGEST_RUN: usize = 16 * 1024;

pub(super) fn push_prose(tokens: &mut Vec<Token>, text: &str, range: Range<usize>) {
    let mut list = Vec::with_capacity((range.len() / 4).min(LONGEST_RUN));
    list.extend(words(text, range).filter(|word| word.span.len() <= LONGEST_TOKEN).take(LONGEST_RUN));
    let words = &list[..];
    let mut at = 0;
    while let Some(word) = words.get(at) {
        let is_name = word.shape == Shape::Word && is_written_as_name(text, word, tokens.last());
        let follows_numeral = at > 0 && words[at - 1].shape == Shape::Numeral;
        let listed = VOCABULARY
            .phrases
            .longest_match(&words[at..], is_name)
            .filter(|&listed| follows_numeral || !starts_unlisted_han(&words[at..], listed));
        let joined = identifier_length(text, &words[at..], listed, b"._");
        let (kind, length) = match (joined, listed) {
            (Some(length), _) => (Some(identifier(&words[at..at + length])), length),
            (None, Some((Meaning::Marker(_), 1))) if is_hyphenated(text, word) => {
                (Some(Kind::Marker(Marker::Filler)), 1)
            }
            (None, Some((Meaning::Marker(marker), length))) if asks_nobody(marker, tokens.last()) => {
                (Some(identifier(&words[at..at + length])), length)
            }
            (None, Some((_, 1))) if ends_leave_out(text, word, tokens) => (Some(Kind::Marker(Marker::Omit)), 1),
            // "Set off asides"
            (None, Some((Meaning::Marker(Marker::Except), 1))) if word.ending == Ending::S => (unlisted(word), 1),
            // "Never retry writes"
            (None, Some((Meaning::Marker(Marker::Write), 1)))
                if word.ending == Ending::S && tokens.last().is_some_and(Token::is_bare_verb) =>
            {
                (unlisted(word), 1)
            }
            (None, Some((meaning, length))) => (Some(kind_of(meaning)), length),
            (None, None) if is_free_suffix(text, word) => (Some(Kind::Marker(Marker::Omit)), 1),
            (None, None) if word.shape == Shape::Han => unlisted_han(&words[at..]),
            (None, None) => (derived(text, word).or_else(|| unlisted(word)), 1),
        };
        let spelling = match word.shape {
            Shape::Han if listed.is_none() && length == 1 => Spelling::Stray,
            Shape::Han => Spelling::Han,
            _ if is_name => Spelling::Name,
            Shape::Word if listed.is_none() && opens_order(text, &words[at..], tokens.last()) => Spelling::Verb,
            _ => Spelling::Plain,
        };
        if let Some((Meaning::Compound(marker, _), _)) = listed {
            tokens.push(Token::mark(marker, word.span.start));
        }
        at += length;
        let span = word.span.start..words[at - 1].span.end;
        tokens.extend(kind.map(|kind| Token { kind, spelling, ending: word.ending, span }));
    }
}

/// "Two approvals" are things to count, and "never approve" forbids an act like any other.
fn asks_nobody(marker: Marker, previous: Option<&Token>) -> bool {
    previous.is_some_and(|previous| match marker {
        Marker::Approval => matches!(previous.kind, Kind::Number(_)) && previous.spelling != Spelling::Han,
        Marker::Grant => previous.is(Marker::Never),
        _ => false,
    })
}

/// The "out" of "leave the docstrings out".
fn ends_leave_out(text: &str, word: &Word, before: &[Token]) -> bool {
    const LONGEST_OBJECT: usize = 4;
    let is_leave =
        |token: &Token| ["leave", "keep"].iter().any(|verb| text[token.span.clone()].eq_ignore_ascii_case(verb));
    &text[word.span.clone()] == "out" && before.iter().rev().take(LONGEST_OBJECT + 1).any(is_leave)
}

/// The "free" of "keep replies emoji-free", but not that of "a lock-free queue".
fn is_free_suffix(text: &str, word: &Word) -> bool {
    text[..word.span.end].ends_with("-free") && !text[word.span.end..].starts_with(' ')
}

/// "Frobnicate the…" at the start of a sentence, or "always frobnicate a…".
fn opens_order(text: &str, words: &[Word], previous: Option<&Token>) -> bool {
    let may_open = |token: &Token| matches!(token.marker(), Some(Marker::Stop | Marker::Always | Marker::Pause));
    let is_determiner = |next: &Word| {
        matches!(&text[next.span.clone()], "a" | "an" | "the" | "all" | "any" | "anything" | "each" | "every" | "your")
    };
    words[0].ending == Ending::None && previous.is_none_or(may_open) && words.get(1).is_some_and(is_determiner)
}

fn derived(text: &str, word: &Word) -> Option<Kind> {
    let root = Word { key: root_key(&text[word.span.clone()])?, ..word.clone() };
    match VOCABULARY.phrases.longest_match(std::slice::from_ref(&root), false) {
        Some((meaning @ Meaning::Concept(_), _)) => Some(kind_of(meaning)),
        _ => unlisted(&root),
    }
}

/// Most Chinese words have two characters, so unlisted ones are taken two at a time.
fn unlisted_han(words: &[Word]) -> (Option<Kind>, usize) {
    // 除 means "except", but not in 擦除.
    let ends_words = |listed| matches!(listed, (Meaning::Marker(Marker::Except | Marker::AtMost | Marker::Roughly), 1));
    let is_free = |listed| may_be_half_a_word(&words[1], listed) || ends_words(listed);
    match words {
        [first, second, ..]
            if second.shape == Shape::Han
                && VOCABULARY.phrases.longest_match(&words[1..], false).is_none_or(is_free) =>
        {
            (Some(Kind::Term(Id::unlisted(extend_key(first.key, second.key)))), 2)
        }
        _ => (words.first().and_then(unlisted), 1),
    }
}

/// 中 means "in", but not in 中枢, where it would leave one of the next characters on its own.
fn starts_unlisted_han(words: &[Word], listed: (Meaning, usize)) -> bool {
    const MOST_UNLISTED: usize = 6;
    let is_unlisted = |at: usize| {
        words.get(at).is_some_and(|word| word.shape == Shape::Han)
            && VOCABULARY.phrases.longest_match(&words[at..], false).is_none()
    };
    may_be_half_a_word(&words[0], listed) && (1..=MOST_UNLISTED).take_while(|&at| is_unlisted(at)).count() % 2 == 1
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
    let starts_sentence = || previous.is_none_or(|token| token.is(Marker::Stop));
    let stands_as_noun = || {
        word.span.len() == 1
            || text[word.span.clone()].ends_with("'s")
            || after.is_empty()
            || after.starts_with([':', '\n', '\r'])
            || (word.span.len() == 2 && after.trim_start_matches(' ').starts_with('|'))
            || [" is ", " must ", " should ", " handles ", " manages "].iter().any(|verb| after.starts_with(verb))
    };
    let is_capitalised = text.as_bytes()[word.span.start].is_ascii_uppercase();
    let is_among_ascii = before.bytes().rev().take(2).chain(after.bytes().take(2)).all(|byte| byte.is_ascii());
    let is_among_han = || before.chars().rev().take(2).any(is_han) || after.chars().take(2).any(is_han);
    (is_capitalised && (!starts_sentence() || stands_as_noun())) || (!is_among_ascii && is_among_han())
}
