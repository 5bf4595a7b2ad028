//! Parses scalars: plain, quoted, and blocks that start with `|` or `>`.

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

/// What happens to the line breaks after the text (YAML's chomping indicator).
#[derive(Clone, Copy, PartialEq)]
enum Ending {
    Strip,
    One,
    Keep,
}

struct Header {
    folds: bool,
    ending: Ending,
    /// The indentation relative to the key or dash. If `None`, the first line of text sets it.
    indent: Option<usize>,
}

impl Header {
    fn parse(text: &str) -> Option<Self> {
        let mut header = Self { folds: text.starts_with('>'), ending: Ending::One, indent: None };
        for byte in text.bytes().skip(1) {
            match byte {
                b'-' if header.ending == Ending::One => header.ending = Ending::Strip,
                b'+' if header.ending == Ending::One => header.ending = Ending::Keep,
                b'1'..=b'9' if header.indent.is_none() => header.indent = Some(usize::from(byte - b'0')),
                _ => return None,
            }
        }
        Some(header)
    }
}

impl<'a> Cursor<'a> {
    /// Parses a block scalar, and leaves the cursor at the end of its last line.
    pub(super) fn block_scalar(&mut self, min_indent: usize) -> Parsed<String> {
        let header = Header::parse(self.take_until(|c| c == '\n' || BLANKS.contains(&c)));
        self.skip_blanks();
        let Some(header) = header.filter(|_| self.at_line_end()) else { return self.fail(Problem::BlockHeader) };
        self.take_until(|c| c == '\n');

        let first_text = self.rest().split('\n').find(|line| !is_empty(line));
        let first_indent = first_text.map(leading_spaces).filter(|&indent| indent >= min_indent);
        let stated_indent = header.indent.map(|indent| min_indent.saturating_sub(1) + indent);
        let indent = stated_indent.or(first_indent).unwrap_or(min_indent);
        let lines = self.block_lines(indent)?;
        // Count line breaks instead of lines, because the last line of the frontmatter has no line break.
        let line_ends_from = |line: usize| (lines.len() - line + usize::from(self.peek().is_some())).saturating_sub(1);

        let Some(first) = lines.iter().position(|line| !is_empty(line)) else {
            let is_kept =
                header.ending == Ending::Keep && (line_ends_from(0) > 0 || lines.iter().any(|line| !line.is_empty()));
            return Ok("\n".repeat(if is_kept { line_ends_from(0).max(1) } else { 0 }));
        };
        if stated_indent.is_none() && lines[..first].iter().any(|line| line.len() > indent) {
            return self.fail(Problem::BlockIndent);
        }
        // A final line of only spaces counts as text if it is longer than the indentation.
        let margin = if header.ending == Ending::Keep { indent } else { first_indent.unwrap_or(indent) };
        let last = lines.iter().rposition(|line| !is_empty(line) || line.len() > margin).unwrap_or(first);
        let unindented: Vec<_> = lines[..=last].iter().map(|line| line.get(indent..).unwrap_or_default()).collect();
        let text = if header.folds { fold_lines(&unindented) } else { unindented.join("\n") };
        let line_ends = match header.ending {
            Ending::Strip => 0,
            Ending::One => 1,
            Ending::Keep => line_ends_from(last).max(1),
        };
        Ok(text + &"\n".repeat(line_ends))
    }

    fn block_lines(&mut self, indent: usize) -> Parsed<Vec<&'a str>> {
        let mut lines = Vec::new();
        while let Some(below) = self.rest().strip_prefix('\n') {
            if !continues(below, indent) && !is_empty(below) {
                if below[leading_spaces(below)..].starts_with('\t') {
                    return Err(Problem::TabIndent.at(self.at + 1));
                }
                break;
            }
            self.at += 1;
            lines.push(self.take_until(|c| c == '\n'));
        }
        Ok(lines)
    }
}

fn is_empty(line: &str) -> bool {
    leading_spaces(line) == line.len()
}

/// Joins unindented lines of a `>` block: a single line break becomes a space, and a run of them loses one.
fn fold_lines(lines: &[&str]) -> String {
    let mut text = String::new();
    let (mut previous, mut previous_is_prose) = (0, false);
    for (number, line) in lines.iter().enumerate().filter(|(_, line)| !line.is_empty()) {
        let is_prose = !line.starts_with(BLANKS);
        match (number - previous, previous_is_prose && is_prose) {
            (1, true) => text.push(' '),
            (line_ends, folds) => text.extend(std::iter::repeat_n('\n', line_ends - usize::from(folds))),
        }
        text.push_str(line);
        (previous, previous_is_prose) = (number, is_prose);
    }
    text
}
