//! Finds files that give one setting two values, or that order and forbid the same words.
//! `docs/conflicts.md` describes the method and the files in `data/`.
//!
//! 1. Text becomes `words`. A `sentence` marks its `cues` and finds its matches in the `catalogue`, both by `phrases`.
//! 2. A value in its sentence and `context` is a `claim`. Its `subject`, `stance` and `strength` make a `statement`.
//! 3. A `reading` holds a file's statements and its orders for `negation`, and `compare` sets two side by side.

mod catalogue;
mod claim;
mod compare;
mod context;
mod cues;
mod negation;
mod phrases;
mod reading;
mod rule;
mod sentence;
mod stance;
mod statement;
mod strength;
mod subject;
#[cfg(test)]
mod tests;
mod words;

pub use rule::RULE;

/// Builds the catalogue and the cues, by reading a line.
pub fn warm_up() {
    let text = "Use npm.";
    reading::Reading::new(text, &crate::text::markdown::Markdown::parse(text));
}
