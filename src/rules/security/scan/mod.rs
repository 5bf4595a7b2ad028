//! The text scanners behind `audit`.
//!
//! Each is a pure function from a file's text to findings in text order, and takes time in proportion to the text.
//! Spans are byte ranges on character boundaries.

mod forgery;
mod hidden;
mod orders;
mod padding;
mod places;
mod tags;
/// Each line with its offset, line ending included.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|newline| newline + 1).chain([text.len()]);
    let spans = ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end));
    spans.filter(|span| !span.is_empty()).map(|span| (span.start, &text[span]))
}

#[cfg(test)]
mod tests;

pub use forgery::{Forgery, forged_tags};
pub use hidden::{Hidden, HiddenKind, hidden_text};
pub use orders::{Format, Order, OrderKind, hidden_orders, orders};
pub use padding::{Padded, Padding, padded_text};
