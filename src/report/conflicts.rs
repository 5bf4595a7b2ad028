//! How a judge was asked.

pub struct Hearing {
    pub requests: usize,
    /// Of all requests, in o200k_base.
    pub tokens: usize,
    pub answered: usize,
    /// Pairs that the judge named and whose quotes are not at their lines.
    pub dropped: usize,
    /// Why not all requests were answered.
    pub failure: Option<String>,
}
