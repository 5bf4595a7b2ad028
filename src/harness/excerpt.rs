//! Describes where an agent truncates a file.

use crate::model::{Cut, Document, Location};
use crate::text::markdown::Markdown;

/// `at` is the first byte of the file's text that the model does not get.
pub fn cut(file: &str, document: &Document, at: usize, reason: String, fix: String) -> Cut {
    let at = document.text.floor_char_boundary(at);
    let markdown = document.derived(Markdown::parse);
    let lost_headings = markdown.headings.iter().filter(|heading| heading.start >= at);
    Cut {
        lost: Location::span(file, document, at..document.text.len()),
        lost_headings: lost_headings.map(|heading| heading.title.clone()).collect(),
        reason,
        fix,
    }
}
