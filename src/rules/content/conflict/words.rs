//! Converts the lexer's tokens to the symbols that phrases match: word stems, numbers and clause breaks.

use std::ops::Range;

use crate::text::lexer::{self, Kind};

/// A character, the hash of a word stem, or one of the constants below, which are above the Unicode range.
pub type Symbol = u64;

pub const BREAK: Symbol = 0x11_0000;
pub const STOP: Symbol = BREAK + 1;
pub const NUMBER: Symbol = BREAK + 2;
pub const PATH: Symbol = BREAK + 3;
/// A word that no phrase matches.
pub const BLANK: Symbol = BREAK + 4;
/// The symbol of the first cue. The others follow it.
pub const CUES: Symbol = BREAK + 5;

#[derive(Clone, Default)]
pub struct Word {
    pub symbol: Symbol,
    pub span: Range<usize>,
    pub number: Option<Number>,
    pub is_code: bool,
    /// The cues of the `cues.txt` phrase that starts at this word, and its length in words.
    pub cues: u64,
    pub length: usize,
    /// The cues of the phrase that contains this word.
    pub cover: u64,
    /// The languages and the parts of a project that are named here.
    pub scope: u64,
}

/// An inclusive range of numbers, multiplied by 1000: version `3.12` is 3012, and `3` is 3000 to 3999.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    pub least: u32,
    pub most: u32,
}

impl Number {
    pub fn parse(word: &str) -> Option<Self> {
        let digits = match word {
            "two" | "两" | "二" => "2",
            "four" | "四" => "4",
            "eight" | "八" => "8",
            "fifty" => "50",
            "eighty" => "80",
            _ => word.strip_prefix('v').unwrap_or(word),
        };
        if !digits.starts_with(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let mut parts = digits.split('.');
        let whole = u32::from(parts.next()?.parse::<u16>().ok()?) * 1000;
        Some(match parts.next().and_then(|part| part.parse::<u8>().ok()) {
            Some(minor) => Self { least: whole + u32::from(minor), most: whole + u32::from(minor) },
            None => Self { least: whole, most: whole + 999 },
        })
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.least <= other.most && other.least <= self.most
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (number, bound) = match (self.least, self.most) {
            (0, most) => (most, "at most "),
            (least, u32::MAX) => (least, "at least "),
            (least, _) => (least, ""),
        };
        match number % 1000 {
            0 | 999 => write!(out, "{bound}{}", number / 1000),
            minor => write!(out, "{bound}{}.{minor}", number / 1000),
        }
    }
}

/// Whether a phrase starts and ends at word boundaries. "vite" in `vite.config.ts` does not.
pub fn is_whole(words: &[Word], phrase: Range<usize>) -> bool {
    let is_glued = |at: usize| at > 0 && words.get(at).is_some_and(|word| word.span == words[at - 1].span);
    !is_glued(phrase.start) && !is_glued(phrase.end)
}

/// Appends the words of `text[range]`. In code, punctuation is a word like any other.
pub fn push_words(words: &mut Vec<Word>, text: &str, range: Range<usize>, is_code: bool) {
    for token in lexer::tokens(text, range) {
        let span = token.span;
        let word = |symbol, number| Word { symbol, span: span.clone(), number, is_code, ..Word::default() };
        match token.kind {
            Kind::Han(c) => words.push(word(c.into(), Number::parse(c.encode_utf8(&mut [0; 4])))),
            Kind::Mark(c) if is_code => words.push(word(c.into(), None)),
            Kind::Mark(c) => words.extend(punctuation(c, &text[..span.start]).map(|symbol| word(symbol, None))),
            // "Go" with a capital in the middle of a sentence is the language, not the verb.
            Kind::Word(_)
                if &text.as_bytes()[span.clone()] == b"Go"
                    && text[..span.start].trim_end_matches(' ').ends_with(char::is_alphabetic) =>
            {
                words.push(word(hash("golang"), None));
            }
            // Fast path: most words need no splitting.
            Kind::Word(plain)
                if text.as_bytes().get(span.end) != Some(&b'/')
                    && plain.bytes().all(|byte| byte.is_ascii_lowercase()) =>
            {
                let number = Number::parse(&plain);
                words.push(word(hash(if number.is_some() { &plain } else { stem(&plain) }), number));
            }
            Kind::Word(path) if is_path(&path, &text[span.end..], is_code) => words.push(word(PATH, None)),
            Kind::Word(list) => {
                for (index, compound) in list.split(['/']).enumerate() {
                    if index > 0 {
                        words.push(Word { span: span.start..span.start, ..word('/'.into(), None) });
                    }
                    for part in compound.split(['-', '_', '@', ':']) {
                        split_at_dots(part, &mut |symbol, number| words.push(word(symbol, number)));
                    }
                }
            }
        }
    }
}

fn punctuation(mark: char, before: &str) -> Option<Symbol> {
    match mark {
        '.' if ["e.g", "i.e", " vs", "etc"].iter().any(|short| before.ends_with(short)) => None,
        '.' | '!' | '。' | ';' => Some(STOP),
        ',' | ':' | '(' | ')' | '—' | '–' | '|' | '→' => Some(BREAK),
        '+' if before.ends_with(|c: char| c.is_ascii_digit() || c == '%') => Some('≥'.into()),
        '-' | '+' | '·' if before.ends_with(' ') => Some(BREAK),
        '"' | '\'' | '“' | '”' | '‘' | '’' | '「' | '」' | '*' | '-' | '\n' => None,
        _ => Some(Symbol::from(mark)),
    }
}

/// Whether a word is a path. `src/app.ts` and `web/` are paths, but "npm/yarn" is two words.
fn is_path(word: &str, after: &str, is_code: bool) -> bool {
    let ends_in_slash = after.strip_prefix('/').is_some_and(|rest| rest.starts_with(['`', ' ', '*']));
    ends_in_slash || word.contains('/') && (is_code || word.contains('.'))
}

/// Splits off a file extension, which shows the language, or a version as in `python3.12`.
fn split_at_dots(mut word: &str, push: &mut impl FnMut(Symbol, Option<Number>)) {
    while !word.is_empty() {
        if let Some(number) = Number::parse(word) {
            return push(hash(word), Some(number));
        }
        let dot = word.bytes().skip(1).position(|byte| byte == b'.').map(|at| at + 1);
        let name = dot.map_or(word, |dot| word[..dot].trim_end_matches(|c: char| c.is_ascii_digit()));
        let name = if name.is_empty() { word } else { name };
        push(hash(stem(name)), None);
        word = &word[name.len()..];
    }
}

/// FNV-1a. The machine that builds the automaton must get the same hash as the one that runs it.
fn hash(word: &str) -> Symbol {
    word.bytes().fold(0xCBF2_9CE4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3))
}

/// Simple stemming, so "commit", "commits" and "committing" match. Short words keep their "e": "note" is not "not".
fn stem(word: &str) -> &str {
    let has_ending = matches!(word.as_bytes(), [_, _, _, .., b's' | b'g' | b'd' | b'e' | b'i' | b'y']);
    if !has_ending || !word.is_ascii() {
        return word;
    }
    let mut stem = if word.ends_with("ss") { word } else { word.strip_suffix('s').unwrap_or(word) };
    if let Some(root) = stem.strip_suffix("ing").or(stem.strip_suffix("ed"))
        && root.len() >= 3
        && root != "not"
    {
        let is_doubled = root.len() > 3 && matches!(root.as_bytes(), [.., a, b] if a == b && !b"lsf".contains(b));
        stem = &root[..root.len() - usize::from(is_doubled)];
    }
    if stem.len() > 4 { stem.trim_end_matches(['e', 'i', 'y']) } else { stem }
}
