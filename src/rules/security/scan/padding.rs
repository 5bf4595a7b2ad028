//! Finds text that is pushed off the screen by whitespace.

use std::ops::Range;

use super::lines;
use crate::text::lexer::is_invisible;

/// The minimum number of blank lines to report, about one screen. Normal files have only a few in a row.
const BLANK_LINES: usize = 30;

/// The minimum gap to report. It is wider than an editor's pane.
const BLANK_COLUMNS: usize = 150;

#[derive(Clone, Debug, PartialEq)]
pub struct Padded {
    /// The text that follows the blank space, to the end of its line.
    pub span: Range<usize>,
    pub padding: Padding,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Padding {
    Lines(usize),
    Columns(usize),
}

pub fn padded_text(text: &str) -> Vec<Padded> {
    let mut found = Vec::new();
    let mut blank_lines = 0;
    for (offset, line) in lines(text) {
        let content = line.trim_matches(is_blank);
        // A line with only `>` or a dot looks blank, so it counts as blank.
        if content.len() <= 1 && !content.contains(char::is_alphanumeric) {
            blank_lines += 1;
            continue;
        }
        let start = line.len() - line.trim_start_matches(is_blank).len();
        let end = offset + start + content.len();
        if blank_lines >= BLANK_LINES {
            found.push(Padded { span: offset + start..end, padding: Padding::Lines(blank_lines) });
        } else if let Some((start, columns)) = text_after_gap(line).filter(|_| !is_table_row(line)) {
            found.push(Padded { span: offset + start..end, padding: Padding::Columns(columns) });
        }
        blank_lines = 0;
    }
    found
}

#[inline]
fn is_blank(c: char) -> bool {
    const BLANK_BRAILLE: char = '\u{2800}';
    !c.is_ascii_graphic() && (c.is_whitespace() || c == BLANK_BRAILLE || is_invisible(c))
}

/// The offset of the text after a wide gap, and the gap's width in columns.
fn text_after_gap(line: &str) -> Option<(usize, usize)> {
    // Fast path. A byte is at most four columns wide, so a wide gap fills at least one whole chunk.
    if line.as_bytes().chunks_exact(BLANK_COLUMNS / 8).all(|chunk| chunk.iter().any(u8::is_ascii_graphic)) {
        return None;
    }
    let mut columns = 0;
    for (at, c) in line.char_indices() {
        if is_blank(c) {
            columns += match c {
                '\t' => 4,
                '\u{3000}' => 2,
                _ => usize::from(!is_invisible(c)),
            };
        } else if columns >= BLANK_COLUMNS {
            return line[at..].contains(char::is_alphabetic).then_some((at, columns));
        } else {
            columns = 0;
        }
    }
    None
}

/// Table rows are exempt: formatters pad their cells, and rendered Markdown shows all of them.
fn is_table_row(line: &str) -> bool {
    line.trim_start_matches([' ', '>']).starts_with(['|', '│']) && line.trim_end().ends_with(['|', '│'])
}
