//! Rules about what the instructions say, and about snapshots and ignore entries.

pub(super) mod conflict;
pub mod dead_reference;
mod duplicate_text;
mod merge_markers;
mod secret_in_prompt;
pub mod stale_snapshot;
pub mod unused_ignore;

use super::rule::Rule;

/// Conflicts that a judge finds are also reported under this rule.
pub static CONFLICT: &Rule = &conflict::RULE;

pub static RULES: &[&Rule] = &[
    &conflict::RULE,
    &duplicate_text::RULE,
    &dead_reference::RULE,
    &merge_markers::RULE,
    &secret_in_prompt::RULE,
    &stale_snapshot::RULE,
    &unused_ignore::RULE,
];
