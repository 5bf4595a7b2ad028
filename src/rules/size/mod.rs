//! Rules about size limits, set by the project's policy or by the agent.

mod cut_file;
mod file_too_large;
pub mod prompt_too_large;

pub use prompt_too_large::has_room;

use super::rule::Rule;

pub static RULES: &[&Rule] =
    &[&file_too_large::RULE, &prompt_too_large::RULE, &cut_file::RULE, &cut_file::CUT_SKILL_LIST];
