//! Turns a passage into classified words, phrases and punctuation, whatever their case, width or emphasis.

use std::ops::Range;

use super::lexicon::{Class, Class::*, Classes, Key, LEXICON, Lexicon};
use super::passages::{Kind, Passage};
use super::shapes;
use crate::text::lexer;

/// Whether a word is part of an order or statement, a prohibition, or a description or example.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Mood {
    #[default]
    Asserted,
    Forbidden,
    Described,
}

#[derive(Clone)]
pub(super) struct Token {
    pub(super) span: Range<usize>,
    pub(super) classes: Classes,
    /// The word, or the last part of a path or URL: equal keys name the same file.
    pub(super) key: Key,
    /// Whether a phrase of the vocabulary may begin here.
    continues: bool,
    /// The end offset of the quotation or code span that contains the token.
    pub(super) quote_end: Option<usize>,
    pub(super) mood: Mood,
    /// Whether a verb here would be an imperative.
    pub(super) imperative: bool,
}

impl Token {
    #[inline(always)]
    pub(super) fn is(&self, any: impl Into<Classes>) -> bool {
        self.classes.has(any)
    }

    pub(super) fn is_quoted(&self) -> bool {
        self.quote_end.is_some()
    }
}

/// Replaces `tokens` with those of the passage.
pub(super) fn tokenize(text: &str, passage: &Passage, tokens: &mut Vec<Token>) {
    tokens.clear();
    let lexicon = &*LEXICON;
    let (text, at) = (&text[..passage.span.end], passage.span.start);
    Tokenizer { lexicon, text, at, kind: passage.kind, quote_end: 0, tokens }.run();
    join_phrases(lexicon, tokens);
}

/// An opening quote is ignored if it is not closed within this many bytes.
const LONGEST_QUOTATION: usize = 400;

struct Tokenizer<'a> {
    lexicon: &'a Lexicon,
    text: &'a str,
    at: usize,
    kind: Kind,
    quote_end: usize,
    tokens: &'a mut Vec<Token>,
}

impl Tokenizer<'_> {
    fn run(mut self) {
        for lexer::Token { kind, span } in lexer::tokens(self.text, self.at..self.text.len()) {
            // Skip what was already consumed: the second half of `&&` or `$(`, or the `>` of a block quote.
            if span.start < self.at {
                continue;
            }
            self.at = span.start;
            match kind {
                lexer::Kind::Word(word) => self.push_word(&word, span.end),
                lexer::Kind::Han(c) => self.push_symbol(c, span.end, Chinese),
                lexer::Kind::Mark(c) => self.push_mark(c, span.end),
            }
        }
    }

    fn push_word(&mut self, word: &str, end: usize) {
        let mut key = Key::word(word);
        let mut entry = self.lexicon.get(key);
        if entry.classes == Classes::default() && !word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            (entry.classes, key) = shapes::classify(self.lexicon, word, self.text[..self.at].ends_with("]("));
        }
        let is_possessive = |spelling: &str| spelling.ends_with("'s") || spelling.ends_with("’s");
        if entry.classes == Classes::default() && is_possessive(&self.text[self.at..end]) {
            entry.classes = Owner.into();
        }
        self.push(end, entry.classes, key, entry.continues);
    }

    fn push_mark(&mut self, c: char, end: usize) {
        let in_code = self.kind == Kind::Code || self.at < self.quote_end;
        let before = self.text.as_bytes()[..self.at].last().map_or(' ', |&byte| char::from(byte));
        let (after, after_end) = lexer::char_at(self.text, end).unwrap_or((' ', end));
        let (classes, end) = match c {
            '\n' => return self.wrap_line(end),
            '"' | '`' | '\'' | '“' | '‘' | '「' | '『' => return self.open_quotation(c, end),
            '$' | '<' if after == '(' => (Substitution.into(), after_end),
            '&' | '|' if after == c => (And.into(), after_end),
            '|' if in_code || self.kind != Kind::Row => (Pipe.into(), end),
            '>' if in_code && before == ' ' => (Uses.into(), end),
            ';' if in_code => (And.into(), end),
            '.' if self.text[end..].starts_with(" <(") => (Shell.into(), end),
            '.' if before.is_ascii_whitespace() || before == '.' || self.last_is(Example) => return,
            '.' | '!' | '?' | ';' | '。' if self.at >= self.quote_end => (Stop.into(), end),
            ',' | '—' | '–' | '-' => (Comma.into(), end),
            ':' | '|' => (Colon.into(), end),
            '(' | '[' if before != ']' => (Bracket.into(), end),
            '>' | '】' | ']' if after != '(' => (Bracket.into(), end),
            _ if c.is_ascii() => return,
            _ if c.is_alphabetic() => (Classes::default(), end),
            _ => return self.push_symbol(c, end, Bracket),
        };
        self.push(end, classes, Key::ideograph(c), false);
    }

    /// Adds a Chinese character, or a symbol such as an emoji that acts as a separator.
    fn push_symbol(&mut self, c: char, end: usize, class: Class) {
        let key = Key::ideograph(c);
        let entry = self.lexicon.get(key);
        self.push(end, entry.classes | class, key, entry.continues);
    }

    /// Rules are often written one per line without a period, so a capital at the start of a line begins a sentence.
    fn wrap_line(&mut self, end: usize) {
        let next_line =
            self.text[end..].trim_start_matches(|c| matches!(c, ' ' | '\t') || c == '>' && self.kind != Kind::Code);
        let mut letters = next_line.trim_start_matches(['*', '_']).bytes();
        let capitalised = letters.next().is_some_and(|first| first.is_ascii_uppercase())
            && letters.next().is_some_and(|second| second.is_ascii_lowercase());
        let is_unfinished = self.last_is(Not | Filler | To | Source | Comma | Colon | And | Or | Example | Pipe);
        if capitalised && !is_unfinished && self.at >= self.quote_end {
            self.push(end, Stop.into(), Key::ideograph('\n'), false);
        }
        self.at = self.text.len() - next_line.len();
    }

    fn open_quotation(&mut self, opener: char, end: usize) {
        let follows_word = self.text[..self.at].ends_with(|c: char| c.is_ascii_alphanumeric());
        let is_opening = self.at >= self.quote_end && !follows_word;
        self.at = end;
        if !is_opening {
            return;
        }
        let closer = match opener {
            '“' => '”',
            '‘' => '’',
            '「' => '」',
            '『' => '』',
            same => same,
        };
        let nearby = &self.text[end..self.text.floor_char_boundary(end + LONGEST_QUOTATION)];
        let is_apostrophe = |at: usize| nearby[at + closer.len_utf8()..].starts_with(|c: char| c.is_ascii_alphabetic());
        let Some((length, _)) = nearby.match_indices(closer).find(|&(at, _)| !is_apostrophe(at)) else { return };
        let close = end + length + closer.len_utf8();
        // Quotes around a whole value, as in `description: "…"`, do not make it a quotation.
        let is_whole_value = opener != '`'
            && matches!(self.kind, Kind::Paragraph | Kind::Record)
            && (self.tokens.is_empty() || self.last_is(Colon))
            && self.text[close..]
                .trim_start_matches(|c| c == ',' && self.kind == Kind::Record)
                .chars()
                .next()
                .is_none_or(|c| matches!(c, '\r' | '\n'));
        if !is_whole_value {
            self.quote_end = close;
        }
    }

    fn last_is(&self, any: impl Into<Classes>) -> bool {
        self.tokens.last().is_some_and(|token| token.is(any))
    }

    #[inline]
    fn push(&mut self, end: usize, classes: Classes, key: Key, continues: bool) {
        let quote_end = (self.at < self.quote_end).then_some(self.quote_end);
        let span = std::mem::replace(&mut self.at, end)..end;
        self.tokens.push(Token { span, classes, key, continues, quote_end, mood: Mood::Asserted, imperative: false });
    }
}

/// Replaces each phrase of the vocabulary with one token, longest first.
fn join_phrases(lexicon: &Lexicon, tokens: &mut Vec<Token>) {
    let (mut read, mut written) = (0, 0);
    while let Some(first) = tokens.get(read) {
        if !first.continues && read == written {
            (read, written) = (read + 1, written + 1);
            continue;
        }
        let mut phrase = first.clone();
        let (mut key, mut continues) = (first.key, first.continues);
        let mut next = read + 1;
        read = next;
        while let Some(token) = tokens.get(next).filter(|_| continues) {
            key = key.then(token.key);
            let entry = lexicon.get(key);
            (next, continues) = (next + 1, entry.continues);
            if entry.classes != Classes::default() {
                phrase.classes =
                    if phrase.is(Chinese) || token.is(Chinese) { entry.classes | Chinese } else { entry.classes };
                (phrase.span.end, phrase.key, read) = (token.span.end, key, next);
            }
        }
        tokens[written] = phrase;
        written += 1;
    }
    tokens.truncate(written);
}
