//! Rules about files and settings that do not load as intended.

mod files;
pub mod other_harness;
mod replaced_append;
mod rewording;
pub mod shadowed_file;
mod skill_collision;
mod skills;
mod stray_parent_file;
mod trust_gap;
mod unexpanded_import;
mod unmatched_pattern;
pub mod unread_file;
mod would_not_start;
mod wrong_encoding;

use super::rule::Rule;

pub static RULES: &[&Rule] = &[
    &shadowed_file::RULE,
    &files::BROKEN_SYMLINK,
    &replaced_append::RULE,
    &stray_parent_file::RULE,
    &files::FALSE_ROOT,
    &unexpanded_import::RULE,
    &files::LOST_IMPORT,
    &wrong_encoding::RULE,
    &files::WRONG_CASE,
    &files::UNSUPPORTED_FILE,
    &skills::DROPPED_SKILL,
    &skills::IGNORED_SKILL,
    &skill_collision::RULE,
    &skills::CUT_DESCRIPTION,
    &skills::MISREAD_FRONTMATTER,
    &skills::SKILL_LIMITS,
    &skills::UNOPENABLE_SKILLS,
    &unmatched_pattern::RULE,
    &files::BROKEN_SETTINGS,
    &files::PATH_AS_TEXT,
    &other_harness::RULE,
    &trust_gap::RULE,
    &unread_file::RULE,
    &would_not_start::RULE,
];
