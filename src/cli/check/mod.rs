mod paths;
mod snapshots;

use std::path::PathBuf;

use anyhow::Result;

use super::arguments::HarnessFlag;
use super::common::Agent;
use super::launch::{Launch, Need};
use super::{Outcome, formats, printed};
use crate::config::{Limits, Policy};
use crate::engine::survey::{Nested, Selection, Survey};
use crate::harness;
use crate::output::{self, Format};
use crate::platform::path;
use crate::report::{Body, Checked};
use crate::rules::{self, Finding, Job, Severity, prompt_too_large};
use crate::source::{Disk, Revision};

#[derive(clap::Args)]
#[command(after_help = "\
The answer is the same on every machine. `pi-inspect init` prints a starting pi-inspect.toml.

Examples:
  pi-inspect check
  pi-inspect check --staged                In a git pre-commit hook
  pi-inspect check --baseline origin/main  Fail only on what is new or worse
  pi-inspect check --format github         In GitHub Actions")]
pub struct Args {
    /// Check only the stacks that these files or folders are part of [default: the whole repository]
    paths: Vec<PathBuf>,
    /// Judge what is about to be committed, not the working tree
    #[arg(long)]
    staged: bool,
    /// Fail only on what is new or worse since this revision
    #[arg(long, value_name = "REV")]
    baseline: Option<String>,
    /// The least severity that fails [default: error]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<Severity>,
    #[command(flatten)]
    limits: Limits,
    /// The output format
    #[arg(long, default_value = "terminal")]
    #[arg(value_parser = formats(&[Format::Terminal, Format::Json, Format::Github, Format::Sarif]))]
    format: Format,
    #[command(flatten)]
    agent: Agent,
}

pub fn run(args: &Args, flags: &[HarnessFlag]) -> Result<Outcome> {
    let (repo, paths) = paths::repository(&args.paths)?;
    let disk = if args.staged { Disk::shared(&repo).at(Revision::staged(&repo)?) } else { Disk::shared(&repo) };
    let mut policy = Policy::read(&disk)?;
    policy.limits = args.limits.or(policy.limits);
    let launch = Launch::new(&args.agent, flags, Need::Shared(&policy), repo.clone(), repo.root.clone())?;
    paths::require_known(&paths, &launch, &disk)?;

    let selection = Selection::new(&disk, paths, &[path::join(&repo.root, crate::config::FILE_NAME)]);
    let (survey, mut findings) = judge(&launch, &disk, &policy, &selection)?;
    if let Some(revision) = &args.baseline {
        let earlier = Disk::shared(&repo).at(Revision::baseline(&repo, revision)?);
        rules::baseline::mark_known(
            &mut findings,
            &judge(&launch, &earlier, &policy, &Selection::Everything)?.1,
            &repo,
        );
    }
    prompt_too_large::fold_nested(&mut findings);
    rules::sort(&mut findings);

    let fail_on = args.fail_on.or(policy.fail_on).unwrap_or(Severity::Error);
    let passed = findings.iter().all(|finding| finding.known || finding.severity < fail_on);
    let context = launch.context(Job::Check, Some(&policy));
    let stacks =
        survey.stacks.iter().map(|stack| (stack.cwd.clone(), prompt_too_large::tokens(stack, &context))).collect();
    let mut report = launch.report(Body::Check(Checked { stacks, passed }));
    (report.files, report.findings) = (survey.files(), findings);
    report.caveats.extend(launch.harness().version_caveat());
    printed(output::print(&report, args.format, false), Outcome::fails_if(!passed))
}

fn judge(launch: &Launch, disk: &Disk, policy: &Policy, selection: &Selection) -> Result<(Survey, Vec<Finding>)> {
    let (harness, repo) = (launch.harness(), &launch.repo);
    let load = |folder: &str| harness::load(harness, disk, folder, Some(true));
    let mut survey = Survey::new(
        harness,
        disk,
        &repo.root,
        Nested::Skip,
        |folder| !policy.exclude.covers(&repo.relative(folder)),
        load,
    );
    launch.require_clear(survey.errors().filter(|error| error.place.is_none()))?;
    survey.stacks.retain(|stack| selection.touches(stack, disk));
    let mut findings = launch.findings(&survey.with_walk(), &launch.context(Job::Check, Some(policy)), disk);
    for wanted in &policy.snapshots {
        let stack = load(&wanted.folder);
        if selection.touches(&stack, disk) || selection.covers(&wanted.file) {
            findings.extend(snapshots::stale(launch, disk, &wanted.file, &stack));
        }
    }
    Ok((survey, rules::policy::apply(findings, policy, repo, matches!(selection, Selection::Everything))))
}
