//! Rules about what the instructions say.

pub mod conflict;
