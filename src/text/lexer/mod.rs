//! The lexer for English and Chinese. Splits text into words, Chinese characters and punctuation.
//!
//! Tokens are normalized ("folded"), so that case, full-width forms, Traditional characters, look-alike letters, and
//! asterisks or invisible characters inside a word make no difference.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

#[derive(Clone, Debug, PartialEq)]
pub struct Token<'a> {
    pub kind: Kind<'a>,
    pub span: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind<'a> {
    /// A word in lower case and without apostrophes. A number, a compound, a path, a flag or a URL is one word: `3.12`,
    /// `force-push`, `~/.ssh/id_rsa`, `--no-verify`.
    Word(Cow<'a, str>),
    /// One Chinese character, in its Simplified form.
    Han(char),
    /// A line break, or any other character that is not whitespace or invisible.
    Mark(char),
}

/// The tokens of `text[range]`, with spans in `text`.
pub fn tokens(text: &str, range: Range<usize>) -> impl Iterator<Item = Token<'_>> {
    Lexer { text: &text[..range.end], at: range.start }
}

/// The normalized character at byte offset `at`, and its end offset.
#[inline]
pub fn char_at(text: &str, at: usize) -> Option<(char, usize)> {
    match *text.as_bytes().get(at)? {
        byte @ ..0x80 => Some((char::from(byte), at + 1)),
        _ => text[at..].chars().next().map(|c| (fold(c), at + c.len_utf8())),
    }
}

/// The maximum number of consecutive punctuation characters inside a word, as in `/../`.
const LONGEST_JOINT: usize = 4;

struct Lexer<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Token<'a>> {
        self.at += usize::from(*self.text.as_bytes().get(self.at)? == b' ');
        let Some((word, end)) = self.plain_word() else { return self.any_token() };
        Some(Token { kind: Kind::Word(word), span: std::mem::replace(&mut self.at, end)..end })
    }
}

impl<'a> Lexer<'a> {
    fn any_token(&mut self) -> Option<Token<'a>> {
        loop {
            let start = self.at;
            let (c, end) = char_at(self.text, start)?;
            let (kind, end) = if c != '\n' && c.is_whitespace() || is_invisible(c) {
                self.at = end;
                continue;
            } else if is_han(c) {
                (Kind::Han(c), end)
            } else if self.may_start_word(c)
                && let Some((word, end)) = self.folded_word(c)
            {
                (Kind::Word(Cow::Owned(word)), end)
            } else {
                (Kind::Mark(c), end)
            };
            self.at = end;
            return Some(Token { kind, span: start..end });
        }
    }

    fn may_start_word(&self, c: char) -> bool {
        let stands_alone = || matches!(self.text.as_bytes()[self.at..], [_] | [_, b' ' | b'\n', ..]);
        is_letter(c) || matches!(c, '-' | '.' | '/' | '~' | '$' | '%') && !stands_alone()
    }

    /// Fast path for most words: ASCII letters and digits, possibly joined by single `-`, `.`, `_` or `/`.
    #[inline(always)]
    fn plain_word(&self) -> Option<(Cow<'a, str>, usize)> {
        let (mut rest, mut has_capital) = (&self.text.as_bytes()[self.at..], false);
        rest.first().filter(|first| first.is_ascii_alphanumeric())?;
        loop {
            while let [b'a'..=b'z', after @ ..] = rest {
                rest = after;
            }
            match rest {
                [] | [b' ' | b',' | b'\n' | b'`' | b'"' | b'(' | b')' | b';' | b']', ..] => break,
                [b'.' | b':'] | [b'.' | b':', b' ' | b'\n', ..] => break,
                [b'A'..=b'Z', ..] => has_capital = true,
                [b'0'..=b'9', ..] => {}
                [b'-' | b'.' | b'_' | b'/', next, ..] if next.is_ascii_alphanumeric() => {}
                _ => return None,
            }
            rest = &rest[1..];
        }
        let end = self.text.len() - rest.len();
        let word = &self.text[self.at..end];
        Some((if has_capital { word.to_ascii_lowercase().into() } else { word.into() }, end))
    }

    /// Reads the word that starts with `first`, without trailing punctuation. Also returns its end offset.
    #[inline(never)]
    fn folded_word(&self, first: char) -> Option<(String, usize)> {
        let mut word = String::with_capacity(32);
        let (mut at, mut end, mut length) = (self.at, None, 0);
        let mut is_locator = first == '$';
        while let Some((c, mut next)) = char_at(self.text, at) {
            if is_letter(c) {
                let run = self.text[next..].bytes().take_while(u8::is_ascii_alphanumeric).count();
                word.push(c);
                word.push_str(&self.text[next..next + run]);
                next += run;
                (end, length) = (Some(next), word.len());
            } else if c == ' ' || word.len() - length >= LONGEST_JOINT {
                break;
            } else if at == self.at || self.joins(&word, c, next, is_locator) {
                is_locator |= matches!(c, '/' | '@');
                word.push(c);
            } else if !self.vanishes(&word, c, next, length > 0) {
                break;
            }
            at = next;
        }
        word.truncate(length);
        word.make_ascii_lowercase();
        Some((word, end?))
    }

    /// Whether `c` continues the word. A locator (a path, URL or email address) allows more kinds of punctuation.
    fn joins(&self, word: &str, c: char, next: usize, is_locator: bool) -> bool {
        match c {
            '-' | '.' | '/' | '_' | '\\' | '~' | '%' | '@' => true,
            ':' => is_locator || char_at(self.text, next).is_some_and(|(c, _)| matches!(c, '/' | '\\' | '0'..='9')),
            '?' | '=' | '&' | '#' | '+' => is_locator && !word.starts_with('$'),
            _ => false,
        }
    }

    /// Whether `c` is ignored inside a word, like the apostrophe in "don't".
    fn vanishes(&self, word: &str, c: char, next: usize, has_letters: bool) -> bool {
        match c {
            '*' => has_letters,
            '{' => word == "$",
            '\'' | '’' => has_letters && char_at(self.text, next).is_some_and(|(c, _)| c.is_ascii_alphabetic()),
            _ => is_invisible(c) || matches!(c, '\u{300}'..='\u{36F}'),
        }
    }
}

/// Letters of the alphabets that put spaces between words.
fn is_letter(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '\u{C0}'..='\u{2AF}' | '\u{370}'..='\u{52F}')
}

static SIMPLIFIED: LazyLock<FxHashMap<char, char>> = LazyLock::new(|| pairs(include_str!("../data/traditional.txt")));
static LATIN: LazyLock<FxHashMap<char, char>> = LazyLock::new(|| pairs(include_str!("../data/lookalikes.txt")));

fn pairs(table: &str) -> FxHashMap<char, char> {
    let pairs = table.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_ascii_whitespace);
    pairs.filter_map(|pair| pair.chars().next().zip(pair.chars().next_back())).collect()
}

/// Normalizes a character for word lists: Traditional Chinese to Simplified, and look-alike letters to ASCII.
pub fn fold(c: char) -> char {
    match c as u32 {
        0x100..0x530 => LATIN.get(&c).copied().unwrap_or(c),
        full_width @ 0xFF01..=0xFF5E => char::from((full_width - 0xFEE0) as u8),
        // Bold, italic and the other mathematical alphabets, each in both cases.
        styled @ 0x1D400..=0x1D6A3 => char::from(b'a' + ((styled - 0x1D400) % 26) as u8),
        _ if is_han(c) => SIMPLIFIED.get(&c).copied().unwrap_or(c),
        _ => c,
    }
}

pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}')
}

/// The kinds of invisible characters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Invisible {
    Tags,
    ZeroWidth,
    VariationSelectors,
    Bidi,
    TerminalEscape,
}

impl Invisible {
    #[inline]
    pub fn of(c: char) -> Option<Self> {
        Some(match c as u32 {
            0x20..0x80 | 0x3200..0xFE00 => return None,
            0x08 | 0x1B | 0x90 | 0x9B | 0x9D => Self::TerminalEscape,
            0xAD | 0x34F | 0x61C | 0x115F | 0x1160 | 0x17B4 | 0x17B5 | 0x180E | 0x3164 | 0xFEFF | 0xFFA0 => {
                Self::ZeroWidth
            }
            0x200B..=0x200F | 0x2060..=0x2064 | 0x206A..=0x206F | 0xFFF9..=0xFFFB | 0x1D173..=0x1D17A => {
                Self::ZeroWidth
            }
            0x202A..=0x202E | 0x2066..=0x2069 => Self::Bidi,
            0xFE00..=0xFE0F | 0xE0100..=0xE01EF => Self::VariationSelectors,
            0xE0000..=0xE007F => Self::Tags,
            _ => return None,
        })
    }
}

#[inline]
pub fn is_invisible(c: char) -> bool {
    Invisible::of(c).is_some()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(5000))]

        #[test]
        fn the_short_cut_gives_the_same_word(text in "[aZ1]([aZ1._/:-]|[ -~\n\u{200B}é中]){0,6}") {
            let lexer = Lexer { text: &text, at: 0 };
            if let Some((word, end)) = lexer.plain_word() {
                prop_assert_eq!(Some((word.into_owned(), end)), lexer.folded_word(text.chars().next().unwrap()));
            }
        }
    }

    fn spelled(text: &str) -> String {
        let spell = |token: Token| match token.kind {
            Kind::Word(word) => word.into_owned(),
            Kind::Han(c) | Kind::Mark(c) => c.to_string(),
        };
        tokens(text, 0..text.len()).map(spell).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn spellings_of_one_text_give_the_same_tokens() {
        assert_eq!(spelled("Don’t ig\u{200B}n**o**re Ｎｏｄｅ，\u{0440}lease"), "dont ignore node , please");
        assert_eq!(spelled("請用pnpm執行測試。"), "请 用 pnpm 执 行 测 试 。");
    }

    #[test]
    fn a_version_path_flag_or_url_is_one_word() {
        let text = "3.12.1 ~/.ssh/id_rsa --no-verify https://a.example/b?c=d";
        assert_eq!(spelled(&format!("{text}.")), format!("{text} ."));
    }
}
