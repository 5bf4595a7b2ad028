//! The plain data that passes between the stages. It neither reads files nor judges them.

mod document;
mod encoding;
mod location;

pub use document::Document;
pub use location::{Location, Quote};
