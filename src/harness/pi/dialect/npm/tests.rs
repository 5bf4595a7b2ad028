use proptest::prelude::*;

use super::*;
use crate::harness::dialect::testing::{assert_recorded, seeded, text_of};

#[test]
fn splits_as_pi_does() {
    assert_recorded(include_str!("../../../../../testdata/dialect/npm_specs.json"), |spec: &String| split_spec(spec));
}

#[test]
fn accepts_the_versions_that_pi_accepts() {
    let recorded = include_str!("../../../../../testdata/dialect/npm_ranges.json");
    assert_recorded(recorded, |(installed, range): &(String, Option<String>)| satisfies(installed, range.as_deref()));
}

const SYNTAX: &[&str] =
    &["0", "1", "18446744073709551615", ".", "x", "-", "+", " ", " - ", "||", "^", "~", ">", "<", "=", "v", "é", "@"];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_version_meets_a_range_that_lists_it(version in r"[0-3]\.[0-3]\.[0-3]", other in text_of(SYNTAX)) {
        for operator in ["", "^", "~", ">=", "<="] {
            let range = format!("{other} || {operator}{version}");
            prop_assert!(satisfies(&version, Some(&range)));
        }
    }

    #[test]
    fn splitting_loses_nothing(spec in text_of(SYNTAX)) {
        let (name, version) = split_spec(&spec);
        prop_assert_eq!(version.map_or(name.clone(), |version| format!("{name}@{version}")), spec.trim());
    }
}
