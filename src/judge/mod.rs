//! Asks a program that the user named for conflicts of meaning, and believes only what can be checked.

mod answer;
mod program;
mod question;

pub use answer::read;
pub use program::Program;
pub use question::{File, Question};
