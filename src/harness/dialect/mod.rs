//! The small languages that several agents read, as pure functions that agree with the JavaScript libraries for them.

pub mod frontmatter;
pub mod glob;
pub mod javascript;
#[cfg(test)]
pub mod testing;

use std::cell::Cell;

pub use javascript::{is_space, trim};

/// An input too costly to evaluate, with a short cause such as "it expands to more than 1024 alternatives".
#[derive(Debug, Clone, PartialEq)]
pub struct OverLimit(pub String);

impl OverLimit {
    /// Refuses an `amount` above `limit`, with the cause "`subject` more than `limit` `unit`".
    pub fn check(amount: usize, limit: usize, subject: &str, unit: &str) -> Result<(), Self> {
        if amount > limit { Err(Self(format!("{subject} more than {limit} {unit}"))) } else { Ok(()) }
    }
}

/// Counts what patterns cost, in characters compared. Each pattern has a limit of its own; this is for their sum.
#[derive(Default)]
pub struct Work(Cell<usize>);

impl Work {
    /// About what it takes to look at one folder entry.
    const COMPARISONS_PER_STEP: usize = 1000;

    pub fn add(&self, comparisons: usize) {
        self.0.set(self.0.get().saturating_add(comparisons));
    }

    /// In the unit of the limit on loading a folder.
    pub fn load_steps(&self) -> usize {
        self.0.get() / Self::COMPARISONS_PER_STEP
    }
}
