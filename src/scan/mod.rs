//! The text scanners behind `audit`.
//!
//! Each is a pure function from a file's text to findings in text order, and takes time in proportion to the text.
//! Spans are byte ranges on character boundaries.

mod forgery;
mod hidden;
mod markup;
mod orders;
mod places;
#[cfg(test)]
mod tests;

pub use forgery::{Forgery, forged_tags};
pub use hidden::{Hidden, HiddenKind, hidden_text};
pub use orders::{Order, OrderKind, orders};
pub use places::HiddenPlace;

/// Each line with its offset, line ending included.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)))
}
