//! Test helpers for the parsers in this module.

use std::fmt::Debug;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde::de::DeserializeOwned;

/// Checks rows of `[input, answer]` whose answers were recorded from pi 1.10.0 and its libraries on Node 24.
pub fn assert_recorded<I, A>(json: &str, answer: impl Fn(&I) -> A)
where
    I: DeserializeOwned + Debug,
    A: DeserializeOwned + Debug + PartialEq,
{
    let rows: Vec<(I, A)> = serde_json::from_str(json).unwrap();
    assert!(!rows.is_empty());
    for (input, recorded) in rows {
        assert_eq!(answer(&input), recorded, "{input:?}");
    }
}

pub fn seeded() -> Config {
    Config { cases: 512, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Generates text from pieces of syntax, which tests more of a parser than random characters would.
pub fn text_of(pieces: &'static [&'static str]) -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(pieces), 0..16).prop_map(|pieces| pieces.concat())
}
