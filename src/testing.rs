//! Helpers shared by the unit tests.

use proptest::test_runner::{Config, RngSeed};

/// Test settings that generate the same cases on every run, so that a failure can be repeated.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() }
}
