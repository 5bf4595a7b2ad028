//! Readers of text that know no agent.

pub mod json;
pub mod lexer;
pub mod markdown;
pub mod reference;
pub mod secrets;
pub mod visible;
