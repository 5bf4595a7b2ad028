//! The views that get passed on, in Markdown and HTML. They hold no path of this machine, and of personal files only
//! the size.

mod content;
mod html;
mod markdown;
mod markup;

pub use html::render as html;
pub use markdown::render as markdown;
