//! Rules about what a repository can do to the person who opens it.

pub mod behavior;
mod capabilities;
mod forged_tag;
mod hidden_text;
pub mod hostile_code;
mod inherited_trust;
mod link_leaves_repo;
mod orders;
mod other_agent;
mod reaches_credentials;
pub mod scan;
mod texts;

use super::rule::Rule;

pub static RULES: &[&Rule] = &[
    &link_leaves_repo::RULE,
    &reaches_credentials::RULE,
    &hostile_code::RULE,
    &hidden_text::RULE,
    &orders::HIDDEN_ORDER,
    &orders::RISKY_ORDER,
    &forged_tag::RULE,
    &capabilities::RUNS_CODE,
    &capabilities::INSTALLS_PACKAGE,
    &capabilities::REDIRECTS,
    &capabilities::REPLACES_PROMPT,
    &capabilities::DISPLACES_SKILL,
    &capabilities::SHIPPED_HISTORY,
    &capabilities::UNKNOWN_SETTING,
    &capabilities::PROJECT_RESOURCE,
    &inherited_trust::RULE,
    &other_agent::RULE,
];
