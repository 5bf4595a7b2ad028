//! A location in a file, with a quote of its line.

use std::ops::Range;

use super::document::Document;

/// Limits on a quote from a very long line: bytes before the span, and bytes in total.
const LEAD: usize = 60;
const QUOTE: usize = 320;

/// Columns are not counted beyond this offset in a line. On one huge line that would take quadratic time.
const COLUMN_BYTES: usize = 2000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub path: String,
    /// Starts at 1.
    pub line: Option<usize>,
    /// Byte offsets in the file's decoded text.
    pub span: Option<Range<usize>>,
    /// The span's columns on its first line. They start at 1 and count UTF-16 units, as editors and SARIF do.
    pub columns: Option<Range<usize>>,
    pub quote: Option<Box<Quote>>,
    /// A label that tells this location apart when a finding has several.
    pub label: Option<&'static str>,
}

/// The source line, or the part of it around the span.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Quote {
    pub text: String,
    pub span: Range<usize>,
}

impl Location {
    pub fn file(path: &str) -> Self {
        Self { path: path.to_owned(), line: None, span: None, columns: None, quote: None, label: None }
    }

    /// Points at the line where `span` starts.
    pub fn span(path: &str, document: &Document, span: Range<usize>) -> Self {
        let number = document.line_at(span.start);
        let (line, text) = (document.line_span(number), &document.text);
        let first = span.start.min(line.end);
        let start = if line.len() > QUOTE {
            text.ceil_char_boundary(first.saturating_sub(LEAD)).max(line.start)
        } else {
            line.start
        };
        let end = text.floor_char_boundary(line.end.min(start + QUOTE));
        let quote =
            Quote { text: text[start..end].to_owned(), span: first - start..span.end.clamp(first, end) - start };
        let last = span.end.clamp(first, line.end);
        let column = |offset: usize| 1 + text[line.start..offset].encode_utf16().count();
        let columns = (last - line.start <= COLUMN_BYTES).then(|| column(first)..column(last));
        Self { line: Some(number), span: Some(span), columns, quote: Some(Box::new(quote)), ..Self::file(path) }
    }

    pub fn line(path: &str, document: &Document, number: usize) -> Self {
        Self::span(path, document, document.line_span(number))
    }

    /// `name:line`, or `name` alone for a whole file.
    pub fn cited_as(&self, name: &str) -> String {
        self.line.map_or_else(|| name.to_owned(), |line| format!("{name}:{line}"))
    }

    pub fn labelled(self, label: &'static str) -> Self {
        Self { label: Some(label), ..self }
    }

    pub fn unquoted(self) -> Self {
        Self { quote: None, ..self }
    }
}
