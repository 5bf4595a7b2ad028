//! The patch that carries out the advice of `compare`, for one folder or many.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use rayon::prelude::*;

use super::{gaps, rows, views};
use crate::budget::Tokenizer;
use crate::engine::launch::Launch;
use crate::engine::patch::{Candidate, Observed, Options, Patcher, Problem};
use crate::model::{Edit, Fix, Severity};
use crate::report::Patch;
use crate::report::compare::{Comparison, Step};
use crate::rules::Job;
use crate::source::{Changes, Disk};

pub fn make(
    compared: &[(&str, &Comparison)],
    launches: &[Launch],
    chosen: &str,
    disk: &Disk,
    options: &Options,
) -> Result<Patch> {
    let steps = compared.iter().flat_map(|(_, comparison)| &comparison.advice).unique_by(|step| &step.what);
    let (with_edits, by_hand): (Vec<_>, Vec<_>) = steps.partition(|step| step.fix.is_some());
    let observe = |changes: Option<&Arc<Changes>>| {
        let edited = changes.map(|changes| disk.edited(changes));
        let disk = edited.as_ref().unwrap_or(disk);
        // An edit cannot grant trust, so the fixes are verified as if the folder were trusted.
        let loaded: Vec<_> =
            compared.par_iter().map(|(folder, _)| views(launches, chosen, folder, disk, true).0).collect();
        let (mut observed, mut problems) = (Observed::default(), BTreeMap::new());
        for views in loaded.iter().filter(|views| !views.is_empty()) {
            for shortfall in gaps::find(views, &rows(views, disk, Tokenizer::Chars4), disk) {
                for view in &shortfall.lacking {
                    problems.insert(gap(&shortfall.real, view.launch.name()), Severity::Note);
                }
            }
        }
        for launch in launches {
            let stacks =
                loaded.iter().flatten().filter(|view| view.launch.name() == launch.name()).map(|view| &view.stack);
            let stacks: Vec<_> = stacks.collect();
            observed.add_stacks(launch, stacks.iter().copied(), disk);
            // Record each problem under the file's real path. Then an old problem does not look new when a patch links
            // the same file for a second agent.
            for finding in crate::rules::run(&stacks, &launch.context(Job::Inspect, None)) {
                let problem = Problem { path: disk.real(finding.path()), ..Problem::of(&finding) };
                let severity = problems.entry(problem).or_insert(finding.severity);
                *severity = finding.severity.max(*severity);
            }
        }
        problems.into_iter().for_each(|(problem, severity)| observed.add_problem(problem, severity));
        Ok(observed)
    };
    let mut patch =
        Patcher { options, disk, allows_loss: false, observe: &observe }.make(candidates(&with_edits), &mut [])?;
    let left = |step: &Step| (step.what.trim_end_matches('.').to_owned(), "you must do it by hand".to_owned());
    patch.left_out.extend(by_hand.into_iter().map(left));
    Ok(patch)
}

fn gap(file: &str, agent: &str) -> Problem {
    Problem { rule: "gap", path: file.to_owned(), name: agent.to_owned() }
}

/// Turns the steps into candidate fixes. A step that deletes a file is joined with the next step, which puts an import
/// or a link in its place, because neither works alone.
fn candidates(steps: &[&Step]) -> Vec<Candidate> {
    let mut groups = Vec::<(Fix, Vec<Problem>)>::new();
    for step in steps {
        let Some(fix) = step.fix.clone() else { continue };
        let closes = step.closes.iter().map(|(file, agent)| gap(file, agent));
        let is_shared = |edit: &Edit| matches!(edit, Edit::Delete { .. }) && fix.edits.contains(edit);
        match groups.pop_if(|(last, _)| last.edits.iter().any(is_shared)) {
            Some((last, mends)) => groups.push((last.with(fix), mends.into_iter().chain(closes).collect())),
            None => groups.push((fix, closes.collect())),
        }
    }
    groups.into_iter().map(|(fix, mends)| Candidate::new(vec![fix], mends)).collect()
}
