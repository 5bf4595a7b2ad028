//! `audit`: what a clone can do in any of its folders, with trust and without.

mod code;
mod collection;
mod installables;
mod scope;
mod since;
mod verdict;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::launch::{self, Choice, Launch};
use super::survey::{self, Keep, Nested, Survey, Walk};
use crate::archive::Unpacked;
use crate::harness::{self, Loader, UserSetup, other_agents, other_tools};
use crate::model::{Facts, Finding, Severity, Stack};
use crate::report::{Body, Report, Verdict};
use crate::rules::security::hostile_code;
use crate::rules::{self, Job};
use crate::source::{Disk, Revision};
use installables::Found;
use scope::Scope;
use since::Comparison;

/// With `since`, the findings that this revision has too are marked as known.
pub fn run(choice: &Choice, folder: &Path, since: Option<&str>) -> Result<Report> {
    let (repo, cwd) = launch::locate(folder)?;
    let revision = since.map(|name| Revision::baseline(&repo, name)).transpose()?;
    let (clone, machine) = (Disk::sealed(&repo), Disk::open(&repo));
    let scope = Scope::new(choice, &repo, &cwd, &machine)?;
    let mut report = audit(&scope, &clone, &machine, None)?;
    if let Some((name, revision)) = since.zip(revision) {
        let before = Disk::sealed(&repo).at(revision);
        let earlier = audit(&scope, &before, &machine, None)?;
        Comparison::new(name, &clone, &before).narrow(&mut report, &earlier.findings);
    }
    Ok(report)
}

pub fn run_unpacked(choice: &Choice, Unpacked { name, repo, .. }: &Unpacked) -> Result<Report> {
    let machine = Disk::open(repo);
    audit(&Scope::new(choice, repo, &repo.root, &machine)?, &Disk::sealed(repo), &machine, Some(name))
}

fn audit(scope: &Scope, clone: &Disk, machine: &Disk, archive: Option<&str>) -> Result<Report> {
    let (repo, launches) = (&clone.repo, &scope.audited);
    let is_mark = |name: &str| {
        scope.all().any(|launch| launch.harness.shapes_prompt(name) || launch.harness.is_side_file(name))
            || other_tools::is_mark(name)
    };
    let walk = Arc::new(Walk::new(clone, &repo.root, Nested::Enter, &is_mark));
    let mut coverage = code::Coverage::default();
    let judge = |launch: &Launch, survey: &mut Survey, coverage: &mut code::Coverage| {
        let hostile = code::search(clone, &mut survey.stacks, coverage);
        [hostile, launch.survey_findings(survey, &launch.context(Job::Audit, None), clone)].concat()
    };

    let mut surveys: Vec<_> = launches.iter().map(|launch| survey(launch, &walk, clone, machine)).collect();
    add_other_tools(&mut surveys, launches, clone);
    let (mut verdicts, mut findings) = (Vec::new(), Vec::new());
    for (launch, survey) in launches.iter().zip(&mut surveys) {
        launch.require_clear(survey.errors().filter(|error| error.place.is_none()))?;
        findings.push((launch.name(), judge(launch, survey, &mut coverage)));
        verdicts.push(verdict::new(survey, launch));
    }
    for launch in scope.others_in_use(&walk) {
        let mut errors = judge(launch, &mut survey(launch, &walk, clone, machine), &mut coverage);
        // Code that could not be searched may hide an error.
        let is_unsearched = |finding: &Finding| {
            finding.facts == Facts::Unread
                && finding.locations.iter().any(|place| coverage.failed.contains(&place.path))
        };
        errors.retain(|finding| {
            finding.severity == Severity::Error || finding.rule == hostile_code::RULE.id || is_unsearched(finding)
        });
        findings.push((launch.name(), errors));
    }
    let mut found = installables::find(&Vec::from_iter(scope.all()), &walk, clone, archive.is_some());
    for Found { launch, survey, .. } in &mut found {
        let own = judge(launch, survey, &mut coverage);
        match findings.iter_mut().find(|(agent, _)| *agent == launch.name()) {
            Some((_, known)) => installables::add_findings(known, own, repo),
            None => findings.push((launch.name(), own)),
        }
    }
    installables::add_to(&mut verdicts, &found, &walk, clone);
    verdicts.iter_mut().for_each(|verdict| verdict::count_as_read(verdict, &coverage.searched));
    surveys.extend(found.into_iter().map(|found| found.survey));
    verdicts[0].archive = archive.map(str::to_owned);

    let is_nothing_read = verdicts.iter().all(|verdict| verdict.read.is_empty());
    let mut report = launches[0].report(Body::Audit(verdicts));
    report.caveats.extend(is_nothing_read.then(|| Verdict::NOTHING_READ.to_owned()));
    report.findings = rules::merge(findings, repo);
    for finding in report.findings.iter_mut().filter(|_| launches.len() == 1) {
        // With one verdict, a finding names its agents only if it is about other agents.
        if finding.agents.contains(&launches[0].name()) {
            finding.agents.clear();
        }
    }
    rules::sort(&mut report.findings);
    report.trust = surveys[0].stacks.first().map(|root| root.trust.clone());
    report.caveats.extend(launches.iter().filter_map(|launch| launch.harness.version_caveat()));
    report.files = survey::files(&surveys);
    Ok(report)
}

fn survey(launch: &Launch, walk: &Arc<Walk>, clone: &Disk, machine: &Disk) -> Survey {
    let harness = &*launch.harness;
    let user_setup = UserSetup::new(harness, clone, machine);
    let load = |folder: &str| user_setup.confront(harness::expose(harness, clone, folder));
    let mut survey = Survey::over(walk, harness, Keep::EachFileOnce, |_| true, load);
    harness::add_further_reading(clone, &mut survey.stacks);

    // No prompt is loaded for a folder that has only side files, such as `.npmrc`. Those files need no trust, so their
    // capabilities are added to the root folder's stack.
    for marked in walk.marked.iter().filter(|marked| marked.folder != walk.top) {
        let has_stack = marked.marks.iter().any(|name| harness.shapes_prompt(name));
        if !has_stack && marked.marks.iter().any(|name| harness.is_side_file(name)) {
            user_setup.add_capabilities_of(&marked.folder, root(&mut survey));
        }
    }
    survey
}

/// Adds to the first survey the files that run under other tools, which get no verdict of their own.
fn add_other_tools(surveys: &mut [Survey], launches: &[Launch], clone: &Disk) {
    let audited: Vec<_> = launches.iter().map(Launch::name).collect();
    let (mut found, mut errors) = (Vec::new(), Vec::new());
    for marked in &surveys[0].walk.marked {
        if marked.marks.iter().any(|name| other_agents::is_mark(&audited, name)) {
            found.extend(other_agents::find(&audited, clone, &marked.folder));
        }
        if marked.marks.iter().any(|name| other_tools::is_mark(name)) {
            let mut loader = Loader::new(clone, &marked.folder, None);
            other_tools::find(&mut loader);
            found.append(&mut loader.stack.capabilities);
            errors.append(&mut loader.stack.diagnostics.errors);
        }
    }
    let stacks = surveys.iter().flat_map(|survey| &survey.stacks);
    let mut known: FxHashSet<_> = stacks.flat_map(Stack::configuration).cloned().collect();
    errors.retain(|error| error.place.as_ref().is_none_or(|place| !known.contains(&place.path)));
    found.retain(|other| known.insert(other.places[0].path.clone()));
    let root = root(&mut surveys[0]);
    root.capabilities.extend(found);
    root.diagnostics.errors.extend(errors);
}

fn root(survey: &mut Survey) -> &mut Stack {
    survey.stacks.first_mut().expect("a survey always loads the top of its walk")
}
