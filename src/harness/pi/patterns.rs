//! The patterns in settings and manifests that enable and disable resources.

use itertools::Itertools;

use super::settings::Item;
use super::setup::Pi;
use super::version::Feature;
use crate::harness::Loader;
use crate::harness::dialect::glob::Glob;
use crate::harness::dialect::{OverLimit, Work};
use crate::model::{Cause, MisreadingKind, Skip};
use crate::phrase;
use crate::platform::path;

#[derive(Clone, Copy, PartialEq)]
enum Sign {
    /// `glob` keeps only the files that match.
    Only,
    /// `!glob` excludes the files that match.
    Not,
    /// `+path` includes this exact path, even if a glob excludes it.
    Add,
    /// `-path` excludes this exact path.
    Remove,
}

enum Test {
    Glob(Glob),
    Exact(String),
    TooCostly,
}

struct Pattern {
    sign: Sign,
    test: Test,
    item: Item,
    /// Whether it has matched any file, or `None` if it has not been tested on one yet.
    matched: Option<bool>,
}

pub enum Verdict {
    On,
    /// Enabled only because of a `+path` pattern.
    Restored,
    Off(Skip),
}

pub struct Patterns(Vec<Pattern>);

pub fn has_sign(entry: &str) -> bool {
    entry.starts_with(['!', '+', '-'])
}

pub fn has_wildcard(entry: &str) -> bool {
    entry.contains(['*', '?'])
}

/// The forms of one file's path that patterns are tested against.
struct Forms {
    paths: Vec<String>,
    /// Bare names, which only globs are tested against.
    names: Vec<String>,
}

impl Forms {
    fn of(file: &str, base: &str) -> Self {
        if file.starts_with(super::setup::BUILT_IN) {
            return Self { paths: vec![file.to_owned()], names: Vec::new() };
        }
        let subjects = if path::name(file) == "SKILL.md" { vec![file, path::parent(file)] } else { vec![file] };
        Self {
            paths: subjects
                .iter()
                .flat_map(|subject| [path::relative(base, subject), path::forward_slashes(subject)])
                .collect(),
            names: subjects.iter().map(|subject| path::name(subject).to_owned()).collect(),
        }
    }
}

impl Pattern {
    fn new(pi: &Pi, loader: &mut Loader, item: Item) -> Self {
        let (sign, text) = match item.text.split_at_checked(1) {
            Some(("!", rest)) => (Sign::Not, rest),
            Some(("+", rest)) => (Sign::Add, rest),
            Some(("-", rest)) => (Sign::Remove, rest),
            _ => (Sign::Only, item.text.as_str()),
        };
        let expand = |text: &str| {
            path::forward_slashes(&if pi.has(Feature::PatternExpansion) {
                path::expand(text, pi.home())
            } else {
                text.to_owned()
            })
        };
        let test = match sign {
            Sign::Add | Sign::Remove => {
                Test::Exact(expand(text.strip_prefix("./").or(text.strip_prefix(".\\")).unwrap_or(text)))
            }
            _ if !loader.spend(1, || item.json.place()) => Test::TooCostly,
            Sign::Only | Sign::Not => {
                let work = Work::default();
                let glob = Glob::new(&expand(text), &work);
                loader.spend(work.load_steps(), || item.json.place());
                glob.map_or_else(|cost| too_costly(loader, &item, &cost), Test::Glob)
            }
        };
        Self { sign, test, item, matched: None }
    }

    fn matches(&mut self, loader: &mut Loader, forms: &Forms) -> bool {
        if !loader.spend(1, || self.item.json.place()) {
            return false;
        }
        let work = Work::default();
        let found = match &self.test {
            Test::Glob(glob) => forms
                .paths
                .iter()
                .chain(&forms.names)
                .map(|form| glob.matches(form, &work))
                .find(|found| *found != Ok(false)),
            Test::Exact(exact) => Some(Ok(forms.paths.contains(exact))),
            Test::TooCostly => None,
        };
        loader.spend(work.load_steps(), || self.item.json.place());
        if let Some(Err(cost)) = &found {
            self.test = too_costly(loader, &self.item, cost);
        }
        self.matched = self.matched.max(Some(found == Some(Ok(true))));
        found == Some(Ok(true))
    }

    fn skip(&self) -> Skip {
        let reason = format!("the pattern \"{}\" disables it", self.item.text);
        Skip::new(Cause::Disabled, reason, "Remove or narrow that pattern.").by(self.item.json.place())
    }
}

pub fn too_costly_pattern(loader: &mut Loader, item: &Item, OverLimit(cause): &OverLimit) {
    loader.over_limit(item.json.place(), format!("a pattern is too costly to check: {cause}"), "Simplify the pattern.");
}

fn too_costly(loader: &mut Loader, item: &Item, cost: &OverLimit) -> Test {
    too_costly_pattern(loader, item, cost);
    Test::TooCostly
}

impl Patterns {
    pub fn new(pi: &Pi, loader: &mut Loader, items: impl IntoIterator<Item = Item>) -> Self {
        Self(items.into_iter().map(|item| Pattern::new(pi, loader, item)).collect())
    }

    /// Decides whether a file that a settings or manifest list includes is enabled. All four kinds of pattern apply, in
    /// any order.
    pub fn judge_listed(&mut self, loader: &mut Loader, file: &str, base: &str) -> Verdict {
        self.judge(loader, file, base, true)
    }

    /// Decides whether a file that pi finds in a default folder is enabled. Globs without a `!` do not apply.
    pub fn judge_found(&mut self, loader: &mut Loader, file: &str, base: &str) -> Verdict {
        self.judge(loader, file, base, false)
    }

    fn judge(&mut self, loader: &mut Loader, file: &str, base: &str, with_plain_globs: bool) -> Verdict {
        if self.0.is_empty() || loader.is_exhausted() {
            return Verdict::On;
        }
        let forms = Forms::of(file, base);
        let counts = |pattern: &Pattern| with_plain_globs || pattern.sign != Sign::Only;
        let hits: Vec<bool> =
            self.0.iter_mut().map(|pattern| counts(pattern) && pattern.matches(loader, &forms)).collect();
        let hit = |sign| {
            self.0.iter().zip(&hits).find(|(pattern, hit)| **hit && pattern.sign == sign).map(|(pattern, _)| pattern)
        };
        let unlisted =
            self.0.iter().find(|pattern| with_plain_globs && pattern.sign == Sign::Only && hit(Sign::Only).is_none());
        let off = hit(Sign::Not).map(Pattern::skip).or_else(|| {
            let fix = "Add a pattern that matches it, or remove the patterns that do not start with `!`, `+` or `-`.";
            Some(
                Skip::new(Cause::Disabled, "it matches none of the listed patterns", fix)
                    .by(unlisted?.item.json.place()),
            )
        });
        match (hit(Sign::Remove), off) {
            (Some(removal), _) => Verdict::Off(removal.skip()),
            (None, Some(_)) if hit(Sign::Add).is_some() => Verdict::Restored,
            (None, Some(skip)) => Verdict::Off(skip),
            (None, None) => Verdict::On,
        }
    }

    /// Applies a list in which the last matching pattern decides. Returns the index of the first match, and the
    /// verdict.
    pub fn judge_in_order(&mut self, loader: &mut Loader, file: &str, base: &str) -> Option<(usize, Verdict)> {
        let forms = Forms::of(file, base);
        let count = if loader.is_exhausted() { 0 } else { self.0.len() };
        let hits: Vec<usize> = (0..count).filter(|&index| self.0[index].matches(loader, &forms)).collect();
        let last = &self.0[*hits.last()?];
        Some((
            hits[0],
            if matches!(last.sign, Sign::Not | Sign::Remove) { Verdict::Off(last.skip()) } else { Verdict::On },
        ))
    }

    /// Reports a project pattern that matches the user's global skills, but that pi does not apply to them.
    pub fn report_out_of_reach(&mut self, loader: &mut Loader, global_skills: &[&str]) {
        let holder = |file| path::parent(if path::name(file) == "SKILL.md" { path::parent(file) } else { file });
        let filters = self.0.iter_mut().filter(|pattern| matches!(pattern.sign, Sign::Not | Sign::Remove));
        for pattern in filters.take(crate::limits::FINDINGS_PER_FILE) {
            let mut meant = global_skills.to_vec();
            meant.retain(|file| pattern.matches(loader, &Forms::of(file, path::parent(holder(file)))));
            if meant.is_empty() {
                continue;
            }
            let names: Vec<_> = meant.iter().map(|file| loader.show(file)).collect();
            let (text, names) = (&pattern.item.text, phrase::some_of(&names, 3));
            let message =
                format!("the pattern \"{text}\" does not apply to global skills, so these still load: {names}");
            let folders = meant.iter().map(|file| format!("\"{}\"", loader.disk.repo.show_whole(holder(file))));
            let folders = folders.unique().join(", ");
            let fix =
                format!("Also list their folder, so that the project's patterns apply to it: [{folders}, \"{text}\"].");
            loader.misreading(MisreadingKind::UnmatchedPattern, vec![pattern.item.json.place()], message, fix);
        }
    }

    pub fn report_unmatched(&self, loader: &mut Loader) {
        let unmatched =
            self.0.iter().filter(|pattern| pattern.matched != Some(true) && !matches!(pattern.test, Test::TooCostly));
        for Pattern { sign, item, matched, .. } in unmatched.take(crate::limits::FINDINGS_PER_FILE) {
            let fix = match sign {
                Sign::Remove => {
                    format!("`-` needs an exact path. For a name or a glob, write \"!{}\".", &item.text[1..])
                }
                Sign::Add => {
                    "`+` needs the exact path of a skill that pi already finds. To add a folder, remove the `+`."
                        .to_owned()
                }
                Sign::Not => {
                    "Use the skill's folder name, without `./`. Project patterns apply only to project skills, and \
                     global patterns only to global skills."
                        .to_owned()
                }
                Sign::Only => {
                    "A glob only filters the skills that are already listed. List the skills' folder, or correct \
                     the glob."
                        .to_owned()
                }
            };
            let message = format!("the pattern \"{}\" matches no skill", item.text);
            if !loader.is_exhausted() {
                let is_idle = matched.is_none() && matches!(sign, Sign::Not | Sign::Remove);
                let kind = if is_idle { MisreadingKind::IdlePattern } else { MisreadingKind::UnmatchedPattern };
                loader.misreading(kind, vec![item.json.place()], message, fix);
            }
        }
    }
}

impl Verdict {
    pub fn into_skip(self) -> Option<Skip> {
        match self {
            Self::Off(skip) => Some(skip),
            Self::On | Self::Restored => None,
        }
    }
}
