//! Parses block scalars: `|` keeps line breaks, and `>` joins the lines.

use super::cursor::{BLANKS, Cursor, leading_spaces};
use super::problem::{Parsed, Problem};
use super::scalar::continues;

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
