//! Parses npm package sources (`name@version`), and checks whether an installed version satisfies one.

use nodejs_semver::{Range, Version};

use crate::harness::dialect::javascript;

/// Splits the text after `npm:` into the package's name and version.
pub fn split_spec(spec: &str) -> (String, Option<String>) {
    let spec = javascript::trim(spec);
    let unscoped = spec.strip_prefix('@').unwrap_or(spec);
    match unscoped.split_once('@') {
        Some((name, version)) if !name.is_empty() && javascript::is_one_line(version) => {
            (spec[..spec.len() - version.len() - 1].to_owned(), Some(version.to_owned()))
        }
        _ => (spec.to_owned(), None),
    }
}

/// Whether pi keeps the installed version. Text that is not a valid range is a tag, which any version satisfies.
///
/// `nodejs-semver` differs from npm only on ranges that are malformed or that match nothing, such as `2 - 1`.
pub fn satisfies(installed: &str, requested: Option<&str>) -> bool {
    match requested.filter(|text| !text.is_empty()).map(Range::parse) {
        Some(Ok(range)) => Version::parse(installed).is_ok_and(|version| range.satisfies(&version)),
        _ => !installed.is_empty(),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::harness::dialect::testing::{assert_recorded, seeded, text_of};

    #[test]
    fn splits_as_pi_does() {
        assert_recorded(include_str!("../../../../testdata/dialect/npm_specs.json"), |spec: &String| split_spec(spec));
    }

    #[test]
    fn accepts_the_versions_that_pi_accepts() {
        let recorded = include_str!("../../../../testdata/dialect/npm_ranges.json");
        assert_recorded(recorded, |(installed, range): &(String, Option<String>)| {
            satisfies(installed, range.as_deref())
        });
    }

    const SYNTAX: &[&str] = &[
        "0",
        "1",
        "18446744073709551615",
        ".",
        "x",
        "-",
        "+",
        " ",
        " - ",
        "||",
        "^",
        "~",
        ">",
        "<",
        "=",
        "v",
        "é",
        "@",
    ];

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
}
