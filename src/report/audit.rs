//! The verdict of an audit.

use crate::model::Location;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Item {
    pub text: String,
    pub place: Option<Location>,
    pub brief: Brief,
}

/// How an item appears in the summary.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Brief {
    /// The whole text is shown, because no finding mentions it.
    Whole,
    /// Only these words are shown, because a warning or an error has the details.
    Alarm(&'static str),
    /// A context file that is sent to the model.
    Sent,
}

pub struct Verdict {
    pub harness: &'static str,
    pub version: Option<String>,
    /// This list and `with_trust` are sorted with the most dangerous item first.
    pub without_trust: Vec<Item>,
    /// How to start the harness so that nothing that was found has an effect.
    pub keep_out: String,
    pub with_trust: Vec<Item>,
    pub here_and_now: Vec<Item>,
    /// Files that take effect only in agents that were not audited.
    pub other_agents: Vec<Item>,
    pub folders: usize,
    pub read: Vec<String>,
    pub not_read: Vec<Item>,
}
