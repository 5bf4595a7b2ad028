//! `check`: checks a repository against its policy, with the same result on every machine.

pub mod coverage;
mod installed;
mod partial_clone;
mod patches;
mod samples;
mod selection;
mod snapshot_format;
pub mod snapshots;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use super::launch::{Choice, Launch};
use super::survey::{self, Keep, Nested, Survey, Walk};
use crate::config::{self, Limits, Policy};
use crate::harness::{self, Need};
use crate::model::{Finding, Severity};
use crate::platform::path;
use crate::repo::Repo;
use crate::report::{Body, Checked, Report};
use crate::rules::content::dead_reference::{self, States, Tree};
use crate::rules::size::prompt_too_large;
use crate::rules::{self, Job};
use crate::source::{Disk, Revision};
use selection::Selection;
pub(super) use selection::owner;

#[derive(Default)]
pub struct Options {
    pub paths: Vec<PathBuf>,
    pub staged: bool,
    pub baseline: Option<String>,
    pub since: Option<String>,
    pub fail_on: Option<Severity>,
    pub limits: Limits,
    pub patch: Option<super::patch::Options>,
}

impl Options {
    /// The revision that the user asked to compare with.
    fn revision(&self) -> Option<&str> {
        self.baseline.as_deref().or(self.since.as_deref())
    }
}

/// What a check reads.
pub struct Input<'a> {
    pub disk: Disk,
    /// The files that fixes are made for, with their real line ends.
    pub working_tree: Disk,
    /// The paths to check: absolute, and inside the repository. They replace the paths in the options.
    pub paths: Vec<String>,
    /// Selects the findings to report. Only those are fixed.
    pub is_wanted: &'a dyn Fn(&Finding) -> bool,
}

/// The working tree, the index or a revision, walked once.
struct State {
    disk: Disk,
    walk: Arc<Walk>,
}

impl State {
    fn new(disk: Disk, launches: &[Launch]) -> Self {
        let walk = Walk::new(&disk, &disk.repo.root, Nested::Skip, &|name| shapes_prompt(launches, name));
        Self { disk, walk: Arc::new(walk) }
    }

    fn tree(&self) -> Tree<'_> {
        Tree::new(&self.disk, &self.walk.listings)
    }
}

/// The results for one state of the repository, for all selected agents.
struct Judged {
    surveys: Vec<Survey>,
    findings: Vec<Finding>,
    /// The tokens of the files that load in each folder. With several agents, the largest count is kept.
    sizes: BTreeMap<String, usize>,
    passed_over: Vec<String>,
}

pub fn run(choice: &Choice, options: &Options) -> Result<Report> {
    rules::warm_up(Job::Check);
    let (repo, paths) = selection::repository(&options.paths)?;
    let disk = if options.staged { Disk::shared(&repo).at(Revision::staged(&repo)?) } else { Disk::shared(&repo) };
    run_on(Input { disk, working_tree: Disk::open(&repo), paths, is_wanted: &|_| true }, choice, options)
}

pub fn run_on(input: Input, choice: &Choice, options: &Options) -> Result<Report> {
    let Input { disk, working_tree, paths, is_wanted } = input;
    let repo = disk.repo.clone();
    let mut policy = Policy::read(&disk, &rules::ids())?;
    policy.limits = options.limits.or(policy.limits);
    let launches = choice.each(Need::Shared, Some(&policy), &repo, &repo.root)?;
    selection::require_known(&paths, &launches, &disk)?;

    let now = State::new(disk, &launches);
    let launches = choice.without_unused(&launches, &now.walk);
    let before = state_before(options, &repo, &launches)?;
    let mut selection = Selection::new(&now.disk, paths, &[path::join(&repo.root, config::FILE_NAME)]);
    if let Some(before) = &before {
        selection.add_deleted(&before.walk, &before.disk, &now.disk, |name| shapes_prompt(&launches, name));
    }
    let judged = judge(&launches, &now, before.as_ref(), &policy, &selection)?;
    let mut findings: Vec<_> = judged.findings.iter().filter(|finding| is_wanted(finding)).cloned().collect();
    if let Some(baseline) = before.as_ref().filter(|_| options.baseline.is_some()) {
        let earlier = judge(&launches, baseline, None, &policy, &Selection::Everything)?;
        rules::mark_known(&mut findings, &earlier.findings, &repo);
    }
    if let Some((before, revision)) = before.as_ref().zip(options.revision()) {
        partial_clone::require_fetched(&before.disk, revision)?;
    }
    let unfetched = partial_clone::skip_unchanged(&mut findings, &now.disk)?;
    let run = patches::Run {
        launches: &launches,
        now: &now,
        before: before.as_ref(),
        policy: &policy,
        selection: &selection,
        working_tree: &working_tree,
    };
    let patch = options.patch.as_ref().map(|wanted| run.patch(&judged, &mut findings, wanted)).transpose()?;
    let Judged { surveys, sizes, passed_over, .. } = judged;
    rules::fold::common_causes(&mut findings, &repo);
    rules::sort(&mut findings);

    let fail_on = options.fail_on.or(policy.fail_on).unwrap_or(Severity::Error);
    let passed = findings.iter().all(|finding| finding.known || finding.severity < fail_on);
    let files = survey::files(&surveys);
    let checked = Checked {
        stacks: sizes.into_iter().collect(),
        passed_over,
        files_read: coverage::files_read(&surveys),
        unchecked: coverage::unchecked(&launches, (&now.walk, &now.disk), &policy, &selection, &files),
        passed,
    };
    // Freeing the stacks takes about as long as printing the report, so another thread does it.
    rayon::spawn(move || drop((surveys, now, before)));
    let mut report = launches[0].report(Body::Check(checked));
    (report.files, report.findings) = (files, findings);
    report.patch = patch;
    report.caveats.extend(unfetched);
    report.caveats.extend(launches.iter().filter_map(|launch| launch.harness.version_caveat()));
    Ok(report)
}

fn shapes_prompt(launches: &[Launch], name: &str) -> bool {
    launches.iter().any(|launch| launch.harness.shapes_prompt(name))
}

/// The earlier state that the current one is compared with.
fn state_before(options: &Options, repo: &Repo, launches: &[Launch]) -> Result<Option<State>> {
    let Some(revision) = options.revision().or(options.staged.then_some("HEAD")) else { return Ok(None) };
    Ok(Some(State::new(Disk::shared(repo).at(Revision::baseline(repo, revision)?), launches)))
}

fn judge(
    launches: &[Launch],
    state: &State,
    before: Option<&State>,
    policy: &Policy,
    selection: &Selection,
) -> Result<Judged> {
    let (disk, repo) = (&state.disk, &state.disk.repo);
    let (folders, passed_over) = samples::sort_out(&state.walk, disk, policy, selection);
    let (mut surveys, mut unselected) = (Vec::new(), Vec::new());
    for launch in launches {
        let load = |folder: &str| harness::review(&*launch.harness, disk, folder);
        let mut survey =
            Survey::over(&state.walk, &*launch.harness, Keep::WholeStacks, |folder| folders.contains(folder), load);
        launch.require_clear(survey.errors().filter(|error| error.place.is_none()))?;
        unselected.extend(survey.stacks.extract_if(.., |stack| !selection.touches(stack, disk)));
        surveys.push(survey);
    }
    let mut sizes = BTreeMap::new();
    let apply_rules = |(launch, survey): (&Launch, &Survey)| {
        let context = launch.context(Job::Check, Some(policy));
        let findings = launch.survey_findings(survey, &context, disk);
        for stack in &survey.stacks {
            let size = sizes.entry(stack.cwd.clone()).or_default();
            *size = prompt_too_large::tokens(stack, &context).max(*size);
        }
        (launch.name(), findings)
    };
    let dead_references = || {
        let selected = surveys.iter().flat_map(|survey| &survey.stacks).map(|stack| (stack, true));
        let states = States { now: state.tree(), before: before.map(State::tree) };
        dead_reference::check(selected.chain(unselected.iter().map(|stack| (stack, false))), &states)
    };
    let (by_agent, dead) = rayon::join(|| launches.iter().zip(&surveys).map(apply_rules).collect(), dead_references);
    let real = |file: &str| Some(disk.real(file)).filter(|real| repo.contains(real)).unwrap_or_else(|| file.to_owned());
    let mut findings = rules::fold::through_links(rules::merge(by_agent, repo), repo, real);
    findings.extend(dead);
    installed::soften(&mut findings, disk);
    findings.extend(snapshots::all_stale(launches, disk, policy, selection)?);
    let findings = rules::policy::apply(findings, policy, repo, matches!(selection, Selection::Everything));
    Ok(Judged { surveys, findings, sizes, passed_over })
}
