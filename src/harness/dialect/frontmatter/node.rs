//! The tree that the parser builds.

use std::borrow::Cow;

pub(super) struct Node<'a> {
    /// The byte offset where the content starts.
    pub(super) at: usize,
    pub(super) properties: Properties<'a>,
    pub(super) content: Content<'a>,
}

/// What may precede a node: `&anchor` and `!tag`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Properties<'a> {
    pub(super) anchor: Option<&'a str>,
    /// As written, from the `!`.
    pub(super) tag: Option<&'a str>,
}

pub(super) enum Content<'a> {
    /// Unquoted text, whose spelling decides its type.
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
