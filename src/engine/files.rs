//! `files`: what loads in one folder, what does not, and why.

use std::path::Path;

use anyhow::{Result, bail};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::disclosure::Audience;
use super::launch::{Choice, Launch};
use super::patch;
use super::{search, survey};
use crate::harness::{self, Loader, Need, Visit};
use crate::model::{Cause, Entry, FileKind, Finding, Stack};
use crate::platform::{self, path};
use crate::report::{AfterReading, Body, Report};
use crate::rules::Job;
use crate::source::{Disk, Kind};

pub struct Options<'a> {
    /// A path, a skill's name, or words to look for.
    pub why: Option<&'a Path>,
    /// A file that the model has read.
    pub read: Option<&'a Path>,
    pub audience: Audience,
    pub patch: Option<patch::Options>,
}

pub fn run(choice: &Choice, folder: &Path, options: &Options) -> Result<Report> {
    let launch = choice.in_folder(folder, Need::Loading)?;
    let disk = Disk::open(&launch.repo);
    let mut stack = launch.explain(&disk)?;
    let reading = options.read.map(|file| after_reading(file, &launch, &disk, &mut stack)).transpose()?;
    survey::add_files_below(&*launch.harness, &disk, &Disk::open(&launch.repo).without_ignored(), &mut stack);
    launch.require_clear(&stack.diagnostics.errors)?;
    let mut findings = launch.findings(&[&stack], &launch.context(Job::Inspect, None), &disk);
    match options.why {
        Some(asked) => why(asked, options.audience, &launch, &disk, stack, findings),
        None => {
            let wanted = options.patch.as_ref().filter(|_| reading.is_none());
            let patch =
                wanted.map(|wanted| patch::of_folder(&launch, &disk, &stack, &mut findings, wanted)).transpose()?;
            Ok(Report { patch, ..launch.report(reading.map_or(Body::Files, Body::AfterReading)) }
                .about(stack, findings))
        }
    }
}

/// A relative path is resolved from the current folder, or from DIR if it exists only there.
pub fn resolve(asked: &Path, launch: &Launch, disk: &Disk) -> Result<String> {
    let here = platform::working_directory(".".as_ref())?;
    let written = path::expand(&path::from_os(asked), launch.repo.home.as_deref());
    let [from_here, from_dir] = [&here, &launch.cwd].map(|base| path::resolve(base, &written));
    // If the file exists in neither place, assume that the user means DIR.
    let is_here = disk.exists(&from_here) || (!disk.exists(&from_dir) && path::contains(&launch.cwd, &from_here));
    Ok(if is_here { from_here } else { from_dir })
}

fn why(
    asked: &Path,
    audience: Audience,
    launch: &Launch,
    disk: &Disk,
    mut stack: Stack,
    mut findings: Vec<Finding>,
) -> Result<Report> {
    let (file, written) = (resolve(asked, launch, disk)?, path::from_os(asked));
    // The walk skips files that git ignores, but an agent can still load them.
    if stack.entry(&file).is_none() && disk.exists(&file) {
        let folder = if disk.kind(&file) == Kind::Folder { &file } else { path::parent(&file) };
        let folders = Visit { folder, file: None }.folders_below(&launch.cwd);
        let load = |folder| harness::load(&*launch.harness, disk, folder, Some(true));
        let lower: Vec<_> = folders.into_iter().map(load).collect();
        survey::add_files_of(&lower, &*launch.harness, disk, &mut stack);
    }
    let is_listed = stack.files.iter().any(|entry| path::contains(&file, &entry.path));
    let named = harness::skills_named(&stack, &written);
    let (files, body, caveats) = if !is_listed && !named.is_empty() {
        (named, Body::Why(String::new()), Vec::new())
    } else if is_listed || disk.exists(&file) || disk.is_link(&file) {
        (harness::why(&*launch.harness, disk, &stack, &file), Body::Why(file), Vec::new())
    } else {
        let (search, caveats) = search::run(&written, launch, &stack, disk, audience);
        if search.is_name && search.matches.is_empty() && !search.is_in_flag {
            (harness::why(&*launch.harness, disk, &stack, &file), Body::Why(file), caveats)
        } else {
            let entries = search.matches.iter().map(|found| &found.entry).unique_by(|entry| &entry.path);
            let whole =
                |entry: &Entry| Entry { origin: entry.origin, ..stack.entry(&entry.path).unwrap_or(entry).clone() };
            findings.clear();
            (entries.map(whole).collect(), Body::Search(search), caveats)
        }
    };
    (stack.files, stack.diagnostics.caveats) = (files, caveats);
    findings.retain(|finding| finding.locations.iter().any(|place| stack.entry(&place.path).is_some()));
    Ok(launch.report(body).about(stack, findings))
}

/// Changes the stack to what the model has once it has read the file.
fn after_reading(asked: &Path, launch: &Launch, disk: &Disk, stack: &mut Stack) -> Result<AfterReading> {
    let file = resolve(asked, launch, disk)?;
    let shown = launch.repo.show_whole(&file);
    if disk.kind(&file) == Kind::Folder {
        bail!("{shown} is a folder. Pass --for a file in it; the file does not have to exist.");
    }
    let visit = Visit { folder: path::parent(&file), file: Some(&file) };
    let mut loader = Loader::new(disk, &launch.cwd, None);
    let added = launch.harness.load_on_read(visit, &mut loader);
    let later = loader.finish();

    let paths: FxHashSet<_> = added.iter().map(|added| &added.entry.path).collect();
    stack.files.retain(|entry| !paths.contains(&entry.path));
    let end_of_loaded = stack.loaded().count();
    stack.files.splice(end_of_loaded..end_of_loaded, added.iter().map(|added| added.entry.clone()));
    let known: FxHashSet<_> = stack.files.iter().map(|entry| entry.path.clone()).collect();
    stack.files.extend(later.files.into_iter().filter(|entry| entry.skip.is_some() && !known.contains(&entry.path)));
    add_new(&mut stack.diagnostics.errors, later.diagnostics.errors);
    add_new(&mut stack.diagnostics.misreadings, later.diagnostics.misreadings);
    add_new(&mut stack.diagnostics.caveats, later.diagnostics.caveats);

    let folders = visit.folders_below(&launch.cwd);
    let mut lower = Vec::new();
    for folder in &folders {
        let mut loader = Loader::new(disk, folder, Some(true));
        launch.harness.load(&mut loader);
        launch.harness.near_misses(&mut loader);
        lower.push(loader.finish());
    }
    survey::add_files_of(&lower, &*launch.harness, disk, stack);
    if !disk.exists(&file) {
        stack.diagnostics.caveats.push(format!("{shown} does not exist. The answer is for a file with that path."));
    } else if !path::contains(&launch.cwd, &file) {
        stack.diagnostics.caveats.push(format!("{shown} is outside the folder where {} starts.", launch.name()));
    }

    let is_nested = |entry: &Entry| folders.first().is_some_and(|top| path::contains(top, &entry.path));
    let is_missed = |entry: &&Entry| match entry.cause() {
        None | Some(Cause::ReachedTwice | Cause::ManualOnly) => false,
        Some(Cause::BelowFolder) if entry.kind == FileKind::Other => true,
        Some(Cause::OtherAgent) => entry.kind != FileKind::Skill && launch.repo.contains(&entry.path),
        Some(cause) => {
            entry.kind.is_instruction() || entry.skill.is_some() && (cause == Cause::OnDemand || is_nested(entry))
        }
    };
    let missed = stack.files.iter().filter(is_missed).map(|entry| entry.path.clone()).collect();
    let added = added.into_iter().map(|added| (added.entry.path, added.reason)).collect();
    Ok(AfterReading { file, added, missed })
}

fn add_new<T: PartialEq>(known: &mut Vec<T>, more: Vec<T>) {
    let new: Vec<_> = more.into_iter().filter(|item| !known.contains(item)).collect();
    known.extend(new);
}
