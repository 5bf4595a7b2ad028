//! Rules about files and settings that do not load as intended.

mod dropped;
mod files;
mod rewording;
pub mod shadowed_file;
mod signposts;
mod skills;
pub mod startup;
mod unexpanded_import;

use super::rule::Rule;

pub static RULES: &[&Rule] = &[
    &shadowed_file::RULE,
    &files::BROKEN_SYMLINK,
    &files::REPLACED_APPEND,
    &files::STRAY_PARENT_FILE,
    &files::FALSE_ROOT,
    &unexpanded_import::RULE,
    &files::LOST_IMPORT,
    &files::WRONG_ENCODING,
    &files::WRONG_CASE,
    &files::UNSUPPORTED_FILE,
    &dropped::DROPPED_FILE,
    &skills::DROPPED_SKILL,
    &dropped::DEPENDENCY_SKILL,
    &skills::IGNORED_SKILL,
    &skills::SKILL_COLLISION,
    &skills::CUT_DESCRIPTION,
    &skills::MISREAD_FRONTMATTER,
    &skills::SKILL_LIMITS,
    &skills::UNOPENABLE_SKILLS,
    &files::UNMATCHED_PATTERN,
    &files::BROKEN_SETTINGS,
    &dropped::IGNORED_SETTING,
    &files::PATH_AS_TEXT,
    &startup::OTHER_HARNESS,
    &startup::TRUST_GAP,
    &startup::UNREAD_FILE,
    &startup::WOULD_NOT_START,
];
