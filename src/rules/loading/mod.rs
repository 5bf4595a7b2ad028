//! Rules about files and settings that do not load as intended.

mod broken_settings;
mod broken_symlink;
mod cut_description;
mod dropped_skill;
mod false_root;
mod ignored_skill;
mod lost_import;
mod misread_frontmatter;
pub mod other_harness;
mod path_as_text;
mod replaced_append;
mod rewording;
pub mod shadowed_file;
mod skill_collision;
mod skill_limits;
mod stray_parent_file;
mod trust_gap;
mod unexpanded_import;
mod unmatched_pattern;
mod unopenable_skills;
mod unread_file;
mod unsupported_file;
mod would_not_start;
mod wrong_case;
mod wrong_encoding;

use super::rule::Rule;

pub static RULES: &[&Rule] = &[
    &shadowed_file::RULE,
    &broken_symlink::RULE,
    &replaced_append::RULE,
    &stray_parent_file::RULE,
    &false_root::RULE,
    &unexpanded_import::RULE,
    &lost_import::RULE,
    &wrong_encoding::RULE,
    &wrong_case::RULE,
    &unsupported_file::RULE,
    &dropped_skill::RULE,
    &ignored_skill::RULE,
    &skill_collision::RULE,
    &cut_description::RULE,
    &misread_frontmatter::RULE,
    &skill_limits::RULE,
    &unopenable_skills::RULE,
    &unmatched_pattern::RULE,
    &broken_settings::RULE,
    &path_as_text::RULE,
    &other_harness::RULE,
    &trust_gap::RULE,
    &unread_file::RULE,
    &would_not_start::RULE,
];
