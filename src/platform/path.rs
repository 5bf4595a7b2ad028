//! Path functions that use the current platform's [`Style`].

use super::Style;

const NATIVE: Style = Style::NATIVE;

pub fn from_os(path: &std::path::Path) -> String {
    NATIVE.plain(&path.to_string_lossy())
}

pub fn join(folder: &str, rest: &str) -> String {
    NATIVE.join(folder, rest)
}

pub fn resolve(base: &str, path: &str) -> String {
    NATIVE.resolve(base, path)
}

pub fn expand(path: &str, home: Option<&str>) -> String {
    NATIVE.expand(path, home)
}

/// The folder that holds `path`; a root is its own parent.
pub fn parent(path: &str) -> &str {
    NATIVE.split(path).map_or(path, |(folder, _)| folder)
}

pub fn name(path: &str) -> &str {
    NATIVE.split(path).map_or("", |(_, name)| name)
}

/// `path`, then each folder above it.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| NATIVE.split(path).map(|(folder, _)| folder))
}

pub fn key(path: &str) -> String {
    NATIVE.key(path).into_owned()
}

pub fn equal(left: &str, right: &str) -> bool {
    NATIVE.key(left) == NATIVE.key(right)
}

/// Converts a name to one letter case, for comparing names as a case-insensitive disk does. Converts to upper case
/// first, so that the long s (U+017F) matches `s`.
pub fn fold_case(name: &str) -> String {
    name.to_uppercase().to_lowercase()
}

/// Whether macOS or Windows may treat `name` as the same name as `known`.
pub fn is_spelling_of(known: &str, name: &str) -> bool {
    if name.is_ascii() { known.eq_ignore_ascii_case(name) } else { fold_case(known) == fold_case(name) }
}

pub fn contains(folder: &str, path: &str) -> bool {
    NATIVE.contains(folder, path)
}

pub fn relative(from: &str, to: &str) -> String {
    NATIVE.relative(from, to)
}

pub fn forward_slashes(path: &str) -> String {
    NATIVE.forward_slashes(path)
}
