//! `audit`: what a clone can do in any of its folders, with trust and without.

mod verdict;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::launch::{self, Choice, Launch};
use super::survey::{self, Keep, Nested, Survey, Walk};
use crate::harness::{self, Need, UserSetup, other_agents};
use crate::model::{Facts, Finding, Stack};
use crate::report::{Body, Report};
use crate::rules::{self, Job};
use crate::source::Disk;
use crate::text::secrets;

pub fn run(choice: &Choice, folder: &Path) -> Result<Report> {
    let (repo, cwd) = launch::locate(folder)?;
    let launches = choice.each(Need::Audit, None, &repo, &cwd)?;
    let audited: Vec<_> = launches.iter().map(Launch::name).collect();
    let (clone, machine) = (Disk::sealed(&repo), Disk::open(&repo));
    let is_mark = |name: &str| {
        launches.iter().any(|launch| launch.harness.shapes_prompt(name) || launch.harness.is_side_file(name))
            || other_agents::is_mark(&audited, name)
    };
    let walk = Arc::new(Walk::new(&clone, &repo.root, Nested::Enter, &is_mark));

    let (mut surveys, mut verdicts, mut findings) = (Vec::new(), Vec::new(), Vec::new());
    for launch in &launches {
        let mut survey = survey(launch, &walk, &clone, &machine)?;
        if surveys.is_empty() {
            add_other_agents(&mut survey, &audited, &clone);
        }
        verdicts.push(verdict::new(&survey, launch));
        findings.push((launch.name(), launch.survey_findings(&survey, &launch.context(Job::Audit, None), &clone)));
        surveys.push(survey);
    }
    let mut report = launches[0].report(Body::Audit(verdicts));
    report.findings = rules::merge(findings, &repo);
    rules::sort(&mut report.findings);
    report.findings.iter_mut().for_each(mask_secrets);
    report.trust = surveys[0].stacks.first().map(|root| root.trust.clone());
    report.caveats.extend(launches.iter().filter_map(|launch| launch.harness.version_caveat()));
    report.files = survey::files(&surveys);
    Ok(report)
}

/// A capability is already masked when it becomes a finding. Other findings quote the repository's text.
fn mask_secrets(finding: &mut Finding) {
    if !matches!(finding.facts, Facts::Capability(_)) {
        finding.message = secrets::hide(&finding.message);
    }
    finding.locations.iter_mut().filter_map(|place| place.quote.as_deref_mut()).for_each(secrets::hide_in_quote);
}

fn survey(launch: &Launch, walk: &Arc<Walk>, clone: &Disk, machine: &Disk) -> Result<Survey> {
    let harness = &*launch.harness;
    let user_setup = UserSetup::new(harness, clone, machine);
    let load = |folder: &str| user_setup.confront(harness::expose(harness, clone, folder));
    let mut survey = Survey::over(walk, harness, Keep::EachFileOnce, |_| true, load);
    harness::add_further_reading(clone, &mut survey.stacks);
    launch.require_clear(survey.errors().filter(|error| error.place.is_none()))?;

    // A folder with only side files, such as `.npmrc`, has no stack. They need no trust, so they go in the root's.
    for marked in walk.marked.iter().filter(|marked| marked.folder != walk.top) {
        let has_stack = marked.marks.iter().any(|name| harness.shapes_prompt(name));
        if !has_stack && marked.marks.iter().any(|name| harness.is_side_file(name)) {
            user_setup.add_capabilities_of(&marked.folder, root(&mut survey));
        }
    }
    Ok(survey)
}

fn add_other_agents(survey: &mut Survey, audited: &[&str], clone: &Disk) {
    let mut found = Vec::new();
    let read: FxHashSet<_> = survey.stacks.iter().flat_map(Stack::configuration).collect();
    for marked in &survey.walk.marked {
        if marked.marks.iter().any(|name| other_agents::is_mark(audited, name)) {
            found.extend(other_agents::find(audited, clone, &marked.folder));
        }
    }
    found.retain(|other| !read.contains(&other.places[0].path));
    root(survey).capabilities.extend(found);
}

fn root(survey: &mut Survey) -> &mut Stack {
    survey.stacks.first_mut().expect("a survey always loads the top of its walk")
}
