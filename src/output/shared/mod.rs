//! The Markdown and HTML output, which users share with others. It has no local paths, and shows only the size of
//! personal files.

mod audit;
mod content;
mod html;
mod markdown;
mod markup;

pub use html::render as html;
pub use markdown::render as markdown;
