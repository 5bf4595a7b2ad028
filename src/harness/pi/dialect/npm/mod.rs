//! npm package sources: `name@version`, and whether an installed version is good enough.

mod range;

use semver::Version;

use crate::harness::dialect::javascript;
use range::Range;

/// npm reads nothing longer as a version.
const MAX_VERSION_LENGTH: usize = 256;

/// The name and the version in what follows `npm:`.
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

/// Whether pi keeps the installed version. Whatever is not a valid range counts as a tag, which any version meets.
pub fn satisfies(installed: &str, requested: Option<&str>) -> bool {
    match requested.filter(|text| !text.is_empty()).and_then(Range::parse) {
        Some(range) => parse_version(installed).is_some_and(|version| range.contains(&version)),
        None => !installed.is_empty(),
    }
}

fn parse_version(text: &str) -> Option<Version> {
    let trimmed = javascript::trim(text);
    Version::parse(trimmed.strip_prefix('v').unwrap_or(trimmed)).ok().filter(|_| text.len() <= MAX_VERSION_LENGTH)
}

#[cfg(test)]
mod tests;
