//! Parses YAML's block syntax: the document, `key: value` mappings and `- item` lists.
//!
//! `min_indent` is always the indentation that a line needs in order to belong to the current node.

use super::cursor::{Cursor, starts_with_marker};
use super::flow::Context;
use super::node::{Content, Node, Properties};
use super::problem::{Parsed, Problem};

/// The token that comes before a node.
#[derive(Clone, Copy, PartialEq)]
enum After {
    /// `key:` or `---`. A list or mapping has to start on a new line.
    Key,
    /// The `?` before an explicit key, or the `:` before its value.
    ExplicitMark,
    Dash,
}

pub(super) fn document(text: &str) -> Parsed<Node<'_>> {
    let mut cursor = Cursor::new(text, 0);
    cursor.skip_to_content();
    if cursor.rest().starts_with('\u{feff}') && cursor.column().is_ok_and(|column| column == 0) {
        cursor = Cursor::new(text, cursor.at + '\u{feff}'.len_utf8());
    }
    if starts_with_marker(text, "---") {
        cursor.at = "---".len();
    }
    if cursor.indent() == Some(0) && !matches!(cursor.peek(), None | Some(b'[' | b'{')) {
        cursor.column()?;
    }
    let root = cursor.block_node(0, After::Key)?;
    cursor.skip_to_content();
    if !cursor.at_document_end() {
        return cursor.fail(Problem::Misaligned);
    }
    if cursor.peek().is_some() {
        cursor.at += "...".len();
        cursor.skip_to_content();
    }
    if cursor.peek().is_some() { cursor.fail(Problem::SecondDocument) } else { Ok(root) }
}

impl<'a> Cursor<'a> {
    fn block_node(&mut self, min_indent: usize, after: After) -> Parsed<Node<'a>> {
        // An anchor or tag on its own line belongs to the whole node. On a key's line, it belongs to that key.
        let mut outer = Properties::default();
        loop {
            let end_of_previous = self.at;
            self.skip_to_content();
            if !self.continues_node(min_indent, after) {
                if self.indent().is_some_and(|indent| indent < min_indent) {
                    // A tab is an error here even on the last line, with nothing after it.
                    self.column()?;
                }
                return self.attach(outer, Node::empty(end_of_previous));
            }
            let (start, starts_line) = (self.at, self.indent().is_some());
            let own = self.properties()?;
            if self.at_line_end() {
                outer = self.combine(outer, own)?;
                continue;
            }
            self.at = start;
            let node = self.block_content(min_indent, starts_line || after != After::Key)?;
            return self.attach(outer, node);
        }
    }

    fn continues_node(&self, min_indent: usize, after: After) -> bool {
        // A list may have the same indentation as its key.
        let slack = usize::from(after != After::Dash && self.at_indicator(b'-'));
        !self.at_document_end() && self.indent().is_none_or(|indent| indent + slack >= min_indent)
    }

    fn block_content(&mut self, min_indent: usize, may_be_collection: bool) -> Parsed<Node<'a>> {
        let start = self.at;
        let column = may_be_collection.then(|| self.column());
        let (is_list, is_explicit_key) = (self.at_indicator(b'-'), self.at_indicator(b'?'));
        let mut first_key = None;
        if column.is_none() || !(is_list || is_explicit_key) {
            let node = self.inline_node(min_indent)?;
            if !self.at_indicator(b':') {
                return if self.at_line_end() { Ok(node) } else { self.fail(trailing_text(&node)) };
            }
            // The parser accepts `key: [a]: b` as `key: [a]` followed by an entry without a key.
            if column.is_none() && matches!(node.content, Content::List(_) | Content::Mapping(_)) {
                return Ok(node);
            }
            first_key = Some(node);
        }
        let Some(column) = column.transpose()? else { return self.fail(Problem::ColonInValue) };
        if min_indent == 0 && self.text[start..self.at].contains('\n') {
            return Err(Problem::MissingColon.at(start));
        }
        self.check_implicit_key(start, Problem::ColonInValue)?;
        let content = self.nested(|this| if is_list { this.list(column) } else { this.mapping(column, first_key) })?;
        Ok(Node::new(start, content))
    }

    /// Parses any node except a block list or block mapping, with its anchor, tag and trailing spaces.
    fn inline_node(&mut self, min_indent: usize) -> Parsed<Node<'a>> {
        let properties = self.properties()?;
        let node = match self.peek() {
            Some(b'|' | b'>') => Node::new(self.at, Content::Text(self.block_scalar(min_indent)?.into())),
            _ => self.flow_content(Context { min_indent, brackets: 0 })?,
        };
        self.skip_blanks();
        self.attach(properties, node)
    }

    fn list(&mut self, column: usize) -> Parsed<Content<'a>> {
        let mut items = Vec::new();
        loop {
            self.at += 1;
            items.push(self.block_node(column + 1, After::Dash)?);
            if !self.next_entry(column)? || !self.at_indicator(b'-') {
                return Ok(Content::List(items));
            }
        }
    }

    /// Parses a mapping. The cursor is at the `:` after `first_key`, or at a `?` if there is no first key.
    fn mapping(&mut self, column: usize, mut first_key: Option<Node<'a>>) -> Parsed<Content<'a>> {
        let mut entries = Vec::new();
        loop {
            if first_key.is_none() && self.at_indicator(b'?') {
                entries.push(self.explicit_entry(column)?);
            } else {
                let key = first_key.take().map_or_else(|| self.implicit_key(column), Ok)?;
                self.at += 1;
                entries.push((key, self.block_node(column + 1, After::Key)?));
            }
            self.skip_to_content();
            // An entry without a key may be indented further than the others.
            let is_keyless = self.at_indicator(b':') && self.column()? > column;
            if !is_keyless && !self.next_entry(column)? {
                return Ok(Content::Mapping(entries));
            }
        }
    }

    fn implicit_key(&mut self, column: usize) -> Parsed<Node<'a>> {
        let start = self.at;
        if self.at_indicator(b'-') {
            return self.fail(Problem::MissingColon);
        }
        let key = self.inline_node(column + 1)?;
        self.check_implicit_key(start, Problem::MissingColon).map_err(|fault| fault.problem.at(start))?;
        // npm's `yaml` accepts the colon on a later, indented line, although the specification does not.
        let key_end = self.at;
        self.skip_to_content();
        let has_colon = self.at_indicator(b':') && (self.at == key_end || self.column()? > column);
        if has_colon { Ok(key) } else { Err(Problem::MissingColon.at(start)) }
    }

    fn explicit_entry(&mut self, column: usize) -> Parsed<(Node<'a>, Node<'a>)> {
        self.at += 1;
        let key = self.block_node(column + 1, After::ExplicitMark)?;
        if !self.next_entry(column)? || !self.at_indicator(b':') {
            let value = Node::empty(key.at);
            return Ok((key, value));
        }
        self.at += 1;
        Ok((key, self.block_node(column + 1, After::ExplicitMark)?))
    }

    /// Moves to the next line with content, and says whether it belongs to the collection at `column`.
    fn next_entry(&mut self, column: usize) -> Parsed<bool> {
        self.skip_to_content();
        if self.at_document_end() {
            return Ok(false);
        }
        let found = self.column()?;
        if found > column { self.fail(Problem::Misaligned) } else { Ok(found == column) }
    }
}

fn trailing_text(node: &Node) -> Problem {
    match node.content {
        Content::Alias(_) => Problem::ReservedStart('*'),
        _ => Problem::TextAfterValue,
    }
}
