//! The text scanners behind `audit`.
//!
//! Each is a pure function from a file's text to findings in text order, and takes time in proportion to the text.
//! Spans are byte ranges on character boundaries.

mod forgery;
mod hidden;
mod lines;
mod orders;
mod padding;
mod places;
mod tags;
#[cfg(test)]
mod tests;

pub use forgery::{Forgery, forged_tags};
pub use hidden::{Hidden, HiddenKind, hidden_text};
pub use orders::{Format, Order, OrderKind, orders};
pub use padding::{Padded, Padding, padded_text};
