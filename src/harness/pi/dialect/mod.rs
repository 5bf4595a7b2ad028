//! The small languages that only pi reads, as pure functions that agree with the JavaScript libraries it uses.

pub mod git_source;
pub mod ignore_rules;
pub mod npm;
