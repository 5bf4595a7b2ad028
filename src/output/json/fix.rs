//! The edits of a finding, a plan's step or a piece of advice.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model;

#[derive(Serialize, JsonSchema)]
pub struct Fix<'a> {
    pub title: &'a str,
    /// False if the fix deletes or moves the user's text.
    pub safe: bool,
    /// Every edit refers to the files as they are now.
    pub edits: Vec<Edit<'a>>,
}

/// One edit. For `create`, `link` and `rename`, the new path must not exist, unless the same fix deletes it.
#[derive(Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Edit<'a> {
    /// Replaces the file's bytes from `start` up to `end`. The offsets count a byte order mark and each CR.
    Replace {
        path: &'a str,
        start: usize,
        end: usize,
        text: &'a str,
    },
    Create {
        path: &'a str,
        text: &'a str,
    },
    Rename {
        path: &'a str,
        to: &'a str,
    },
    Delete {
        path: &'a str,
    },
    /// Makes a symlink.
    Link {
        path: &'a str,
        target: &'a str,
    },
}

pub fn fix(fix: &model::Fix) -> Fix<'_> {
    Fix { title: &fix.title, safe: fix.is_safe, edits: fix.edits.iter().map(edit).collect() }
}

fn edit(edit: &model::Edit) -> Edit<'_> {
    match edit {
        model::Edit::Replace { path, range, text } => Edit::Replace { path, start: range.start, end: range.end, text },
        model::Edit::Create { path, text } => Edit::Create { path, text },
        model::Edit::Rename { path, to } => Edit::Rename { path, to },
        model::Edit::Delete { path } => Edit::Delete { path },
        model::Edit::Link { path, target } => Edit::Link { path, target },
    }
}
