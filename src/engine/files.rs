//! `files`: what loads in one folder, what does not, and why.

use std::path::Path;

use anyhow::Result;

use super::launch::Choice;
use super::survey;
use crate::harness::{self, Need};
use crate::platform::{self, path};
use crate::report::{Body, Report};
use crate::rules::Job;
use crate::source::Disk;

pub fn run(choice: &Choice, folder: &Path, why: Option<&Path>) -> Result<Report> {
    let launch = choice.in_folder(folder, Need::Loading)?;
    let disk = Disk::open(&launch.repo);
    let mut stack = launch.explain(&disk)?;
    survey::add_files_below(&*launch.harness, &disk, &Disk::open(&launch.repo).without_ignored(), &mut stack);
    launch.require_clear(&stack.diagnostics.errors)?;
    let mut findings = launch.findings(&[&stack], &launch.context(Job::Inspect, None), &disk);
    let Some(asked) = why else { return Ok(launch.report(Body::Files).about(stack, findings)) };

    let here = platform::working_directory(".".as_ref())?;
    let written = path::expand(&path::from_os(asked), launch.repo.home.as_deref());
    // A relative path is resolved from the current folder, or from DIR if it exists only there.
    let [from_here, from_dir] = [&here, &launch.cwd].map(|base| path::resolve(base, &written));
    let file = if !disk.exists(&from_here) && disk.exists(&from_dir) { from_dir } else { from_here };
    let named = harness::skills_named(&stack, &written);
    let is_name = !named.is_empty() && !stack.files.iter().any(|entry| path::contains(&file, &entry.path));
    stack.files = if is_name { named } else { harness::why(&*launch.harness, &disk, &stack, &file) };
    findings.retain(|finding| finding.locations.iter().any(|place| stack.entry(&place.path).is_some()));
    stack.diagnostics.caveats.clear();
    Ok(launch.report(Body::Why(if is_name { String::new() } else { file })).about(stack, findings))
}
