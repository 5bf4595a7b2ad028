//! Text parsers that do not depend on any agent.

pub mod credentials;
pub mod json;
pub mod lexer;
pub mod markdown;
pub mod secrets;
pub mod visible;

/// Whether a list of words, separated by white space, has this word.
pub fn is_one_of(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}
