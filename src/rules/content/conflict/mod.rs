//! Finds files that give one setting two values, or that require and forbid the same thing. `docs/conflicts.md`
//! describes the method and the files in `data/`.
//!
//! 1. Text is split into `words`. Each `sentence` is matched against the `phrases` of the `cues` and the `catalogue`.
//! 2. A value in its sentence and `context` is a `claim`. Its `subject`, `stance` and `strength` make a `statement`.
//! 3. A `reading` holds a file's statements and its instructions for `negation`. `compare` compares two readings.

mod catalogue;
mod claim;
mod compare;
mod context;
mod cue_bits;
mod cues;
mod data;
mod phrases;
mod reading;
mod rule;
mod sentence;
mod stance;
mod statement;
mod strength;
#[cfg(test)]
mod tests;
mod words;

pub use rule::RULE;

/// Parses a sample line to force the lazy catalogue and cue tables to load.
pub fn warm_up() {
    let text = "Use npm.";
    reading::Reading::new(text, &crate::text::markdown::Markdown::parse(text));
}
