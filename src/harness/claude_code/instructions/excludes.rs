//! Applies `claudeMdExcludes`, a list of globs that are matched against each instruction file's absolute path.

use std::sync::Arc;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::harness::Loader;
use crate::harness::claude_code::launch::Launch;
use crate::model::{Cause, Location, MisreadingKind, Skip};
use crate::phrase;
use crate::platform::{Style, path};

pub const MAX_PATTERNS: usize = 200;
const MAX_PATTERN_BYTES: usize = 512;

pub struct Excludes(Vec<(Arc<GlobSet>, Location)>);

impl Excludes {
    pub fn read(launch: &Launch, loader: &mut Loader) -> Self {
        let mut patterns = Vec::new();
        for (index, item) in launch.settings.items(&["claudeMdExcludes"]).iter().enumerate() {
            let (pattern, place) = (item.text().unwrap_or_default(), item.place().unquoted());
            if index >= MAX_PATTERNS || pattern.len() > MAX_PATTERN_BYTES {
                let cause = format!(
                    "`claudeMdExcludes` is over the limit of {MAX_PATTERNS} patterns, or {MAX_PATTERN_BYTES} bytes \
                     for one pattern"
                );
                loader.over_limit(place, cause, "Use fewer and shorter patterns.");
                break;
            }
            if !pattern.starts_with("**") && !pattern.starts_with('{') && !Style::NATIVE.is_absolute(&pattern) {
                report_relative(&pattern, place, loader);
            } else if let Some(glob) = launch.claude.globs.get(&pattern, || compile(&pattern)) {
                patterns.push((glob, place));
            }
        }
        Self(patterns)
    }

    pub fn skip(&self, file: &str, loader: &mut Loader) -> Option<Skip> {
        if !loader.spend(self.0.len(), || Location::file(file)) {
            return None;
        }
        let (_, place) = self.0.iter().find(|(glob, _)| glob.is_match(path::forward_slashes(file)))?;
        let skip =
            Skip::new(Cause::Disabled, "a pattern in `claudeMdExcludes` matches it", "Remove or narrow the pattern.");
        Some(skip.by(place.clone()))
    }
}

/// Whether a pattern matches the instruction files in a typical user's `~/.claude`.
pub fn reaches_user(pattern: &str) -> bool {
    let homes = ["/home/user", "/Users/user", "/root", "C:/Users/user"];
    let mut files =
        homes.iter().flat_map(|home| ["CLAUDE.md", "rules/a.md"].map(|name| format!("{home}/.claude/{name}")));
    pattern.len() <= MAX_PATTERN_BYTES && compile(pattern).is_some_and(|glob| files.any(|file| glob.is_match(file)))
}

/// Unlike in minimatch, wildcards here match names that start with a dot.
fn compile(pattern: &str) -> Option<Arc<GlobSet>> {
    let glob = GlobBuilder::new(pattern).literal_separator(true).empty_alternates(true).build().ok()?;
    GlobSetBuilder::new().add(glob).build().ok().map(Arc::new)
}

fn report_relative(pattern: &str, place: Location, loader: &mut Loader) {
    let message = format!(
        "`{}` in `claudeMdExcludes` excludes nothing: patterns are matched against absolute paths, and `~` is not expanded",
        phrase::clip(pattern, 200)
    );
    let fix =
        "Write the file's absolute path, or start the pattern with `**/` and enough folders to match only that file.";
    loader.misreading(MisreadingKind::UnmatchedPattern, vec![place], message, fix);
}
