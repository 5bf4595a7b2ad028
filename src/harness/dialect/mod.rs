//! The small languages that several agents read, as pure functions that agree with the JavaScript libraries for them.

pub mod frontmatter;
pub mod glob;
pub mod javascript;
#[cfg(test)]
pub mod testing;
pub mod wildcard;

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
