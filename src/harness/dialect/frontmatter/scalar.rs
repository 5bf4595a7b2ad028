//! Unquoted, single-quoted and double-quoted text.

use std::borrow::Cow;
use std::str::Chars;

use super::cursor::{BLANKS, Cursor, leading_spaces, starts_with_marker};
use super::flow::Context;
use super::problem::{Parsed, Problem};

impl<'a> Cursor<'a> {
    /// Parses unquoted text, and leaves the cursor right after its last character.
    pub(super) fn plain_scalar(&mut self, context: Context) -> Cow<'a, str> {
        let rest = self.rest();
        let bytes = rest.as_bytes();
        let mut length = 0;
        for (at, byte) in bytes.iter().enumerate() {
            let next = bytes.get(at + 1);
            match byte {
                b' ' | b'\t' | b'\n' if next == Some(&b'#') => break,
                b'\n' if !continues(&rest[at + 1..], context.min_indent) => break,
                b' ' | b'\t' | b'\n' => {}
                b':' if context.ends_word(next) => break,
                _ if context.is_punctuation(Some(byte)) => break,
                _ => length = at + 1,
            }
        }
        self.at += length;
        fold(&rest[..length])
    }

    pub(super) fn quoted_scalar(&mut self, min_indent: usize) -> Parsed<Cow<'a, str>> {
        let rest = self.rest();
        let Some((inside, length)) = delimit(rest, min_indent) else { return self.fail(Problem::UnclosedQuote) };
        let text = match rest.starts_with('"') {
            true if inside.contains('\\') => {
                unescape(inside).map_err(|at| Problem::UnknownEscape.at(self.at + at))?.into()
            }
            false if inside.contains('\'') => fold(inside).replace("''", "'").into(),
            _ => fold(inside),
        };
        self.at += length;
        Ok(text)
    }
}

/// Returns the content of the quoted scalar at the start of `rest`, and its length including the quotes.
fn delimit(rest: &str, min_indent: usize) -> Option<(&str, usize)> {
    let quote = *rest.as_bytes().first()?;
    let mut at = 1;
    let close = loop {
        at += match (&rest.as_bytes()[at..], quote) {
            ([b'\\', _, ..], b'"') | ([b'\'', b'\'', ..], b'\'') => 2,
            ([byte, ..], _) if *byte == quote => break Some(at),
            ([], _) => break None,
            _ => 1,
        };
    };
    let cut = match close {
        None => rest.len(),
        Some(close) => {
            let mut line_ends = rest[..close].match_indices('\n').map(|(at, _)| at);
            let Some(cut) = line_ends.find(|at| !continues(&rest[at + 1..], min_indent)) else {
                return Some((&rest[1..close], close + 1));
            };
            cut
        }
    };
    // npm's `yaml` accepts an unclosed scalar if its last character is an escaped quote.
    let inside = &rest[1..cut];
    (inside.as_bytes().last() == Some(&quote)).then_some((inside, cut))
}

/// Whether the line at the start of `rest` can be part of a scalar from an earlier line.
pub(super) fn continues(rest: &str, min_indent: usize) -> bool {
    let indent = leading_spaces(rest);
    (indent >= min_indent || rest[indent..].starts_with('\n')) && !starts_with_marker(rest, "...")
}

/// Joins lines with a space, or with one line break per empty line between them. Spaces around a break are removed.
fn fold(text: &str) -> Cow<'_, str> {
    if !text.contains('\n') {
        return Cow::Borrowed(text);
    }
    let mut folded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((line, below)) = rest.split_once('\n') {
        folded.push_str(line.trim_end_matches(BLANKS));
        rest = below.trim_start_matches([' ', '\t', '\n']);
        match below[..below.len() - rest.len()].matches('\n').count() {
            0 => folded.push(' '),
            empty_lines => folded.extend(std::iter::repeat_n('\n', empty_lines)),
        }
    }
    Cow::Owned(folded + rest)
}

/// Decodes escapes via UTF-16, since two `\u` escapes can form one character. `Err` is the offset after a bad `\`.
fn unescape(text: &str) -> Result<String, usize> {
    let mut units = Vec::with_capacity(text.len());
    let mut rest = text;
    while let Some((literal, escape)) = rest.split_once('\\') {
        units.extend(fold(literal).encode_utf16());
        if let Some(next_line) = escape.strip_prefix('\n') {
            rest = next_line.trim_start_matches(BLANKS);
            continue;
        }
        let mut chars = escape.chars();
        let offset = text.len() - escape.len();
        let code = escaped_code(&mut chars).ok_or(offset)?;
        match u16::try_from(code) {
            Ok(unit) => units.push(unit),
            Err(_) => units.extend_from_slice(char::from_u32(code).ok_or(offset)?.encode_utf16(&mut [0; 2])),
        }
        rest = chars.as_str();
    }
    units.extend(fold(rest).encode_utf16());
    Ok(String::from_utf16_lossy(&units))
}

fn escaped_code(chars: &mut Chars) -> Option<u32> {
    let letter = chars.next()?;
    let mut hexadecimal = |digits| (0..digits).try_fold(0, |code, _| Some(code * 16 + chars.next()?.to_digit(16)?));
    Some(match letter {
        ' ' | '\t' | '"' | '/' | '\\' => letter.into(),
        '0' => 0x00,
        'a' => 0x07,
        'b' => 0x08,
        't' => 0x09,
        'n' => 0x0a,
        'v' => 0x0b,
        'f' => 0x0c,
        'r' => 0x0d,
        'e' => 0x1b,
        'N' => 0x85,
        '_' => 0xa0,
        'L' => 0x2028,
        'P' => 0x2029,
        'x' => hexadecimal(2)?,
        'u' => hexadecimal(4)?,
        'U' => hexadecimal(8)?,
        _ => return None,
    })
}
