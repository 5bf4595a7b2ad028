//! `check`: holds a repository to its policy, with the same answer on every machine.

mod paths;
mod selection;
mod snapshot_format;
pub mod snapshots;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::launch::{Choice, Launch};
use super::survey::{self, Nested, Survey, Walk};
use crate::config::{self, Limits, Policy};
use crate::harness::{self, Need};
use crate::model::{Finding, Severity};
use crate::platform::path;
use crate::report::{Body, Checked, Report};
use crate::rules::size::prompt_too_large;
use crate::rules::{self, Job};
use crate::source::{Disk, Revision};
use selection::Selection;

pub struct Options {
    pub paths: Vec<PathBuf>,
    pub staged: bool,
    pub baseline: Option<String>,
    pub fail_on: Option<Severity>,
    pub limits: Limits,
}

/// One state of the repository, under all the agents that were asked about.
#[derive(Default)]
struct Judged {
    surveys: Vec<Survey>,
    findings: Vec<Finding>,
    /// The tokens of each folder's stack, for the agent that gets most.
    sizes: BTreeMap<String, usize>,
}

pub fn run(choice: &Choice, options: &Options) -> Result<Report> {
    let (repo, paths) = paths::repository(&options.paths)?;
    let disk = if options.staged { Disk::shared(&repo).at(Revision::staged(&repo)?) } else { Disk::shared(&repo) };
    let mut policy = Policy::read(&disk, &rules::ids())?;
    policy.limits = options.limits.or(policy.limits);
    let launches = choice.each(Need::Shared, Some(&policy), &repo, &repo.root)?;
    paths::require_known(&paths, &launches, &disk)?;

    let selection = Selection::new(&disk, paths, &[path::join(&repo.root, config::FILE_NAME)]);
    let Judged { surveys, mut findings, sizes } = judge(&launches, &disk, &policy, &selection)?;
    if let Some(revision) = &options.baseline {
        let disk = Disk::shared(&repo).at(Revision::baseline(&repo, revision)?);
        let earlier = judge(&launches, &disk, &policy, &Selection::Everything)?;
        rules::baseline::mark_known(&mut findings, &earlier.findings, &repo);
    }
    prompt_too_large::fold_nested(&mut findings);
    rules::sort(&mut findings);

    let fail_on = options.fail_on.or(policy.fail_on).unwrap_or(Severity::Error);
    let passed = findings.iter().all(|finding| finding.known || finding.severity < fail_on);
    let mut report = launches[0].report(Body::Check(Checked { stacks: sizes.into_iter().collect(), passed }));
    (report.files, report.findings) = (survey::files(&surveys), findings);
    report.caveats.extend(launches.iter().filter_map(|launch| launch.harness.version_caveat()));
    Ok(report)
}

fn judge(launches: &[Launch], disk: &Disk, policy: &Policy, selection: &Selection) -> Result<Judged> {
    let repo = &disk.repo;
    let shapes_prompt = |name: &str| launches.iter().any(|launch| launch.harness.shapes_prompt(name));
    let walk = Arc::new(Walk::new(disk, &repo.root, Nested::Skip, &shapes_prompt));
    let (mut judged, mut by_agent) = (Judged::default(), Vec::new());
    for launch in launches {
        let load = |folder: &str| harness::load(&*launch.harness, disk, folder, Some(true));
        let is_checked = |folder: &str| !policy.exclude.covers(&repo.relative(folder));
        let mut survey = Survey::over(&walk, &*launch.harness, is_checked, load);
        launch.require_clear(survey.errors().filter(|error| error.place.is_none()))?;
        survey.stacks.retain(|stack| selection.touches(stack, disk));

        let context = launch.context(Job::Check, Some(policy));
        by_agent.push((launch.name(), launch.findings(&survey.with_walk(), &context, disk)));
        for stack in &survey.stacks {
            let size = judged.sizes.entry(stack.cwd.clone()).or_default();
            *size = prompt_too_large::tokens(stack, &context).max(*size);
        }
        judged.surveys.push(survey);
    }
    let mut findings = rules::merge(by_agent, repo);
    findings.extend(stale_snapshots(launches, disk, policy, selection));
    judged.findings = rules::policy::apply(findings, policy, repo, matches!(selection, Selection::Everything));
    Ok(judged)
}

/// Snapshots are of the config's `harness`, or else of the first agent.
fn stale_snapshots(launches: &[Launch], disk: &Disk, policy: &Policy, selection: &Selection) -> Vec<Finding> {
    let is_configured = |launch: &&Launch| policy.harness.is_some_and(|agent| agent.profile.name == launch.name());
    let launch = launches.iter().find(is_configured).unwrap_or(&launches[0]);
    let mut findings = Vec::new();
    for wanted in &policy.snapshots {
        let stack = harness::load(&*launch.harness, disk, &wanted.folder, Some(true));
        if selection.touches(&stack, disk) || selection.covers(&wanted.file) {
            findings.extend(snapshots::stale(launch, disk, &wanted.file, &stack));
        }
    }
    findings
}
