//! Works out what an agent would load, skip and send. Other modules check and format the result.
//!
//! Each agent has a subfolder and a line in [`registry`]. The other files here are shared by the agents.

mod any_case;
mod broken_link;
mod capabilities;
mod claude_code;
mod codex;
pub mod dialect;
mod dropped;
mod excerpt;
mod interface;
mod load;
mod loader;
pub mod near_miss;
pub mod other_agents;
pub mod other_tools;
mod outline;
mod pi;
mod reading;
pub mod registry;
mod script;
mod skill_header;
mod tiny_agent;
mod user_setup;
mod why;

pub use interface::{
    Addition, Agent, Completion, Extent, FirstRequest, Flags, Given, GivenFlag, Harness, Need, Release, ReleaseFlag,
    Rendered, Session, Startup, Visit,
};
pub use load::{explain, expose, load, review};
pub use loader::Loader;
pub use near_miss::is_installed;
pub use reading::add_further_reading;
pub use user_setup::UserSetup;
pub use why::{skills_named, why, why_unlisted};
#[cfg(any(test, fuzzing))]
pub use {dialect::ignore_rules, pi::dialect::git_source};
