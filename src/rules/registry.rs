//! The registry of rules. Each folder lists its own.

use super::rule::Rule;
use super::{content, loading, security, size};
use crate::phrase;

/// All rules, in the order of `docs/rules.md`.
pub fn all() -> impl Iterator<Item = &'static Rule> {
    [loading::RULES, content::RULES, security::RULES, size::RULES].into_iter().flatten().copied()
}

pub fn ids() -> Vec<&'static str> {
    all().map(|rule| rule.id).collect()
}

pub fn find(id: &str) -> Result<&'static Rule, String> {
    all().find(|rule| rule.id == id).ok_or_else(|| phrase::no_such("rule", id, &ids()))
}
