//! Matches globs as minimatch does with its default options, and expands the globs of a package manifest.
//!
//! We cannot use `globset`: it has no extglobs, POSIX classes or brace ranges, and its wildcards match hidden files.

mod braces;
mod class;
mod name;
mod walk;

use super::{OverLimit, Work};
use name::NamePattern;
pub use walk::{DirEntry, expand};

const MAX_PATTERN_BYTES: usize = 4096;
const MAX_ALTERNATIVES: usize = 1024;
const MAX_EXPANDED_BYTES: usize = 256 * 1024;
const MAX_NESTING: usize = 32;
/// The limit for matching one path. A typical pattern takes a few hundred steps.
const MAX_MATCH_STEPS: usize = 4_000_000;
const STEPS_PER_PARSED_BYTE: usize = 100;

/// A parsed minimatch pattern.
#[derive(Debug)]
pub struct Glob {
    negated: bool,
    alternatives: Vec<Vec<Segment>>,
}

impl Glob {
    pub fn new(pattern: &str, work: &Work) -> Result<Self, OverLimit> {
        if pattern.starts_with('#') {
            return Ok(Self { negated: false, alternatives: Vec::new() });
        }
        let positive = pattern.trim_start_matches('!');
        let alternatives = alternatives(positive, work)?
            .iter()
            .map(|text| simplify(split_path(text)).into_iter().map(Segment::parse).collect())
            .collect::<Result<_, _>>()?;
        Ok(Self { negated: (pattern.len() - positive.len()) % 2 == 1, alternatives })
    }

    /// Whether `path`, written with forward slashes, matches.
    pub fn matches(&self, path: &str, work: &Work) -> Result<bool, OverLimit> {
        let mut steps = Steps::default();
        let found = self.has_alternative_for(&split_path(path), &mut steps);
        work.add(steps.0);
        Ok(found? != self.negated)
    }

    fn has_alternative_for(&self, names: &[&str], steps: &mut Steps) -> Result<bool, OverLimit> {
        let mut reached = Vec::new();
        for segments in &self.alternatives {
            if path_matches(segments, names, &mut reached, steps)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// Expands braces, and adds the result's size to `work`, because parsing a pattern costs far more than matching it.
fn alternatives(pattern: &str, work: &Work) -> Result<Vec<String>, OverLimit> {
    let expanded = braces::expand(pattern);
    let bytes = expanded.as_ref().map_or(MAX_EXPANDED_BYTES, |texts| texts.iter().map(|text| text.len() + 8).sum());
    work.add(bytes * STEPS_PER_PARSED_BYTE);
    expanded
}

/// The part of a pattern between two slashes.
#[derive(Debug)]
enum Segment {
    Literal(String),
    Pattern(NamePattern),
    Globstar,
}

impl Segment {
    fn parse(text: &str) -> Result<Self, OverLimit> {
        if text == "**" {
            return Ok(Self::Globstar);
        }
        let pattern = NamePattern::parse(text)?;
        Ok(pattern.as_literal().map_or(Self::Pattern(pattern), Self::Literal))
    }

    fn accepts(&self, name: &str, steps: &mut Steps) -> Result<bool, OverLimit> {
        match self {
            Self::Literal(literal) => Ok(literal == name),
            Self::Pattern(pattern) => pattern.matches(name, steps),
            Self::Globstar => Ok(!name.starts_with('.')),
        }
    }
}

/// The work done so far on one path.
#[derive(Default)]
struct Steps(usize);

impl Steps {
    fn take(&mut self, count: usize) -> Result<(), OverLimit> {
        self.0 = self.0.saturating_add(count);
        OverLimit::check(self.0, MAX_MATCH_STEPS, "matching it takes", "steps")
    }
}

/// Splits a path at slashes. The first name is empty for an absolute path, and the last for a trailing slash.
fn split_path(path: &str) -> Vec<&str> {
    let mut names = Vec::from_iter(path.starts_with('/').then_some(""));
    names.extend(path.split('/').filter(|name| !name.is_empty()));
    if path.is_empty() || path.ends_with('/') {
        names.push("");
    }
    names
}

/// Cancels `name/..` and merges repeated `**`.
fn simplify(segments: Vec<&str>) -> Vec<&str> {
    let mut kept = Vec::new();
    for segment in segments {
        match (kept.last(), segment) {
            (Some(&"**"), "**") => {}
            (Some(&previous), "..") if !matches!(previous, "" | "." | ".." | "**") => drop(kept.pop()),
            _ => kept.push(segment),
        }
    }
    if kept.is_empty() { vec![""] } else { kept }
}

/// `reached[n]` is true if the segments read so far can match the first `n` names.
fn path_matches(
    segments: &[Segment],
    names: &[&str],
    reached: &mut Vec<bool>,
    steps: &mut Steps,
) -> Result<bool, OverLimit> {
    reached.clear();
    reached.resize(names.len() + 1, false);
    reached[0] = true;
    for (index, segment) in segments.iter().enumerate() {
        steps.take(reached.len())?;
        let is_globstar = matches!(segment, Segment::Globstar);
        if is_globstar {
            for (at, name) in names.iter().enumerate() {
                reached[at + 1] |= reached[at] && segment.accepts(name, steps)?;
            }
        }
        // A final `**` has to match something: `a/**` does not match `a`.
        if !is_globstar || index + 1 == segments.len() {
            for (at, name) in names.iter().enumerate().rev() {
                reached[at + 1] = reached[at] && segment.accepts(name, steps)?;
            }
            reached[0] = false;
        }
        if !reached.contains(&true) {
            return Ok(false);
        }
    }
    Ok(reached[names.len()] || (names.last() == Some(&"") && reached[names.len() - 1]))
}

#[cfg(test)]
mod tests;
