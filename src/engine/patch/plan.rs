//! The patch that carries out a budget's plan.

use std::sync::Arc;

use anyhow::Result;
use indexmap::IndexMap;
use itertools::Itertools;

use super::{Candidate, Observed, Options, Patcher, Problem};
use crate::budget::plan::{Plan, Step};
use crate::budget::{Counted, Tokenizer};
use crate::engine::launch::Launch;
use crate::engine::request::{self, Basis};
use crate::model::{Adjustment, Edit, Fix, Severity};
use crate::report::Patch;
use crate::rules::Job;
use crate::source::{Changes, Disk};

pub fn of_plan(plan: &Plan, launch: &Launch, disk: &Disk, tokenizer: Tokenizer, options: &Options) -> Result<Patch> {
    let observe = |changes: Option<&Arc<Changes>>| {
        let edited = changes.map(|changes| disk.edited(changes));
        let disk = edited.as_ref().unwrap_or(disk);
        let (mut stack, mut observed) = (launch.explain(disk)?, Observed::default());
        observed.add_findings(&launch.findings(&[&stack], &launch.context(Job::Inspect, None), disk));
        for (entry, skill) in stack.listed_skills() {
            observed.add_problem(listing(&disk.real(&entry.path), ""), Severity::Note);
            observed.add_problem(listing("", &skill.name), Severity::Note);
        }
        let request = request::whole(launch, disk, &mut stack, &Basis::Rebuilt, tokenizer)?.request;
        observed.request = Some(Counted::new(request, tokenizer).every_request().tokens);
        Ok(observed)
    };
    // A user who passes a target wants the plan's edits, so unsafe fixes are allowed.
    let options = &Options { allows_unsafe: options.allows_unsafe || plan.target.is_some(), ..options.clone() };
    let mut patch = Patcher { options, disk, allows_loss: true, observe: &observe }.make(by_file(plan), &mut [])?;
    for step in plan.steps.iter().filter(|step| step.fix.is_none()) {
        let reason = match step.adjustments.first() {
            Some(Adjustment::Flag { flag, items }) => {
                format!("it needs `{flag} {}` on the command line", items.join(","))
            }
            _ => "you must do it by hand; run without --format patch to see how".to_owned(),
        };
        patch.left_out.push((format!("Save {} tokens in {}", step.size.tokens, step.owner.name), reason));
    }
    Ok(patch)
}

/// The problem that a skill is still listed in the prompt. The skill is identified by its file or by its name.
fn listing(file: &str, name: &str) -> Problem {
    Problem { rule: "listing", path: file.to_owned(), name: name.to_owned() }
}

/// Makes one candidate for each file, so that a file that cannot be patched does not block the rest of its step. When
/// text moves between two files, both are in one candidate.
fn by_file(plan: &Plan) -> Vec<Candidate> {
    let mut files = IndexMap::<&str, Vec<(&Step, &Fix, &Edit)>>::new();
    let mut moves = Vec::new();
    for step in &plan.steps {
        let Some(fix) = &step.fix else { continue };
        if let [Adjustment::Move { .. }] = step.adjustments[..] {
            moves.push(Candidate::new(vec![fix.clone()], Vec::new()));
            continue;
        }
        for edit in &fix.edits {
            files.entry(edit.path()).or_default().push((step, fix, edit));
        }
    }
    let mut candidates = Vec::new();
    for (file, parts) in files {
        let is_setting = parts[0].0.adjustments.iter().all(|it| matches!(it, Adjustment::Setting { .. }));
        let title = parts.iter().map(|(_, fix, _)| &fix.title).unique().join(". ");
        // The last edit to a settings file includes the earlier ones.
        let edits = parts.iter().skip(if is_setting { parts.len() - 1 } else { 0 }).map(|(_, _, edit)| (*edit).clone());
        let skills = parts.iter().filter(|(_, fix, _)| fix.edits.len() == 1).flat_map(|(step, ..)| &step.skills);
        let mends = match is_setting {
            true => skills.map(|name| listing("", name)).collect(),
            false => vec![listing(file, "")],
        };
        candidates.push(Candidate::new(vec![Fix::not_safe(title, edits.collect())], mends));
    }
    candidates.extend(moves);
    candidates
}
