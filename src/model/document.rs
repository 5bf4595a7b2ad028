//! A file's text, with a cache of the values computed from it.

use std::any::{Any, TypeId};
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::encoding::{self, Misencoding};

type Slot = Arc<OnceLock<Arc<dyn Any + Send + Sync>>>;

#[derive(Default)]
pub struct Document {
    /// Decoded as agents decode it: as lossy UTF-8, with one leading byte order mark removed.
    pub text: String,
    pub had_bom: bool,
    pub misencoding: Option<Misencoding>,
    /// The original bytes, kept only if they are not valid UTF-8. An agent may count and truncate by bytes.
    pub undecoded: Option<Vec<u8>>,
    /// Set only if the text has a CR with no LF after it.
    lf_text: OnceLock<Option<String>>,
    line_starts: OnceLock<Vec<usize>>,
    derived: Mutex<Vec<(TypeId, Slot)>>,
}

impl Document {
    pub fn decode(bytes: &[u8]) -> Self {
        let unmarked = bytes.strip_prefix(b"\xEF\xBB\xBF");
        let body = unmarked.unwrap_or(bytes);
        let text = encoding_rs::UTF_8.decode_without_bom_handling(body).0.into_owned();
        let misencoding = encoding::diagnose(body);
        let undecoded = misencoding.map(|_| body.to_vec());
        Self { text, had_bom: unmarked.is_some(), misencoding, undecoded, ..Self::default() }
    }

    /// Decoded as its byte order mark says, and as UTF-8 if it has none.
    pub fn decode_by_mark(bytes: &[u8]) -> Self {
        let (text, _, is_garbled) = encoding_rs::UTF_8.decode(bytes);
        let misencoding = encoding::diagnose(bytes).filter(|_| is_garbled);
        Self { text: text.into_owned(), misencoding, ..Self::default() }
    }

    pub fn of_text(text: &str) -> Arc<Self> {
        Arc::new(Self { text: text.to_owned(), ..Self::default() })
    }

    /// The same file with its byte order mark restored, for an agent that keeps it.
    pub fn with_bom(self: &Arc<Self>) -> Arc<Self> {
        let marked =
            || Self { text: format!("\u{feff}{}", self.text), misencoding: self.misencoding, ..Self::default() };
        if self.had_bom { Arc::new(marked()) } else { Arc::clone(self) }
    }

    /// Undoes [`Self::with_bom`].
    pub fn without_bom(self: &Arc<Self>) -> Arc<Self> {
        self.text.strip_prefix('\u{feff}').map_or_else(|| Arc::clone(self), Self::of_text)
    }

    /// Computes a value of type `T` once per file, and caches it. `derive` receives [`Self::lf_text`], so code that
    /// needs the exact bytes must read `text`. `derive` must not use rayon: its thread could steal a task that waits
    /// for this same value, and deadlock.
    pub fn derived<T: Any + Send + Sync>(&self, derive: impl FnOnce(&str) -> T) -> Arc<T> {
        let slot = {
            let mut slots = self.derived.lock().unwrap_or_else(PoisonError::into_inner);
            let index = slots.iter().position(|(id, _)| *id == TypeId::of::<T>()).unwrap_or_else(|| {
                slots.push((TypeId::of::<T>(), Slot::default()));
                slots.len() - 1
            });
            Arc::clone(&slots[index].1)
        };
        let value = Arc::clone(slot.get_or_init(|| Arc::new(derive(self.lf_text()))));
        value.downcast().expect("each slot is keyed by the type of its value")
    }

    /// The text with each lone CR replaced by LF, for line-based code. Offsets are the same as in `text`.
    pub fn lf_text(&self) -> &str {
        self.lf_text.get_or_init(|| replace_lone_crs(&self.text)).as_deref().unwrap_or(&self.text)
    }

    fn line_starts(&self) -> &[usize] {
        let breaks = || memchr::memchr_iter(b'\n', self.lf_text().as_bytes()).map(|index| index + 1);
        self.line_starts.get_or_init(|| std::iter::once(0).chain(breaks()).collect())
    }

    /// The 1-based number of the line that contains this byte offset.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start <= offset)
    }

    /// The byte range of a line, without its line ending. A number past the end gives the last line.
    pub fn line_span(&self, number: usize) -> Range<usize> {
        let starts = self.line_starts();
        let index = number.clamp(1, starts.len()) - 1;
        let end = starts.get(index + 1).map_or(self.text.len(), |next| next - 1);
        starts[index]..starts[index] + self.text[starts[index]..end].trim_end_matches('\r').len()
    }
}

fn replace_lone_crs(text: &str) -> Option<String> {
    let mut replaced = None;
    for at in memchr::memchr_iter(b'\r', text.as_bytes()) {
        if !text[at..].starts_with("\r\n") {
            replaced.get_or_insert_with(|| text.to_owned()).replace_range(at..=at, "\n");
        }
    }
    replaced
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_line_end_ends_a_line() {
        let document = Document::of_text("one\rtwo\r\n三\r\r\nfive\nsix\r");
        let lines = [1, 2, 3, 4, 5, 6].map(|number| &document.text[document.line_span(number)]);
        assert_eq!(lines, ["one", "two", "三", "", "five", "six"]);
        assert!(document.lf_text().lines().eq(lines));
        assert_eq!(document.line_at(document.text.find("six").unwrap()), 6);
    }
}
