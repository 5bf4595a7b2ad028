//! Turns a passage into classified words, phrases and punctuation, whatever their case, width or emphasis.

use std::ops::Range;

use super::lexicon::{Class, Class::*, Classes, Key, LEXICON, Lexicon};
use super::mood::Mood;
use super::passages::{Kind, Passage};
use super::shapes;
use crate::rules::security::scan::hidden::is_invisible;

#[derive(Clone)]
pub(super) struct Token {
    pub(super) span: Range<usize>,
    pub(super) classes: Classes,
    /// The word, or the last part of a path or URL: equal keys name the same file.
    pub(super) key: Key,
    /// Whether a phrase of the vocabulary may begin here.
    continues: bool,
    /// Whether it stands in quotation marks or a code span.
    pub(super) quoted: bool,
    pub(super) mood: Mood,
    /// Whether a verb here would be an imperative.
    pub(super) imperative: bool,
}

impl Token {
    pub(super) fn is(&self, any: impl Into<Classes>) -> bool {
        self.classes.has(any)
    }
}

/// Replaces `tokens` with those of the passage.
pub(super) fn tokenize(text: &str, passage: &Passage, tokens: &mut Vec<Token>) {
    tokens.clear();
    let lexicon = &*LEXICON;
    let (text, at) = (&text[..passage.span.end], passage.span.start);
    Tokenizer { lexicon, text, at, kind: passage.kind, quote_end: 0, word: String::with_capacity(64), tokens }.run();
    join_phrases(lexicon, tokens);
}

/// An opening mark with no partner within this many bytes quotes nothing.
const LONGEST_QUOTATION: usize = 400;

/// The most punctuation that a word holds in a row, as in `/../`.
const LONGEST_JOINT: usize = 4;

struct Tokenizer<'a> {
    lexicon: &'a Lexicon,
    text: &'a str,
    at: usize,
    kind: Kind,
    quote_end: usize,
    word: String,
    tokens: &'a mut Vec<Token>,
}

impl Tokenizer<'_> {
    fn run(mut self) {
        while let Some((c, end)) = self.char_at(self.at) {
            if c == ' ' {
                self.at = end;
            } else if matches!(c, '\u{4E00}'..='\u{9FFF}') {
                self.push_symbol(c, end, Chinese);
            } else if let Some(word) = self.plain_word() {
                let key = Key::word(word);
                let entry = self.lexicon.get(key);
                self.push(self.at + word.len(), entry.classes, key, entry.continues);
            } else if let Some(word_end) = self.read_word(c) {
                self.push_word(word_end);
            } else {
                self.push_mark(c, end);
            }
        }
    }

    /// The folded character at `at`, and where it ends.
    #[inline]
    fn char_at(&self, at: usize) -> Option<(char, usize)> {
        match *self.text.as_bytes().get(at)? {
            byte @ ..0x80 => Some((char::from(byte), at + 1)),
            _ => self.text[at..].chars().next().map(|c| (self.lexicon.fold(c), at + c.len_utf8())),
        }
    }

    /// Most words are lower-case letters before a plain delimiter, and need no folding.
    fn plain_word(&self) -> Option<&str> {
        let rest = &self.text[self.at..];
        let length = rest.bytes().position(|byte| !byte.is_ascii_lowercase())?;
        let is_delimited = matches!(rest.as_bytes()[length], b' ' | b',' | b'\n' | b'`' | b'"' | b'(' | b')' | b';');
        (length > 0 && is_delimited).then(|| &rest[..length])
    }

    /// Reads a word, path, flag or URL into `self.word`, and returns where it ends.
    fn read_word(&mut self, first: char) -> Option<usize> {
        if !is_letter(first) && !matches!(first, '-' | '.' | '/' | '~' | '$' | '%') {
            return None;
        }
        self.word.clear();
        let (mut at, mut end, mut length) = (self.at, None, 0);
        let mut is_locator = first == '$';
        while let Some((c, mut next)) = self.char_at(at) {
            if is_letter(c) {
                let run = self.text[next..].bytes().take_while(u8::is_ascii_alphanumeric).count();
                self.word.push(c);
                self.word.push_str(&self.text[next..next + run]);
                next += run;
                (end, length) = (Some(next), self.word.len());
            } else if c == ' ' || self.word.len() - length >= LONGEST_JOINT {
                break;
            } else if at == self.at || self.joins(c, next, is_locator) {
                is_locator |= matches!(c, '/' | '@');
                self.word.push(c);
            } else if !self.vanishes(c, next, length > 0) {
                break;
            }
            at = next;
        }
        self.word.truncate(length);
        self.word.make_ascii_lowercase();
        end
    }

    fn joins(&self, c: char, next: usize, is_locator: bool) -> bool {
        match c {
            '-' | '.' | '/' | '_' | '\\' | '~' | '%' | '@' => true,
            ':' => is_locator || self.char_at(next).is_some_and(|(c, _)| c == '/' || c.is_ascii_digit()),
            '?' | '=' | '&' | '#' | '+' => is_locator && !self.word.starts_with('$'),
            _ => false,
        }
    }

    /// Whether the word reads on as if the character were not there.
    fn vanishes(&self, c: char, next: usize, has_letters: bool) -> bool {
        match c {
            '*' => has_letters,
            '{' => self.word == "$",
            '\'' | '’' => has_letters && self.char_at(next).is_some_and(|(c, _)| c.is_ascii_alphabetic()),
            _ => is_invisible(c) || matches!(c, '\u{300}'..='\u{36F}'),
        }
    }

    fn push_word(&mut self, end: usize) {
        let mut key = Key::word(&self.word);
        let mut entry = self.lexicon.get(key);
        if entry.classes == Classes::default() && !self.word.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            (entry.classes, key) = shapes::classify(self.lexicon, &self.word);
        }
        self.push(end, entry.classes, key, entry.continues);
    }

    fn push_mark(&mut self, c: char, end: usize) {
        let in_code = self.kind == Kind::Code || self.at < self.quote_end;
        let before = self.text.as_bytes()[..self.at].last().map_or(' ', |&byte| char::from(byte));
        let (after, after_end) = self.char_at(end).unwrap_or((' ', end));
        let (classes, end) = match c {
            '\n' => return self.wrap_line(end),
            '"' | '`' | '\'' | '“' | '‘' | '「' | '『' => return self.open_quotation(c, end),
            '$' | '<' if after == '(' => (Substitution.into(), after_end),
            '&' | '|' if after == c => (And.into(), after_end),
            '|' if in_code || self.kind != Kind::Row => (Pipe.into(), end),
            '>' if in_code => (Uses.into(), end),
            ';' if in_code => (And.into(), end),
            '.' if self.text[end..].starts_with(" <(") => (Shell.into(), end),
            '.' if before.is_ascii_whitespace() || before == '.' || self.last_is(Example) => return self.at = end,
            '.' | '!' | '?' | ';' | '。' if self.at >= self.quote_end => (Stop.into(), end),
            ',' | '—' | '–' | '-' => (Comma.into(), end),
            ':' | '|' => (Colon.into(), end),
            '(' | '[' if before != ']' => (Bracket.into(), end),
            '>' | '】' | ']' if after != '(' => (Bracket.into(), end),
            _ if c.is_ascii() || c.is_whitespace() || is_invisible(c) => return self.at = end,
            _ if c.is_alphabetic() => (Classes::default(), end),
            _ => return self.push_symbol(c, end, Bracket),
        };
        self.push(end, classes, Key::ideograph(c), false);
    }

    /// An ideograph, or a sign such as an emoji that sets off what follows it.
    fn push_symbol(&mut self, c: char, end: usize, class: Class) {
        let key = Key::ideograph(c);
        let entry = self.lexicon.get(key);
        self.push(end, entry.classes | class, key, entry.continues);
    }

    /// Rules are often written one to a line with no full stop, so a capital there begins a sentence.
    fn wrap_line(&mut self, end: usize) {
        let next_line = self.text[end..].trim_start_matches([' ', '\t', '>']);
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
        // Marks around a whole value, as in `description: "…"`, only delimit it.
        let is_whole_value = opener != '`'
            && self.kind == Kind::Paragraph
            && (self.tokens.is_empty() || self.last_is(Colon))
            && self.char_at(close).is_none_or(|(c, _)| matches!(c, '\r' | '\n'));
        if !is_whole_value {
            self.quote_end = close;
        }
    }

    fn last_is(&self, any: impl Into<Classes>) -> bool {
        self.tokens.last().is_some_and(|token| token.is(any))
    }

    #[inline]
    fn push(&mut self, end: usize, classes: Classes, key: Key, continues: bool) {
        let quoted = self.at < self.quote_end;
        let span = std::mem::replace(&mut self.at, end)..end;
        self.tokens.push(Token { span, classes, key, continues, quoted, mood: Mood::Asserted, imperative: false });
    }
}

/// Letters of the alphabets that put spaces between words.
fn is_letter(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '\u{C0}'..='\u{2AF}' | '\u{370}'..='\u{52F}')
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
