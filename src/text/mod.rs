//! Text parsers that do not depend on any agent.

pub mod credentials;
pub mod json;
pub mod lexer;
pub mod markdown;
pub mod secrets;
pub mod visible;
