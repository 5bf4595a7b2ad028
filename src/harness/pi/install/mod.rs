//! Finds an installed pi without running it, or fetches a release.

mod cache;
mod choice;
pub mod code;
mod launcher;
mod package;

pub use choice::{choose, with_builder};
pub use package::Install;
