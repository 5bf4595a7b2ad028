//! A change to files that the user can apply. Findings, plans and `compare` all use it.

use std::ops::Range;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Fix {
    /// What the fix does, in the imperative and with no final period.
    pub title: String,
    /// Whether the fix does what the author clearly meant, and deletes or moves none of their text.
    pub is_safe: bool,
    /// Every edit refers to the files as they are before the fix.
    pub edits: Vec<Edit>,
}

impl Fix {
    pub fn safe(title: String, edits: Vec<Edit>) -> Self {
        Self { title, is_safe: true, edits }
    }

    pub fn not_safe(title: String, edits: Vec<Edit>) -> Self {
        Self { title, is_safe: false, edits }
    }

    /// Merges two fixes into one. An edit that both have is kept once.
    pub fn with(mut self, other: Self) -> Self {
        if !self.title.contains(&other.title) {
            self.title = format!("{}. {}", self.title, other.title);
        }
        self.is_safe &= other.is_safe;
        for edit in other.edits {
            if !self.edits.contains(&edit) {
                self.edits.push(edit);
            }
        }
        self
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.edits.iter().flat_map(Edit::paths)
    }
}

/// One change to one file. Paths are absolute. The new path of `Create`, `Link` and `Rename` must not exist yet, unless
/// the same fix deletes it.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// `range` is in the file's real bytes, so it counts a byte order mark and each CR.
    Replace {
        path: String,
        range: Range<usize>,
        text: String,
    },
    Create {
        path: String,
        text: String,
    },
    Rename {
        path: String,
        to: String,
    },
    Delete {
        path: String,
    },
    Link {
        path: String,
        target: String,
    },
}

impl Edit {
    pub fn path(&self) -> &str {
        let (Self::Replace { path, .. }
        | Self::Create { path, .. }
        | Self::Rename { path, .. }
        | Self::Delete { path }
        | Self::Link { path, .. }) = self;
        path
    }

    /// The path at which this edit makes a file or a link.
    pub fn new_path(&self) -> Option<&str> {
        match self {
            Self::Create { path, .. } | Self::Link { path, .. } | Self::Rename { to: path, .. } => Some(path),
            Self::Replace { .. } | Self::Delete { .. } => None,
        }
    }

    /// The file that this edit changes, moves or deletes.
    pub fn old_path(&self) -> Option<&str> {
        (!matches!(self, Self::Create { .. } | Self::Link { .. })).then(|| self.path())
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.old_path().into_iter().chain(self.new_path())
    }

    /// The text that this edit writes.
    pub fn text(&self) -> &str {
        match self {
            Self::Replace { text, .. } | Self::Create { text, .. } => text,
            _ => "",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    File(Arc<[u8]>),
    /// A symlink, with its target.
    Link(String),
}

/// What edits do to one file: its path and its content, before and after.
#[derive(Clone, Debug, PartialEq)]
pub struct FileChange {
    pub old: Option<(String, Content)>,
    pub new: Option<(String, Content)>,
}
