//! An open file's text, and positions in it. The protocol counts lines from 0, and columns in UTF-16 units.

use std::sync::Arc;

use lsp_types::{Position, Range, TextDocumentContentChangeEvent};

use crate::engine::editor::{Place, Unsaved};
use crate::model::Document;

pub const BOM: char = '\u{feff}';

pub struct Buffer {
    /// The path as the editor spells it.
    pub named: String,
    pub place: Place,
    /// Exactly the editor's text, with its line ends.
    pub document: Arc<Document>,
    pub version: i32,
    pub is_edited: bool,
}

impl Buffer {
    pub fn unsaved(&self) -> Unsaved<'_> {
        Unsaved { place: &self.place, text: &self.document.text, is_edited: self.is_edited }
    }

    pub fn apply(&mut self, change: TextDocumentContentChangeEvent) {
        let old = &self.document.text;
        self.document = match change.range {
            None => Document::of_text(&change.text),
            Some(Range { start, end }) => {
                let [start, end] = [start, start.max(end)].map(|at| offset(&self.document, at));
                Document::of_text(&[&old[..start], &change.text, &old[end..]].concat())
            }
        };
        self.is_edited = true;
    }

    /// `line` starts at 1.
    pub fn end_of_line(&self, line: usize) -> Position {
        position(&self.document, self.document.line_span(line).end)
    }
}

pub fn position(document: &Document, offset: usize) -> Position {
    let offset = document.text.floor_char_boundary(offset);
    let line = document.line_at(offset);
    let column = document.text[document.line_span(line).start..offset].encode_utf16().count();
    Position::new(line as u32 - 1, column as u32)
}

/// A position past the end of its line, or of the text, means that end.
fn offset(document: &Document, position: Position) -> usize {
    let number = position.line as usize + 1;
    if number > document.line_at(document.text.len()) {
        return document.text.len();
    }
    let (line, mut units) = (document.line_span(number), 0);
    for (at, character) in document.text[line.clone()].char_indices() {
        if units >= position.character as usize {
            return line.start + at;
        }
        units += character.len_utf16();
    }
    line.end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_count_utf16_units_under_every_line_end() {
        let document = Document::of_text("a\r\n中😀x\ry\n");
        for (before, line, column) in [("a", 0, 1), ("a\r\n中", 1, 1), ("a\r\n中😀", 1, 3), ("a\r\n中😀x\r", 2, 0)]
        {
            assert_eq!(position(&document, before.len()), Position::new(line, column));
            assert_eq!(offset(&document, Position::new(line, column)), before.len());
        }
        assert_eq!(offset(&document, Position::new(0, 99)), 1);
        assert_eq!(offset(&document, Position::new(99, 0)), document.text.len());
    }
}
