//! Runs a command: on one folder or many, for one agent or several. It prints nothing.

pub mod audit;
pub mod budget;
pub mod check;
pub mod compare;
pub mod conflicts;
pub mod diff;
mod disclosure;
pub mod editor;
pub mod file_budget;
pub mod files;
mod launch;
pub mod patch;
pub mod prompt;
pub mod request;
mod search;
mod survey;

pub use disclosure::{Audience, disclose};
pub use launch::Choice;
