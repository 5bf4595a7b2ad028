//! Parsers for formats that several agents read. They give the same results as the agents' JavaScript libraries.

pub mod frontmatter;
pub mod glob;
pub mod ignore_rules;
pub mod javascript;
#[cfg(test)]
pub mod testing;

use std::cell::Cell;

pub use javascript::{is_space, trim};

/// An input too costly to evaluate, with a short cause such as "it expands to more than 1024 alternatives".
#[derive(Debug, Clone, PartialEq)]
pub struct OverLimit(pub String);

impl OverLimit {
    /// Fails if `amount` exceeds `limit`, with the message "`subject` more than `limit` `unit`".
    pub fn check(amount: usize, limit: usize, subject: &str, unit: &str) -> Result<(), Self> {
        if amount > limit { Err(Self(format!("{subject} more than {limit} {unit}"))) } else { Ok(()) }
    }
}

/// The total cost of all patterns, in characters compared. Each pattern also has its own limit.
#[derive(Default)]
pub struct Work(Cell<usize>);

impl Work {
    /// One step costs about as much as looking at one folder entry.
    const COMPARISONS_PER_STEP: usize = 1000;

    pub fn add(&self, comparisons: usize) {
        self.0.set(self.0.get().saturating_add(comparisons));
    }

    /// The total in steps, which is the unit of the loader's work limit.
    pub fn load_steps(&self) -> usize {
        self.0.get() / Self::COMPARISONS_PER_STEP
    }
}
