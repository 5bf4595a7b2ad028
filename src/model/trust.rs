//! Whether an agent trusts a folder, and who decided.

use super::location::Location;

#[derive(Clone, Default)]
pub struct Trust {
    pub trusted: bool,
    pub decided_by: Decider,
    pub reason: String,
    pub place: Option<Location>,
}

impl Trust {
    /// Whether the folder is trusted with no further decision by the user.
    pub fn is_given_unasked(&self) -> bool {
        self.trusted
            && matches!(self.decided_by, Decider::Stored | Decider::Inherited | Decider::Default | Decider::NoTrustStep)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Decider {
    Flag,
    /// The trust store has an entry for this folder.
    Stored,
    /// The trust store has an entry for a parent folder.
    Inherited,
    Default,
    /// Nothing here needs trust.
    NotNeeded,
    /// An interactive run would ask the user. A non-interactive run treats the folder as untrusted.
    Undecided,
    #[default]
    NoTrustStep,
}
