//! npm package sources: `name@version`, and whether an installed version is good enough.

use nodejs_semver::{Range, Version};

use crate::harness::dialect::javascript;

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
///
/// `nodejs-semver` differs from npm only on ranges that are malformed or that nothing can meet, such as `2 - 1`.
pub fn satisfies(installed: &str, requested: Option<&str>) -> bool {
    match requested.filter(|text| !text.is_empty()).map(Range::parse) {
        Some(Ok(range)) => Version::parse(installed).is_ok_and(|version| range.satisfies(&version)),
        _ => !installed.is_empty(),
    }
}

#[cfg(test)]
mod tests;
