//! Turns proposed fixes into a patch. Each fix must stay inside the patch's root, and must be proved: it is applied in
//! memory and the command is run again to verify it.

mod folder;
mod observed;
mod plan;
mod proof;
mod scope;

use std::collections::VecDeque;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashSet;

pub use folder::of_folder;
pub use observed::{Observed, Problem};
pub use plan::of_plan;

use crate::fix::{self, Workspace};
use crate::model::{Edit, Finding, Fix};
use crate::report::Patch;
use crate::source::{Changes, Disk};
use proof::Proof;
pub use scope::has_secret;

/// Runs the command with these changes in memory, or with none.
pub type Observe<'a> = dyn Fn(Option<&Arc<Changes>>) -> Result<Observed> + 'a;

#[derive(Clone)]
pub struct Options {
    pub purpose: Purpose,
    pub allows_unsafe: bool,
    /// The folder where the patch's paths start: absolute, without symlinks. `None` means the repository's root.
    pub root: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Only the number of fixes is shown, so verification stops after a few runs.
    Count,
    Print,
}

impl Purpose {
    /// The most times that the command may be run again to verify the fixes.
    fn rounds(self) -> usize {
        match self {
            Self::Count => 3,
            Self::Print => 100,
        }
    }
}

/// One thing to repair, with the fixes that may repair it.
pub struct Candidate {
    /// The fixes to try, the best first. A fix that fails is removed.
    fixes: VecDeque<Fix>,
    /// The problems that must be gone afterwards.
    mends: Vec<Problem>,
    /// The index of the finding that this candidate fixes, if any.
    finding: Option<usize>,
    verdict: Verdict,
}

enum Verdict {
    Untried,
    Proved,
    Overlaps,
    /// Holds the title of the best fix, and the reason why it failed.
    Rejected(String, String),
}

impl Candidate {
    pub fn new(fixes: Vec<Fix>, mends: Vec<Problem>) -> Self {
        Self { fixes: fixes.into(), mends, finding: None, verdict: Verdict::Untried }
    }

    pub fn of_findings(findings: &[Finding], workspace: &Workspace) -> Vec<Self> {
        let mut candidates = Vec::new();
        for (index, finding) in findings.iter().enumerate().filter(|(_, finding)| !finding.known) {
            let fixes = fix::for_finding(finding, workspace);
            if !fixes.is_empty() {
                candidates.push(Self { finding: Some(index), ..Self::new(fixes, vec![Problem::of(finding)]) });
            }
        }
        candidates
    }

    fn fix(&self) -> Option<&Fix> {
        self.fixes.front()
    }

    fn deletes_file(&self) -> bool {
        self.fix().is_some_and(|fix| fix.edits.iter().any(|edit| matches!(edit, Edit::Delete { .. })))
    }

    fn is_mended(&self, before: &Observed, after: &Observed) -> bool {
        let is_gone =
            |problem: &Problem| before.problems.contains_key(problem) && !after.problems.contains_key(problem);
        !self.mends.is_empty() && self.mends.iter().all(is_gone)
    }

    fn is_about(&self, file: &str) -> bool {
        self.mends.iter().any(|problem| problem.path == file)
    }

    fn reject(&mut self, reason: String) {
        if let Some(fix) = self.fixes.pop_front()
            && self.fixes.is_empty()
        {
            self.verdict = Verdict::Rejected(fix.title, reason);
        }
    }
}

pub struct Patcher<'a> {
    pub options: &'a Options,
    /// The working tree.
    pub disk: &'a Disk,
    /// Whether a fix may remove text from the prompt, as the steps of a budget plan do.
    pub allows_loss: bool,
    pub observe: &'a Observe<'a>,
}

impl Patcher<'_> {
    /// Builds the patch, and gives each finding its verified fix. If there are no candidates, the command is not run
    /// again.
    pub fn make(&self, mut candidates: Vec<Candidate>, findings: &mut [Finding]) -> Result<Patch> {
        let root = self.options.root.clone().unwrap_or_else(|| self.disk.real(&self.disk.repo.root));
        let mut patch = Patch { root, ..Patch::default() };
        for candidate in &mut candidates {
            let is_users = |file: &str| scope::needs_home_root(file, &patch.root, self.disk);
            patch.has_personal_fixes |= candidate.fix().is_some_and(|fix| fix.paths().all(is_users));
            if !self.options.allows_unsafe {
                let (safe, others): (VecDeque<_>, _) = candidate.fixes.drain(..).partition(|fix| fix.is_safe);
                let is_usable = |fix: &Fix| scope::obstacle(fix, &patch.root, self.disk).is_none();
                patch.unsafe_fixes += usize::from(safe.is_empty() && others.iter().any(is_usable));
                candidate.fixes = safe;
            }
            self.remove_unusable(candidate, &patch.root);
        }
        // Put safe fixes first, because the earlier of two overlapping fixes is kept.
        candidates.sort_by_key(|candidate| candidate.fix().is_some_and(|fix| !fix.is_safe));
        if candidates.iter().any(|candidate| candidate.fix().is_some()) {
            let (disk, before, purpose) = (self.disk, &(self.observe)(None)?, self.options.purpose);
            let proof = Proof { disk, observe: self.observe, before, allows_loss: self.allows_loss, purpose };
            if let Some(proved) = proof.run(&mut candidates) {
                patch.tokens = before.token_changes(&proved.after, disk);
                patch.files = proved.files;
                // Drop a failed candidate if another fix has solved its problem.
                candidates.retain(|it| matches!(it.verdict, Verdict::Proved) || !it.is_mended(before, &proved.after));
            }
        }
        let changed: FxHashSet<_> = patch.files.iter().filter_map(|file| Some(file.old.as_ref()?.0.clone())).collect();
        for Candidate { mut fixes, finding, verdict, mends } in candidates {
            match (verdict, fixes.pop_front()) {
                (Verdict::Proved, Some(fix)) => {
                    patch.fixed.push(fix.title.clone());
                    if let Some(index) = finding {
                        findings[index].patch = Some(fix);
                    }
                }
                (Verdict::Rejected(title, reason), _) => {
                    // The overlap may be gone once the patch is applied, so a second run may include this fix.
                    patch.has_more |= mends.iter().any(|problem| changed.contains(&problem.path));
                    patch.left_out.push((title, reason));
                }
                (Verdict::Overlaps, Some(fix)) => {
                    patch.left_out.push((fix.title, "it overlaps another fix".to_owned()));
                    patch.has_more = true;
                }
                (_, untried) => patch.has_more |= untried.is_some(),
            }
        }
        patch.fixed = patch.fixed.into_iter().unique().collect();
        patch.left_out = patch.left_out.into_iter().unique().collect();
        Ok(patch)
    }

    fn remove_unusable(&self, candidate: &mut Candidate, root: &str) {
        let mut first_failure = None;
        candidate.fixes.retain(|fix| {
            let Some(reason) = scope::obstacle(fix, root, self.disk) else { return true };
            first_failure.get_or_insert(Verdict::Rejected(fix.title.clone(), reason));
            false
        });
        if let Some(verdict) = first_failure.filter(|_| candidate.fixes.is_empty()) {
            candidate.verdict = verdict;
        }
    }
}
