//! The tree that the parser builds.

use std::borrow::Cow;

pub(super) struct Node<'a> {
    /// The byte offset where the content starts.
    pub(super) at: usize,
    pub(super) properties: Properties<'a>,
    pub(super) content: Content<'a>,
}

/// The optional `&anchor` and `!tag` before a node.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Properties<'a> {
    pub(super) anchor: Option<&'a str>,
    /// The tag as written, including the `!`.
    pub(super) tag: Option<&'a str>,
}

pub(super) enum Content<'a> {
    /// Unquoted text. It can also be a number, a boolean or null, depending on how it is written.
    Plain {
        text: Cow<'a, str>,
        end: usize,
    },
    /// Quoted text or a block scalar.
    Text(Cow<'a, str>),
    Alias(&'a str),
    List(Vec<Node<'a>>),
    Mapping(Vec<(Node<'a>, Node<'a>)>),
}

impl<'a> Node<'a> {
    pub(super) fn new(at: usize, content: Content<'a>) -> Self {
        Self { at, properties: Properties::default(), content }
    }

    pub(super) fn empty(at: usize) -> Self {
        Self::new(at, Content::Plain { text: Cow::Borrowed(""), end: at })
    }
}

impl Properties<'_> {
    pub(super) fn is_empty(self) -> bool {
        self == Self::default()
    }
}
