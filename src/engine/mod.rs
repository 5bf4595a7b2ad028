//! Runs a command.

pub mod survey;
