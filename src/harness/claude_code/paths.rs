//! Matches the `paths` of a rule or a skill against a file. They are `.gitignore` patterns, with braces.

use crate::harness::Loader;
use crate::harness::dialect::ignore_rules::{IgnoreRules, IgnoredBy};
use crate::harness::dialect::{OverLimit, Work, trim};
use crate::model::Location;
use crate::platform::path;

const MAX_ALTERNATIVES: usize = 1024;
const MAX_PATTERN_BYTES: usize = 4096;

/// The pattern, as written in the file `owner`, that matches `file`. The patterns are relative to the folder `base`.
pub fn matching(written: &[String], owner: &str, base: &str, file: &str, loader: &mut Loader) -> Option<String> {
    if !path::contains(base, file) || loader.is_exhausted() {
        return None;
    }
    let rules = match compile(written) {
        Ok(rules) => rules,
        Err(OverLimit(cause)) => {
            loader.over_limit(Location::file(owner), cause, "Use fewer or shorter patterns.");
            return None;
        }
    };
    let work = Work::default();
    let rule = rules.ignored(&path::forward_slashes(&path::relative(base, file)), &work);
    loader.spend(work.load_steps() + written.len(), || Location::file(owner));
    rule.map(|rule| rule.pattern)
}

pub fn compile(written: &[String]) -> Result<IgnoreRules, OverLimit> {
    let mut rules = IgnoreRules::default();
    for pattern in written {
        for alternative in alternatives(pattern)? {
            let rule = alternative.strip_suffix("/**").unwrap_or(&alternative);
            if !trim(rule).is_empty() && !rule.starts_with('#') {
                rules.add_rule(rule, IgnoredBy { file: 0, line: 0, pattern: pattern.clone() })?;
            }
        }
    }
    Ok(rules)
}

/// Expands the braces of a pattern. Unlike a shell, Claude Code has no ranges, and a list ends at the first `}`.
fn alternatives(pattern: &str) -> Result<Vec<String>, OverLimit> {
    OverLimit::check(pattern.len(), MAX_PATTERN_BYTES, "a pattern has", "bytes")?;
    let (mut done, mut pending) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(text) = pending.pop() {
        match first_list(&text) {
            Some((before, list, after)) => {
                pending.extend(list.rsplit(',').map(|item| [before, trim(item), after].concat()));
            }
            None => done.push(text),
        }
        OverLimit::check(done.len() + pending.len(), MAX_ALTERNATIVES, "a pattern expands to", "alternatives")?;
    }
    Ok(done)
}

/// Splits `text` into what comes before, inside and after its first pair of braces.
fn first_list(text: &str) -> Option<(&str, &str, &str)> {
    let (before, rest) = text.split_once('{')?;
    let (list, after) = rest.split_once('}')?;
    (!list.is_empty()).then_some((before, list, after))
}
