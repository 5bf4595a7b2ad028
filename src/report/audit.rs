//! The verdict of an audit.

use crate::model::Location;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Item {
    pub text: String,
    pub place: Option<Location>,
}

pub struct Verdict {
    pub harness: &'static str,
    pub version: Option<String>,
    pub without_trust: Vec<Item>,
    /// How to start the harness so that the first part has no effect.
    pub keep_out: &'static str,
    pub with_trust: Vec<Item>,
    pub here_and_now: Vec<Item>,
    pub folders: usize,
    pub read: Vec<String>,
    pub not_read: Vec<Item>,
}
