//! `audit --since`: compares an audit with the audit of an earlier revision.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::memo::Memo;
use crate::model::{Effect, Facts, Finding, Location, Severity};
use crate::phrase;
use crate::platform::path;
use crate::report::{Body, Report, Since};
use crate::rules;
use crate::source::{Disk, Kind};

/// A message names this many changed files, and counts the rest.
const FILES_NAMED: usize = 6;

pub struct Comparison<'a> {
    revision: &'a str,
    now: &'a Disk,
    before: &'a Disk,
    changed: Memo<bool>,
}

impl<'a> Comparison<'a> {
    pub fn new(revision: &'a str, now: &'a Disk, before: &'a Disk) -> Self {
        Self { revision, now, before, changed: Memo::default() }
    }

    /// Narrows a report to what is new or changed.
    pub fn narrow(&self, report: &mut Report, earlier: &[Finding]) {
        self.mark_known(&mut report.findings, earlier);
        rules::sort(&mut report.findings);
        let Body::Audit(verdicts) = &mut report.body else { return };
        for verdict in verdicts {
            for items in [&mut verdict.not_read, &mut verdict.other_agents] {
                items.retain(|item| item.place.as_ref().is_none_or(|place| self.has_changed(&place.path)));
            }
            let changed = verdict.read.iter().filter(|file| self.has_changed(file)).cloned().collect();
            verdict.since = Some(Since { revision: self.revision.to_owned(), changed });
        }
    }

    /// Marks the findings that the earlier revision also has. For the other findings, names the files that have
    /// changed.
    fn mark_known(&self, findings: &mut [Finding], earlier: &[Finding]) {
        let repo = &self.now.repo;
        let by_fingerprint: FxHashMap<_, _> = rules::fingerprints(earlier, repo).into_iter().zip(earlier).collect();
        let by_action = earlier.iter().filter_map(|old| Some((&old.effect()?.digest, old))).into_group_map();
        for (fingerprint, finding) in rules::fingerprints(findings, repo).into_iter().zip(findings) {
            let is_known = match finding.effect().cloned() {
                Some(effect) => {
                    let same_action = by_action.get(&effect.digest).map_or(&[][..], Vec::as_slice);
                    self.is_known_effect(finding, &effect, same_action)
                }
                None => by_fingerprint.get(&fingerprint).is_some_and(|old| self.is_same(finding, old)),
            };
            if is_known {
                (finding.known, finding.severity) = (true, Severity::Note);
            }
        }
    }

    fn is_same(&self, finding: &Finding, old: &Finding) -> bool {
        // If a finding quotes no text, its fingerprint cannot show whether the file's text or link has changed.
        let mut unquoted = finding.locations.iter().filter(|place| place.quote.is_none());
        finding.severity <= old.severity
            && finding.facts != Facts::Unread
            && (finding.message == old.message || !unquoted.any(|place| self.has_changed(&place.path)))
    }

    fn is_known_effect(&self, finding: &mut Finding, now: &Effect, same_action: &[&Finding]) -> bool {
        let as_severe = same_action.iter().filter(|old| old.severity >= finding.severity);
        let earlier: Vec<_> = as_severe.filter_map(|old| old.effect()).collect();
        let old_values: FxHashSet<_> = earlier.iter().flat_map(|old| &old.value_digests).collect();
        if earlier.is_empty() || !now.value_digests.iter().all(|value| old_values.contains(value)) {
            return false;
        }
        // Also check the files that the earlier revision ran, because a script may have been removed since then.
        let files = now
            .files
            .iter()
            .chain(earlier.iter().filter(|_| now.value_digests.is_empty()).flat_map(|old| &old.files))
            .unique();
        let changed: Vec<_> = files.filter(|file| self.has_changed(file)).collect();
        if changed.is_empty() {
            return true;
        }
        let names: Vec<_> = changed.iter().map(|file| self.now.repo.show(file)).collect();
        let remark = format!("; changed since {}: {}", self.revision, phrase::some_of(&names, FILES_NAMED));
        finding.message += &remark;
        if let Facts::Capability(effect) = &mut finding.facts {
            (effect.what, effect.what_of_several) = (effect.what.clone() + &remark, None);
        }
        let others = changed.into_iter().filter(|file| *file != finding.path()).take(FILES_NAMED);
        let places: Vec<_> = others.map(|file| Location::file(file).labelled("changed")).collect();
        finding.locations.extend(places);
        false
    }

    /// Whether a file, or any file in a folder, has changed. An unreadable file counts as changed.
    fn has_changed(&self, top: &str) -> bool {
        self.changed.get(top, || {
            let (mut pending, mut entered) = (vec![top.to_owned()], FxHashSet::default());
            while let Some(file) = pending.pop() {
                let kind = self.now.kind(&file);
                if kind != self.before.kind(&file) || self.now.escape(&file) != self.before.escape(&file) {
                    return true;
                }
                if kind == Kind::Folder && entered.insert(self.now.real(&file)) {
                    let Ok(children) = self.now.list(&file) else { return true };
                    let children = children.iter().filter(|child| child.name != ".git");
                    pending.extend(children.map(|child| path::join(&file, &child.name)));
                } else if kind == Kind::File && !self.has_same_text(&file) {
                    return true;
                }
            }
            false
        })
    }

    /// Ignores differences in line endings, because git may have converted them.
    fn has_same_text(&self, file: &str) -> bool {
        let (Ok(now), Ok(before)) = (self.now.read(file), self.before.read(file)) else { return false };
        now.undecoded == before.undecoded && now.text.lines().eq(before.text.lines())
    }
}
