//! Rules about what a repository can do to the person who opens it.

mod displaces_skill;
mod forged_tag;
mod hidden_order;
mod hidden_text;
mod inherited_trust;
mod installs_package;
mod link_leaves_repo;
mod orders;
mod other_agent;
mod project_resource;
mod redirects;
mod replaces_prompt;
mod risky_order;
mod runs_code;
pub mod scan;
mod shipped_history;
mod texts;
mod unknown_setting;

use super::rule::Rule;

pub static RULES: &[&Rule] = &[
    &link_leaves_repo::RULE,
    &hidden_text::RULE,
    &hidden_order::RULE,
    &risky_order::RULE,
    &forged_tag::RULE,
    &runs_code::RULE,
    &installs_package::RULE,
    &redirects::RULE,
    &replaces_prompt::RULE,
    &displaces_skill::RULE,
    &shipped_history::RULE,
    &unknown_setting::RULE,
    &project_resource::RULE,
    &inherited_trust::RULE,
    &other_agent::RULE,
];
