//! The parser's position in the frontmatter, and the helpers that all parts of the grammar use.

use super::OverLimit;
use super::node::{Content, Node, Properties};
use super::problem::{Parsed, Problem};

pub(super) const BLANKS: [char; 2] = [' ', '\t'];

const MAX_DEPTH: usize = 100;
/// pi's parser overflows its stack before it reaches this nesting depth, and pi then drops the skill.
const FATAL_DEPTH: usize = 5000;
const MAX_KEY_UNITS: usize = 1024;

pub(super) struct Cursor<'a> {
    /// The YAML text, with all line endings converted to LF.
    pub(super) text: &'a str,
    pub(super) at: usize,
    /// The offsets of the current line and of its first non-blank character. `skip_to_content` updates both.
    line_start: usize,
    line_content: usize,
    depth: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(text: &'a str, at: usize) -> Self {
        let mut cursor = Self { text, at, line_start: at, line_content: at, depth: 0 };
        cursor.enter_line();
        cursor
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    pub(super) fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    pub(super) fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    pub(super) fn take_until(&mut self, ends: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(ends).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    pub(super) fn fail<T>(&self, problem: Problem) -> Parsed<T> {
        Err(problem.at(self.at))
    }

    /// Whether `mark` (`-`, `?` or `:`) is at the cursor and is YAML syntax, not the start of a word.
    pub(super) fn at_indicator(&self, mark: u8) -> bool {
        self.peek() == Some(mark) && is_separator(self.text.as_bytes().get(self.at + 1))
    }

    pub(super) fn at_comment(&self) -> bool {
        self.peek() == Some(b'#') && (self.at == self.line_start || self.text[..self.at].ends_with(BLANKS))
    }

    pub(super) fn at_line_end(&self) -> bool {
        matches!(self.peek(), None | Some(b'\n')) || self.at_comment()
    }

    pub(super) fn at_document_end(&self) -> bool {
        self.peek().is_none() || (self.at == self.line_start && starts_with_marker(self.rest(), "..."))
    }

    pub(super) fn skip_blanks(&mut self) {
        while matches!(self.peek(), Some(b' ' | b'\t')) {
            self.at += 1;
        }
    }

    /// Skips blanks, comments and line ends.
    pub(super) fn skip_to_content(&mut self) {
        self.skip_blanks();
        while self.at_line_end() {
            self.take_until(|c| c == '\n');
            if !self.eat(b'\n') {
                return;
            }
            self.enter_line();
        }
    }

    fn enter_line(&mut self) {
        self.line_start = self.at;
        self.skip_blanks();
        self.line_content = self.at;
    }

    /// The number of leading spaces, or `None` if the cursor is not at the line's first non-blank character.
    pub(super) fn indent(&self) -> Option<usize> {
        (self.at == self.line_content).then(|| leading_spaces(&self.text[self.line_start..]))
    }

    /// The column for a key or list item that starts here.
    pub(super) fn column(&self) -> Parsed<usize> {
        let before = &self.text[self.line_start..self.at];
        if before.contains('\t') { self.fail(Problem::TabIndent) } else { Ok(before.len()) }
    }

    /// Runs `parse` one nesting level deeper, and fails if that exceeds the depth limit.
    pub(super) fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<Content<'a>>) -> Parsed<Content<'a>> {
        self.depth += 1;
        if let Err(limit) = OverLimit::check(self.depth, MAX_DEPTH, "its frontmatter nests", "levels deep") {
            let openers = self.rest().split([' ', '\t']).map_while(|word| match word {
                "-" | "?" => Some(1),
                _ => word.starts_with(['[', '{']).then(|| word.len() - word.trim_start_matches(['[', '{']).len()),
            });
            let is_fatal = openers.sum::<usize>() > FATAL_DEPTH;
            return self.fail(if is_fatal { Problem::FarTooDeep } else { Problem::OverLimit(limit) });
        }
        let content = parse(self)?;
        self.depth -= 1;
        Ok(content)
    }

    /// Checks that the implicit key (one without `?`) from `start` to the cursor is on one line and not too long.
    pub(super) fn check_implicit_key(&self, start: usize, if_multiline: Problem) -> Parsed<()> {
        let key = &self.text[start..self.at];
        if key.contains('\n') {
            self.fail(if_multiline)
        } else if key.len() > MAX_KEY_UNITS && key.encode_utf16().count() > MAX_KEY_UNITS {
            self.fail(Problem::LongKey)
        } else {
            Ok(())
        }
    }

    /// Reads the name after a `&` or `*`.
    pub(super) fn anchor_name(&mut self) -> &'a str {
        self.at += 1;
        self.take_until(|c| " \t\n,[]{}".contains(c))
    }

    /// Reads the anchor and tag at the cursor, and the spaces after them.
    pub(super) fn properties(&mut self) -> Parsed<Properties<'a>> {
        let mut properties = Properties::default();
        loop {
            let found = match self.peek() {
                Some(b'&') => Properties { anchor: Some(self.anchor_name()), tag: None },
                Some(b'!') => Properties { anchor: None, tag: Some(self.tag()) },
                _ => return Ok(properties),
            };
            let is_ended = is_separator(self.peek().as_ref()) || matches!(self.peek(), Some(b',' | b']' | b'}'));
            if !is_ended || found.anchor == Some("") {
                return self.fail(Problem::BadProperty);
            }
            properties = self.combine(properties, found)?;
            self.skip_blanks();
        }
    }

    fn tag(&mut self) -> &'a str {
        let start = self.at;
        if self.rest().starts_with("!<") {
            self.take_until(|c| " \t\n>".contains(c));
            self.eat(b'>');
        } else {
            loop {
                self.take_until(|c| !c.is_ascii_alphanumeric() && !"-#;/?:@&=+$_.!~*'()".contains(c));
                match self.rest().as_bytes() {
                    [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => self.at += 1,
                    _ => break,
                }
            }
        }
        &self.text[start..self.at]
    }

    /// A node has at most one anchor and one tag.
    pub(super) fn combine(&self, first: Properties<'a>, second: Properties<'a>) -> Parsed<Properties<'a>> {
        if first.anchor.and(second.anchor).or(first.tag.and(second.tag)).is_some() {
            return self.fail(Problem::BadProperty);
        }
        Ok(Properties { anchor: first.anchor.or(second.anchor), tag: first.tag.or(second.tag) })
    }

    pub(super) fn attach(&self, properties: Properties<'a>, node: Node<'a>) -> Parsed<Node<'a>> {
        Ok(Node { properties: self.combine(properties, node.properties)?, ..node })
    }
}

/// Whether a byte is white space or the end of the text.
pub(super) fn is_separator(byte: Option<&u8>) -> bool {
    matches!(byte, None | Some(b' ' | b'\t' | b'\n'))
}

pub(super) fn starts_with_marker(line: &str, marker: &str) -> bool {
    line.starts_with(marker) && is_separator(line.as_bytes().get(marker.len()))
}

pub(super) fn leading_spaces(line: &str) -> usize {
    line.bytes().take_while(|&byte| byte == b' ').count()
}
