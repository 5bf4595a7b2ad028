//! Makes the fixes for the findings of `check`, and verifies them by running the check again in memory.

use std::sync::Arc;

use anyhow::Result;

use super::selection::Selection;
use super::{Judged, State, judge, shapes_prompt};
use crate::config::Policy;
use crate::engine::launch::Launch;
use crate::engine::patch::{Candidate, Observed, Options, Patcher};
use crate::engine::survey::Nested;
use crate::fix::Workspace;
use crate::harness;
use crate::model::Finding;
use crate::report::Patch;
use crate::source::{Changes, Disk};

/// What is needed to run the check again.
pub struct Run<'a> {
    pub launches: &'a [Launch],
    pub now: &'a State,
    pub before: Option<&'a State>,
    pub policy: &'a Policy,
    pub selection: &'a Selection,
    pub working_tree: &'a Disk,
}

impl Run<'_> {
    /// Builds the patch. `findings` must be the findings of `judged`; each one gets its verified fix.
    pub fn patch(&self, judged: &Judged, findings: &mut [Finding], options: &Options) -> Result<Patch> {
        let disk = self.working_tree;
        let agents = self.launches.iter().zip(&judged.surveys);
        let stacks =
            agents.flat_map(|(launch, survey)| survey.stacks.iter().map(|stack| (launch.harness.homes(), stack)));
        let candidates = Candidate::of_findings(findings, &Workspace::new(disk, stacks.collect()));
        // Verify against every prompt, because an edit can also change prompts that were not selected.
        let everything = self.selection.widened(&disk.repo.root);
        let observe = |changes: Option<&Arc<Changes>>| {
            let edited = changes.map(|changes| self.edited(changes));
            let state = edited.as_ref().unwrap_or(self.now);
            if changes.is_none() && matches!(self.selection, Selection::Everything) {
                return Ok(self.observed(judged, &state.disk));
            }
            Ok(self.observed(&judge(self.launches, state, self.before, self.policy, &everything)?, &state.disk))
        };
        Patcher { options, disk, allows_loss: false, observe: &observe }.make(candidates, findings)
    }

    fn edited(&self, changes: &Arc<Changes>) -> State {
        let disk = self.now.disk.edited(changes);
        let walk = self.now.walk.again(&disk, changes, Nested::Skip, &|name| shapes_prompt(self.launches, name));
        State { disk, walk: Arc::new(walk) }
    }

    fn observed(&self, judged: &Judged, disk: &Disk) -> Observed {
        let mut observed = Observed::default();
        observed.add_findings(&judged.findings);
        for (launch, survey) in self.launches.iter().zip(&judged.surveys) {
            if !launch.harness.profile().expands_imports {
                observed.add_stacks(launch, &survey.stacks, disk);
                continue;
            }
            // `check` assumes that each user approves every import. A fix must work without that.
            let stacks: Vec<_> =
                survey.stacks.iter().map(|stack| harness::load(&*launch.harness, disk, &stack.cwd, None)).collect();
            observed.add_stacks(launch, &stacks, disk);
        }
        observed
    }
}
