//! The verdict of an audit.

use crate::model::Location;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Item {
    pub text: String,
    pub place: Option<Location>,
    pub brief: Brief,
}

/// How to give an item in a summary.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Brief {
    /// Nothing else tells of it.
    Whole,
    /// A warning or an error has the details, so these words will do.
    Alarm(&'static str),
    /// A context file that is sent to the model.
    Sent,
}

pub struct Verdict {
    pub harness: &'static str,
    pub version: Option<String>,
    /// The worst first, as in `with_trust`.
    pub without_trust: Vec<Item>,
    /// How to start the harness so that nothing that was found has an effect.
    pub keep_out: String,
    pub with_trust: Vec<Item>,
    pub here_and_now: Vec<Item>,
    /// Files that act under agents that were not audited.
    pub other_agents: Vec<Item>,
    pub folders: usize,
    pub read: Vec<String>,
    pub not_read: Vec<Item>,
}
