//! Parses YAML's flow syntax: `[a, b]`, `{a: b}`, aliases, and quoted or unquoted scalars.

use super::cursor::{Cursor, is_separator};
use super::node::{Content, Node, Properties};
use super::problem::{Parsed, Problem};

#[derive(Clone, Copy)]
pub(super) struct Context {
    /// The indentation that a continuation line of the node needs.
    pub(super) min_indent: usize,
    /// How many brackets are open.
    pub(super) brackets: usize,
}

impl Context {
    pub(super) fn is_punctuation(self, byte: Option<&u8>) -> bool {
        self.brackets > 0 && matches!(byte, Some(b',' | b'[' | b']' | b'{' | b'}'))
    }

    /// Whether a `-`, `?` or `:` before this byte is syntax.
    pub(super) fn ends_word(self, byte: Option<&u8>) -> bool {
        is_separator(byte) || self.is_punctuation(byte)
    }
}

/// An open `[` or `{`.
#[derive(Clone, Copy)]
struct Bracket {
    at: usize,
    is_list: bool,
    inside: Context,
}

impl<'a> Cursor<'a> {
    /// Parses a node after its anchor and tag. The node is empty if the cursor is at a `:` or at the end of an item.
    pub(super) fn flow_content(&mut self, context: Context) -> Parsed<Node<'a>> {
        let start = self.at;
        let content = match self.peek() {
            Some(b'[' | b'{') => self.nested(|this| this.bracketed(context))?,
            Some(b'"' | b'\'') => Content::Text(self.quoted_scalar(context.min_indent)?),
            Some(b'*') => Content::Alias(self.anchor_name()),
            Some(b',' | b']' | b'}') if context.brackets > 0 => return Ok(Node::empty(start)),
            Some(b':') if self.at_mark(b':', context) => return Ok(Node::empty(start)),
            Some(mark @ (b'-' | b'?')) if self.at_mark(mark, context) => {
                return self.fail(Problem::ReservedStart(mark.into()));
            }
            Some(first @ (b',' | b']' | b'}' | b'%' | b'@' | b'`' | b'|' | b'>' | b'#')) => {
                return self.fail(Problem::ReservedStart(first.into()));
            }
            _ => Content::Plain { text: self.plain_scalar(context), end: self.at },
        };
        Ok(Node::new(start, content))
    }

    fn at_mark(&self, mark: u8, context: Context) -> bool {
        self.peek() == Some(mark) && context.ends_word(self.text.as_bytes().get(self.at + 1))
    }

    fn bracketed(&mut self, outside: Context) -> Parsed<Content<'a>> {
        let inside = Context { brackets: outside.brackets + 1, ..outside };
        let bracket = Bracket { at: self.at, is_list: self.peek() == Some(b'['), inside };
        let closer = if bracket.is_list { b']' } else { b'}' };
        let (mut items, mut entries) = (Vec::new(), Vec::new());
        self.at += 1;
        self.skip_inside(bracket)?;
        while !self.eat(closer) {
            if matches!(self.peek(), Some(b',' | b']' | b'}')) {
                return self.fail(Problem::MissingComma);
            }
            match self.bracketed_entry(bracket)? {
                (item, None) if bracket.is_list => items.push(item),
                (key, Some(value)) if bracket.is_list => {
                    items.push(Node::new(key.at, Content::Mapping(vec![(key, value)])))
                }
                (key, value) => entries.push((key, value.unwrap_or(Node::empty(self.at)))),
            }
            if !self.eat(b',') && self.peek() != Some(closer) {
                return self.fail(Problem::MissingComma);
            }
            self.skip_inside(bracket)?;
        }
        Ok(if bracket.is_list { Content::List(items) } else { Content::Mapping(entries) })
    }

    /// Parses one item, or one key and its value, inside brackets.
    fn bracketed_entry(&mut self, bracket: Bracket) -> Parsed<(Node<'a>, Option<Node<'a>>)> {
        let is_explicit = self.at_mark(b'?', bracket.inside) && self.eat(b'?');
        let key = self.bracketed_node(bracket)?;
        // As in JSON, no space is needed after a key that ends in a quote or bracket.
        let is_delimited = !matches!(key.content, Content::Plain { .. } | Content::Alias(_));
        if !(self.at_mark(b':', bracket.inside) || (is_delimited && self.peek() == Some(b':'))) {
            return Ok((key, None));
        }
        if bracket.is_list && !is_explicit {
            self.check_implicit_key(key.at, Problem::MissingComma)?;
        }
        self.at += 1;
        Ok((key, Some(self.bracketed_node(bracket)?)))
    }

    /// Parses a node inside brackets, with its anchor, tag and surrounding white space.
    fn bracketed_node(&mut self, bracket: Bracket) -> Parsed<Node<'a>> {
        let mut properties = Properties::default();
        self.skip_inside(bracket)?;
        while matches!(self.peek(), Some(b'&' | b'!')) {
            let more = self.properties()?;
            properties = self.combine(properties, more)?;
            self.skip_inside(bracket)?;
        }
        let node = self.flow_content(bracket.inside)?;
        self.skip_inside(bracket)?;
        self.attach(properties, node)
    }

    fn skip_inside(&mut self, bracket: Bracket) -> Parsed<()> {
        self.skip_to_content();
        // npm's `yaml` lets the outermost closing bracket line up with its key, although YAML forbids that.
        let slack = usize::from(bracket.inside.brackets == 1 && matches!(self.peek(), Some(b']' | b'}')));
        if self.at_document_end() || self.indent().is_some_and(|indent| indent + slack < bracket.inside.min_indent) {
            return Err(Problem::UnclosedBracket(if bracket.is_list { '[' } else { '{' }).at(bracket.at));
        }
        Ok(())
    }
}
