//! Parsers for formats that only pi reads. They give the same results as the JavaScript libraries that pi uses.

pub mod git_source;
pub mod npm;
