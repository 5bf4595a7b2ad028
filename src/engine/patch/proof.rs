//! Verifies ("proves") fixes: applies them in memory, runs the command again, and keeps the fixes that solve their
//! problem and cause no new one.
//!
//! All fixes are tried at once, so the usual cost is one more run. If that run fails, the fixes that clearly caused the
//! failure are dropped. If the cause is unclear, the group is split in two and each half is tried.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::observed::{Count, Observed, Problem};
use super::{Candidate, Observe, Purpose, Verdict};
use crate::fix::Draft;
use crate::fix::passages::gist;
use crate::limits;
use crate::model::{Content, Edit, FileChange};
use crate::source::{Changes, Disk};

pub struct Proof<'a> {
    pub disk: &'a Disk,
    pub observe: &'a Observe<'a>,
    pub before: &'a Observed,
    /// Whether a fix may remove text from the prompt, as the steps of a budget plan do.
    pub allows_loss: bool,
    pub purpose: Purpose,
}

/// The files after the verified fixes are applied, and the result of running the command on them.
pub struct Proved {
    pub files: Vec<FileChange>,
    pub after: Observed,
}

/// Why a group of fixes fails.
struct Fault {
    reason: String,
    /// The file where the failure shows.
    path: String,
    /// The index of the candidate whose fix did not work, if known.
    culprit: Option<usize>,
}

impl Proof<'_> {
    /// Sets each candidate's verdict. Returns `None` if no fix passed.
    pub fn run(&self, candidates: &mut [Candidate]) -> Option<Proved> {
        let (mut accepted, mut draft, mut proved) = (Vec::new(), Draft::default(), None);
        // A fix that merges one file into another often solves other findings too, so such fixes are tried first.
        let is_merge = |index: &usize| candidates[*index].finding.is_some() && candidates[*index].deletes_file();
        let (merges, others) = (0..candidates.len()).partition(is_merge);
        let mut pending: Vec<Vec<_>> = vec![others, merges];
        let mut rounds = self.purpose.rounds();
        while let Some(group) = pending.pop().filter(|_| rounds > 0) {
            let (mut trial, mut members, mut waiting) = (draft.clone(), Vec::new(), Vec::new());
            for index in group {
                match candidates[index].fix() {
                    None => {}
                    Some(_)
                        if proved
                            .as_ref()
                            .is_some_and(|it: &Proved| candidates[index].is_mended(self.before, &it.after)) => {}
                    Some(fix) if draft.overlaps(fix) => candidates[index].verdict = Verdict::Overlaps,
                    Some(fix) if trial.overlaps(fix) => waiting.push(index),
                    Some(fix) => {
                        trial.add(fix);
                        members.push(index);
                    }
                }
            }
            if members.is_empty() {
                continue;
            }
            rounds -= 1;
            pending.push(waiting);
            let all = [&accepted[..], &members[..]].concat();
            match self.try_out(&trial, &all, candidates) {
                Ok(result) => (accepted, draft, proved) = (all, trial, Some(result)),
                Err(faults) => {
                    let (blamed, others) = reject_culprits(members, &faults, candidates);
                    if blamed.is_empty() {
                        let (first, second) = others.split_at(others.len() / 2);
                        pending.extend([second.to_vec(), first.to_vec()]);
                    } else if self.purpose == Purpose::Count && faults.len() <= blamed.len() {
                        // Every failure was traced to a fix. Only a count is needed, so accept the other fixes without
                        // another run.
                        others.iter().filter_map(|&index| candidates[index].fix()).for_each(|fix| draft.add(fix));
                        accepted.extend(others);
                        pending.push(blamed);
                    } else {
                        pending.push([others, blamed].concat());
                    }
                }
            }
        }
        for index in accepted {
            candidates[index].verdict = Verdict::Proved;
        }
        proved
    }

    fn try_out(&self, draft: &Draft, members: &[usize], candidates: &[Candidate]) -> Result<Proved, Vec<Fault>> {
        let unanswered =
            |error: anyhow::Error| vec![Fault { reason: format!("{error:#}"), path: String::new(), culprit: None }];
        let files = draft.apply(self.disk).map_err(unanswered)?;
        let after = (self.observe)(Some(&Arc::new(Changes::of(&files)))).map_err(unanswered)?;
        let problems = by_old_path(&after, &files);
        let mut faults = self.broken_promises(members, candidates, &problems, &after);
        faults.extend(self.new_warnings(&problems));
        let edits = members.iter().filter_map(|&index| candidates[index].fix()).flat_map(|fix| &fix.edits);
        if !self.allows_loss
            && let Some((agent, folder, file)) = self.before.first_loss(&after, &rewritten_lines(edits, &files))
        {
            let (name, folder) = (self.disk.repo.show(file), self.disk.repo.show(folder));
            let reason = format!("{agent} would lose text of {name} when it starts in {folder}");
            faults.push(Fault { reason, path: file.to_owned(), culprit: None });
        }
        if faults.is_empty() { Ok(Proved { files, after }) } else { Err(faults) }
    }

    /// Whether the rule reached its limit of findings in this file. If so, fixing some findings reveals more, and those
    /// are not new.
    fn is_capped(&self, problem: &Problem) -> bool {
        let same = self.before.problems.range(Problem { name: String::new(), ..problem.clone() }..);
        let same = same.take_while(|(other, _)| other.rule == problem.rule && other.path == problem.path);
        same.map(|(_, count)| count.all).sum::<usize>() >= limits::FINDINGS_PER_FILE
    }

    fn broken_promises(
        &self,
        members: &[usize],
        candidates: &[Candidate],
        problems: &BTreeMap<Problem, Count>,
        after: &Observed,
    ) -> Vec<Fault> {
        let mut menders = BTreeMap::<_, Vec<_>>::new();
        let mut faults = Vec::new();
        for &index in members {
            let candidate = &candidates[index];
            let mut fail = |file: &str, reason: &str| {
                let reason = format!("{} {reason}", self.disk.repo.show(file));
                faults.push(Fault { reason, path: file.to_owned(), culprit: Some(index) });
            };
            for edit in candidate.fix().iter().flat_map(|fix| &fix.edits) {
                if let Edit::Rename { path, to } = edit
                    && candidate.is_about(path)
                    && !after.used.contains(to)
                {
                    fail(to, "would not load either");
                }
            }
            for problem in &candidate.mends {
                menders.entry(problem).or_default().push(index);
                if after.not_imported.contains(&problem.path) && !self.before.not_imported.contains(&problem.path) {
                    fail(&problem.path, "would not be imported when the agent starts in a subfolder");
                }
            }
        }
        for (problem, menders) in menders {
            let [before, now] = [&self.before.problems, problems].map(|side| side.get(problem).map_or(0, |it| it.all));
            if now > before.saturating_sub(menders.len()) && !self.is_capped(problem) {
                let culprit = Some(menders[0]).filter(|_| menders.len() == 1);
                faults.push(Fault { reason: "the problem would remain".to_owned(), path: String::new(), culprit });
            }
        }
        faults
    }

    fn new_warnings(&self, problems: &BTreeMap<Problem, Count>) -> Vec<Fault> {
        let mut faults = Vec::new();
        for (problem, now) in problems {
            if now.serious > self.before.problems.get(problem).map_or(0, |it| it.serious) && !self.is_capped(problem) {
                let reason = format!("it would cause a new {} at {}", problem.rule, self.disk.repo.show(&problem.path));
                faults.push(Fault { reason, path: problem.path.clone(), culprit: None });
            }
        }
        faults
    }
}

/// Rejects the fixes that clearly caused a failure. Returns the indexes of those candidates, and of all others.
fn reject_culprits(members: Vec<usize>, faults: &[Fault], candidates: &mut [Candidate]) -> (Vec<usize>, Vec<usize>) {
    let is_alone = members.len() == 1;
    members.into_iter().partition(|&index| {
        let touches = |file: &str| candidates[index].fix().is_some_and(|fix| fix.paths().any(|own| own == file));
        let is_to_blame =
            |fault: &&Fault| is_alone || fault.culprit.map_or_else(|| touches(&fault.path), |culprit| culprit == index);
        let Some(fault) = faults.iter().find(is_to_blame) else { return false };
        candidates[index].reject(fault.reason.clone());
        true
    })
}

/// The problems after the patch, keyed by each file's path before any rename, so that they do not look new.
fn by_old_path(after: &Observed, files: &[FileChange]) -> BTreeMap<Problem, Count> {
    let renames = files.iter().filter_map(|change| Some((&change.new.as_ref()?.0, &change.old.as_ref()?.0)));
    let old_paths: FxHashMap<_, _> = renames.collect();
    let old_path = |file: &String| (*old_paths.get(file).unwrap_or(&file)).clone();
    let problems = after.problems.iter();
    problems.map(|(problem, count)| (Problem { path: old_path(&problem.path), ..problem.clone() }, *count)).collect()
}

/// The lines that the edits replace with new text. Lines that are only deleted are not included.
fn rewritten_lines<'a>(edits: impl Iterator<Item = &'a Edit>, files: &[FileChange]) -> FxHashSet<String> {
    let old: FxHashMap<_, _> = files.iter().filter_map(|change| change.old.as_ref()).map(|it| (&it.0, &it.1)).collect();
    let mut lines = FxHashSet::default();
    for edit in edits {
        let Edit::Replace { path, range, text } = edit else { continue };
        let Some(Content::File(bytes)) = old.get(path).filter(|_| !text.is_empty()) else { continue };
        let start = memchr::memrchr(b'\n', &bytes[..range.start]).map_or(0, |at| at + 1);
        let end = memchr::memchr(b'\n', &bytes[range.end..]).map_or(bytes.len(), |at| range.end + at);
        let text = String::from_utf8_lossy(&bytes[start..end]);
        lines.extend(text.trim_start_matches('\u{feff}').split(['\r', '\n']).filter_map(gist).map(str::to_owned));
    }
    lines
}
