//! A file as it is on disk, and edits to it that keep its byte order mark and its line ends.

use std::ops::Range;
use std::sync::Arc;

use crate::model::{Document, Edit, Location};
use crate::source::Disk;

const BOM_BYTES: usize = 3;

pub struct Original {
    /// The file's path with all symlinks resolved.
    pub path: String,
    pub document: Arc<Document>,
}

impl Original {
    /// `None` for a file that is not UTF-8, since offsets in its decoded text are not offsets in the file.
    pub fn read(disk: &Disk, file: &str) -> Option<Self> {
        let document = disk.read(file).ok().filter(|document| document.misencoding.is_none())?;
        Some(Self { path: disk.real(file), document })
    }

    pub fn text(&self) -> &str {
        &self.document.text
    }

    pub fn line_end(&self) -> &'static str {
        match self.text().find(['\r', '\n']).map(|at| &self.text()[at..]) {
            Some(rest) if rest.starts_with("\r\n") => "\r\n",
            Some(rest) if rest.starts_with('\r') => "\r",
            _ => "\n",
        }
    }

    /// The bytes of these lines, which are numbered from 1, with their line ends.
    pub fn lines(&self, lines: Range<usize>) -> Range<usize> {
        let last = self.document.line_at(self.text().len());
        let start = |line: usize| if line > last { self.text().len() } else { self.document.line_span(line).start };
        start(lines.start)..start(lines.end)
    }

    /// The byte range of a finding in this file. It can differ from the finding's own span, because `check` may have
    /// read the staged version or different line endings.
    pub fn find(&self, place: &Location) -> Option<Range<usize>> {
        let (line, quote) = (self.document.line_span(place.line?), place.quote.as_ref()?);
        let quoted = quote.text.strip_prefix('\u{feff}').unwrap_or(&quote.text);
        let start = line.start + self.text()[line].find(quoted)?;
        let offset = |at: usize| start + at.saturating_sub(quote.text.len() - quoted.len());
        Some(offset(quote.span.start)..offset(quote.span.end))
    }

    /// `range` is in [`Self::text`]. Each LF in `text` becomes the file's own line end.
    pub fn replace(&self, range: Range<usize>, text: &str) -> Edit {
        self.replace_exactly(range, text.replace("\r\n", "\n").replace('\n', self.line_end()))
    }

    fn replace_exactly(&self, range: Range<usize>, text: String) -> Edit {
        let shift = if self.document.had_bom { BOM_BYTES } else { 0 };
        Edit::Replace { path: self.path.clone(), range: range.start + shift..range.end + shift, text }
    }

    /// Adds whole lines at the end, after a blank line. A file with no final newline stays without one.
    pub fn append(&self, lines: &str) -> Edit {
        let (old, end) = (self.document.lf_text(), self.text().len());
        let text = match old {
            "" => lines.to_owned(),
            _ if old.ends_with("\n\n") || old.ends_with("\n\r\n") => lines.to_owned(),
            _ if old.ends_with('\n') => format!("\n{lines}"),
            _ => format!("\n\n{}", lines.trim_end_matches(['\r', '\n'])),
        };
        self.replace(end..end, &text)
    }

    /// The smallest single edit that gives the file this text.
    pub fn rewrite(&self, new: &str) -> Edit {
        let old = self.text();
        let start = old.floor_char_boundary(old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count());
        let ends = old[start..].chars().rev().zip(new[start..].chars().rev());
        let kept: usize = ends.take_while(|(a, b)| a == b).map(|(same, _)| same.len_utf8()).sum();
        self.replace_exactly(start..old.len() - kept, new[start..new.len() - kept].to_owned())
    }
}
