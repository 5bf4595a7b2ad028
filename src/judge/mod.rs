//! Asks a program that the user chose (the judge) to find conflicts, and verifies the quotes in its answer.

mod answer;
mod program;
mod question;

pub use answer::read;
pub use program::Program;
pub use question::pack;
pub use question::{File, Question};
