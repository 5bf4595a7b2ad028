//! Rules about size limits, set by the project's policy or by the agent.

mod cut_file;
pub mod file_too_large;
pub mod prompt_too_large;

pub use file_too_large::is_for_people;
pub use prompt_too_large::has_room;

use super::rule::Rule;

/// The warning to add to any advice about moving rules into a skill.
pub const SKILL_CAVEAT: &str = "The model may not read a skill, so keep the rules that must always hold in the file.";

pub static RULES: &[&Rule] =
    &[&file_too_large::RULE, &prompt_too_large::RULE, &cut_file::RULE, &cut_file::CUT_SKILL_LIST];
