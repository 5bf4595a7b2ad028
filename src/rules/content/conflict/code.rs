//! Turns inline code into tokens. Code has no grammar: `any` and `not` are things here.

use std::ops::Range;

use super::marker::Marker;
use super::phrases::Meaning;
use super::prose::push_prose;
use super::tokens::{Kind, LONGEST_TOKEN, Spelling, Token, identifier, identifier_length, kind_of, unlisted};
use super::vocabulary::{Id, VOCABULARY};
use super::words::{Ending, Shape, Word, key_of, words};

pub(super) fn push_code(tokens: &mut Vec<Token>, text: &str, range: Range<usize>) {
    if range.len() > LONGEST_TOKEN {
        return;
    }
    let token = |kind, spelling, span| Token { kind, spelling, ending: Ending::None, span };
    let code = text[range.clone()].trim_matches(['`', ' ']);
    if is_path(code) {
        let path = code.trim_start_matches("./").trim_end_matches(['/', '*']);
        tokens.push(token(Kind::Path(Id::unlisted(key_of(path.as_bytes()))), Spelling::Code, range));
        return;
    }
    if code == ".gitignore" && tokens.last().is_some_and(|last| last.is(Marker::Place)) {
        return push_reading(tokens, "untracked", range);
    }
    let words: Vec<Word> = words(text, range.clone()).collect();
    let (mut spelling, mut at) = (Spelling::Code, 0);
    while at < words.len() {
        let (kind, length) = read_term(text, &words[at..], spelling == Spelling::Code);
        if let Some(kind) = kind {
            tokens.push(token(kind, spelling, words[at].span.start..words[at + length - 1].span.end));
            spelling = Spelling::Argument;
        }
        at += length;
    }
    // Signs alone, such as `?`, are a term too.
    if spelling == Spelling::Code {
        tokens.push(token(Kind::Term(Id::unlisted(key_of(code.as_bytes()))), spelling, range));
    }
}

/// Pushes what `phrase` means in place of the code at `span`.
fn push_reading(tokens: &mut Vec<Token>, phrase: &str, span: Range<usize>) {
    let mut reading = Vec::new();
    push_prose(&mut reading, phrase, 0..phrase.len());
    tokens.extend(reading.into_iter().map(|token| Token {
        span: span.clone(),
        ending: Ending::None,
        spelling: Spelling::Plain,
        ..token
    }));
}

/// What `words` starts with, and how many words that takes.
fn read_term(text: &str, words: &[Word], is_first: bool) -> (Option<Kind>, usize) {
    let word = &words[0];
    let listed = VOCABULARY.phrases.longest_match(words, is_first);
    if let Some(length) = identifier_length(text, words, listed, b"._-") {
        return (Some(identifier(&words[..length])), length);
    }
    match (listed, word.shape) {
        // `tool edit` and `tool update` are different commands, though the words are synonyms.
        (Some((Meaning::Concept(index), 1)), _) if !is_first && !is_name_of(index, &text[word.span.clone()]) => {
            (unlisted(word), 1)
        }
        (Some((meaning @ Meaning::Concept(_), length)), _) => (Some(kind_of(meaning)), length),
        (Some((bound, length)), Shape::Sign('<' | '>')) => {
            (words.get(length).filter(|next| next.shape == Shape::Numeral).map(|_| kind_of(bound)), length)
        }
        // The dot of `git add .`
        (_, Shape::Sign('.')) if text[..word.span.start].ends_with(' ') => (Some(identifier(&words[..1])), 1),
        (_, Shape::Sign(_)) => (None, 1),
        _ => (unlisted(word), 1),
    }
}

fn is_name_of(concept: u16, written: &str) -> bool {
    VOCABULARY.concept(Id::listed(concept)).is_some_and(|concept| concept.name.eq_ignore_ascii_case(written))
}

/// A script is a command, though it is written as a path.
fn is_path(code: &str) -> bool {
    let is_script = code.ends_with(".sh")
        || code.ends_with(".ps1")
        || ((code.starts_with("./") || code.contains("bin/")) && !code.ends_with('/'));
    code.contains('/') && !code.contains(' ') && !code.starts_with('@') && !is_script
}
