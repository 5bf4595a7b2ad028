//! `audit`: what a clone can do in any of its folders, with trust and without.

mod verdict;

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use super::launch::{self, Choice, Launch};
use super::survey::{self, Nested, Survey, Walk};
use crate::harness::{self, Need, UserSetup};
use crate::report::{Body, Report};
use crate::rules::{self, Job};
use crate::source::Disk;

pub fn run(choice: &Choice, folder: &Path) -> Result<Report> {
    let (repo, cwd) = launch::locate(folder)?;
    let launches = choice.each(Need::Audit, None, &repo, &cwd)?;
    let (clone, machine) = (Disk::sealed(&repo), Disk::open(&repo));
    let shapes_prompt = |name: &str| launches.iter().any(|launch| launch.harness.shapes_prompt(name));
    let walk = Arc::new(Walk::new(&clone, &repo.root, Nested::Enter, &shapes_prompt));

    let (mut surveys, mut verdicts, mut findings) = (Vec::new(), Vec::new(), Vec::new());
    for launch in &launches {
        let survey = survey(launch, &walk, &clone, &machine)?;
        verdicts.push(verdict::new(&survey, launch));
        findings.push((launch.name(), launch.findings(&survey.with_walk(), &launch.context(Job::Audit, None), &clone)));
        surveys.push(survey);
    }
    let mut report = launches[0].report(Body::Audit(verdicts));
    report.findings = rules::merge(findings, &repo);
    rules::sort(&mut report.findings);
    report.trust = surveys[0].stacks.first().map(|root| root.trust.clone());
    report.caveats.extend(launches.iter().filter_map(|launch| launch.harness.version_caveat()));
    report.files = survey::files(&surveys);
    Ok(report)
}

fn survey(launch: &Launch, walk: &Arc<Walk>, clone: &Disk, machine: &Disk) -> Result<Survey> {
    let harness = &*launch.harness;
    let user_setup = UserSetup::new(harness, machine);
    let load = |folder: &str| user_setup.confront(harness::expose(harness, clone, folder));
    let mut survey = Survey::over(walk, harness, |_| true, load);
    harness::add_further_reading(clone, &mut survey.stacks);
    launch.require_clear(survey.errors().filter(|error| error.place.is_none()))?;
    Ok(survey)
}
