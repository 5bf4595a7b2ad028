//! Matches patterns as the npm package `ignore` does. pi uses it for the ignore files in a skill scan, and Claude Code
//! for the `paths` of a rule.
//!
//! We cannot use the `ignore` crate: it reads braces as alternatives, has no POSIX classes, and its matcher is
//! immutable, so each new file would recompile the rules of all earlier ones.

mod pattern;

use rustc_hash::FxHashMap;

use crate::harness::dialect::{OverLimit, Work, javascript};
use pattern::{Pattern, SLASH, fold_case};

const MAX_RULES: usize = 500_000;
const MAX_TOTAL_BYTES: usize = 16 << 20;
/// Limits the cost of one match, since a path is tested against the rules of every folder above it.
const MAX_FOLDER_BYTES: usize = 128 << 10;

/// The rules collected so far in one scan.
#[derive(Debug, Default)]
pub struct IgnoreRules {
    /// The rules by the case-folded folder that they apply to. The key is empty or ends in a slash.
    folders: FxHashMap<Vec<u16>, FolderRules>,
    count: usize,
    bytes: usize,
}

/// The line that excludes a path or a folder above it.
#[derive(Debug, Clone, PartialEq)]
pub struct IgnoredBy {
    pub file: usize,
    pub line: usize,
    /// The line as written in the ignore file.
    pub pattern: String,
}

#[derive(Debug, Default)]
struct FolderRules {
    rules: Vec<Rule>,
    bytes: usize,
}

#[derive(Debug)]
struct Rule {
    order: usize,
    negated: bool,
    pattern: Pattern,
    origin: IgnoredBy,
}

impl IgnoreRules {
    /// Adds the rules of one file as pi does. `text` keeps its BOM. `prefix` is its folder, such as `sub/dir/`, or empty.
    pub fn add(&mut self, text: &str, prefix: &str, file: usize) -> Result<(), OverLimit> {
        for (index, line) in text.lines().enumerate() {
            if let Some(rewritten) = rewrite(line, prefix) {
                self.add_rule(&rewritten, IgnoredBy { file, line: index + 1, pattern: line.to_owned() })?;
            }
        }
        Ok(())
    }

    /// Adds one rule as it is written.
    pub fn add_rule(&mut self, written: &str, origin: IgnoredBy) -> Result<(), OverLimit> {
        self.count += 1;
        self.bytes += written.len();
        OverLimit::check(self.count, MAX_RULES, "the ignore files have", "rules")?;
        OverLimit::check(self.bytes, MAX_TOTAL_BYTES, "the ignore files have", "bytes of rules")?;

        let (negated, rule) = written.strip_prefix('!').map_or((false, written), |rule| (true, rule));
        self.push(rule, negated, origin.clone())?;
        // Three stars also match an empty name, so `a/***` covers `a/` itself, as in rsync.
        let folder = rule.trim_end_matches('*');
        if rule.ends_with("***") && folder.ends_with('/') {
            self.push(&format!("/{}", folder.trim_start_matches('/')), negated, origin)?;
        }
        Ok(())
    }

    fn push(&mut self, rule: &str, negated: bool, origin: IgnoredBy) -> Result<(), OverLimit> {
        let Some((folder, pattern)) = Pattern::parse(rule) else { return Ok(()) };
        let bytes = rule.len().saturating_sub(folder.len());
        let folder = self.folders.entry(folder).or_default();
        folder.bytes += bytes;
        OverLimit::check(folder.bytes, MAX_FOLDER_BYTES, "one folder has", "bytes of ignore rules")?;
        folder.rules.push(Rule { order: self.count, negated, pattern, origin });
        Ok(())
    }

    /// The rule that ignores `relative_path` or a folder above it. The path of a folder must end in a slash.
    pub fn ignored(&self, relative_path: &str, work: &Work) -> Option<IgnoredBy> {
        if self.folders.is_empty() {
            return None;
        }
        let path: Vec<u16> = relative_path.encode_utf16().map(fold_case).collect();
        let names: Vec<&[u16]> = path.split(|&unit| unit == SLASH).collect();
        let mut in_force = Vec::new();
        let mut folder_end = 0;
        for (depth, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            in_force.extend(self.folders.get(&path[..folder_end]).map(|folder| (depth, &folder.rules)));
            folder_end += name.len() + 1;
            let is_folder = depth + 1 < names.len();
            let matching = in_force.iter().filter_map(|&(from, rules)| {
                rules.iter().rfind(|rule| rule.pattern.matches(&names[from..=depth], is_folder, work))
            });
            if let Some(rule) = matching.max_by_key(|rule| rule.order).filter(|rule| !rule.negated) {
                return Some(rule.origin.clone());
            }
        }
        None
    }
}

/// The line as pi rewrites it, or `None` if it is not a rule. pi does not escape `prefix`, so it acts as a pattern.
fn rewrite(line: &str, prefix: &str) -> Option<String> {
    let is_rule = |text: &str| !text.is_empty() && !text.starts_with('#');
    if !is_rule(javascript::trim(line)) {
        return None;
    }
    let (sign, body) = match line.strip_prefix('!') {
        Some(body) => ("!", body),
        None if line.starts_with(r"\!") => ("", &line[1..]),
        None => ("", line),
    };
    let rewritten = [sign, prefix, body.strip_prefix('/').unwrap_or(body)].concat();
    (is_rule(&rewritten) && !rewritten.bytes().all(|byte| byte == b' ')).then_some(rewritten)
}

#[cfg(test)]
mod tests;
