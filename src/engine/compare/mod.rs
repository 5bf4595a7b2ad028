//! `compare`: which agent is told what in one folder.

mod advice;
pub mod folders;
mod gaps;
mod patches;
mod view;

use std::path::Path;

use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::disclosure::disclose_files;
use super::launch::{Choice, Launch};
use super::patch;
use crate::budget::{Size, Tokenizer};
use crate::harness::{Loader, Need, registry};
use crate::model::{Cause, Entry, FileKind};
use crate::platform::path;
use crate::report::compare::{Cell, Column, Comparison, Row, Status};
use crate::report::{Body, Report};
use crate::source::Disk;
use view::View;

pub fn run(
    choice: &Choice,
    folder: &Path,
    trusted: bool,
    tokenizer: Tokenizer,
    patch: Option<&patch::Options>,
) -> Result<Report> {
    let chosen = choice.in_folder(folder, Need::Loading)?;
    let disk = Disk::open(&chosen.repo);
    let (launches, mut caveats) = launches(choice, &chosen, &disk)?;
    let (mut comparison, more) = in_folder(&launches, chosen.name(), &chosen.cwd, &disk, trusted, tokenizer)?;
    comparison.is_complete &= caveats.is_empty();
    caveats.extend(more);
    let make = |options| patches::make(&[(&chosen.cwd, &comparison)], &launches, chosen.name(), &disk, options);
    let patch = patch.map(make).transpose()?;
    Ok(Report { caveats, patch, ..chosen.report(Body::Compare(comparison)) })
}

/// Sets up every agent, and returns a caveat for each ignored option. Only the chosen agent gets the flags.
fn launches(choice: &Choice, chosen: &Launch, disk: &Disk) -> Result<(Vec<Launch>, Vec<String>)> {
    require_valid_flags(chosen, disk)?;
    let (mut launches, mut caveats) = (Vec::new(), Vec::new());
    for agent in registry::AGENTS {
        if agent.profile.name == chosen.name() {
            let unknown = (choice.flags)(agent)?.unknown;
            caveats.extend(unknown.iter().map(|option| format!("Unknown option `{option}`. It is ignored here.")));
            launches.push(chosen.clone());
        } else {
            launches.push(Choice::beside(chosen, agent, Need::Loading, None)?);
        }
    }
    Ok((launches, caveats))
}

/// What each agent gets in the folder, and a caveat for each agent that is left out.
fn views(launches: &[Launch], chosen: &str, folder: &str, disk: &Disk, trusted: bool) -> (Vec<View>, Vec<String>) {
    let (mut views, mut caveats) = (Vec::new(), Vec::new());
    for launch in launches {
        let (name, telltale) = (launch.name(), launch.harness.profile().telltale);
        if name != chosen && telltale.is_some_and(|own| !disk.exists(&path::join(folder, own))) {
            continue;
        }
        let launch = launch.moved_to(launch.repo.clone(), folder.to_owned());
        let stack = if trusted { launch.load(disk, Some(true)) } else { launch.explain(disk) };
        match stack {
            Ok(mut stack) => {
                disclose_files(&mut stack.files, &disk.repo);
                views.push(View::new(launch, stack, disk));
            }
            // If one agent's settings are broken, the other agents are still compared.
            Err(error) => caveats.push(format!("{name} is left out: {error:#}")),
        }
    }
    (views, caveats)
}

/// Returns the comparison with its caveats.
fn in_folder(
    launches: &[Launch],
    chosen: &str,
    folder: &str,
    disk: &Disk,
    trusted: bool,
    tokenizer: Tokenizer,
) -> Result<(Comparison, Vec<String>)> {
    let (views, mut caveats) = views(launches, chosen, folder, disk, trusted);
    anyhow::ensure!(!views.is_empty(), "{}", caveats.join("; "));
    caveats.extend(views.iter().flat_map(|view| unreadable_files(view, disk)).unique());
    let is_complete = caveats.is_empty();
    caveats.extend(views.iter().filter_map(|view| view.launch.harness.version_caveat()));

    let rows = rows(&views, disk, tokenizer);
    let total = |column: usize| rows.iter().map(|row| row.cells[column].tokens).sum();
    let agents = views
        .iter()
        .enumerate()
        .map(|(column, view)| Column { name: view.launch.name(), tokens: total(column) })
        .collect();
    let shortfalls = gaps::find(&views, &rows, disk);
    let (gaps, advice) = (gaps::describe(&shortfalls, &disk.repo), advice::steps(&shortfalls, &views, disk));
    let mut entries = views.iter().flat_map(|view| &view.stack.files);
    let is_withheld = entries.any(|entry| entry.cause() == Some(Cause::Untrusted));
    Ok((Comparison { agents, rows, gaps, advice, is_withheld, is_complete }, caveats))
}

/// Describes each file that this agent looks at and whose text is unknown or garbled.
fn unreadable_files(view: &View, disk: &Disk) -> Vec<String> {
    let mut problems = Vec::new();
    let mut add = |file: &str, cause: &str, fix: &str| {
        problems.push(format!("{} could not be compared: {cause}. {fix}", disk.repo.show(file)));
    };
    let is_unread = |entry: &Entry, cause| {
        cause == Cause::Unreadable || cause == Cause::OverBudget && disk.read(&entry.path).is_err()
    };
    let mut failed = FxHashSet::default();
    for error in &view.stack.diagnostics.errors {
        let file = error.place.as_ref().map_or(&view.stack.cwd, |place| &place.path);
        add(file, &error.cause, &error.fix);
        failed.insert(file);
    }
    for entry in view.stack.files.iter().filter(|entry| is_compared(entry) && !failed.contains(&entry.path)) {
        if let Some(found) = entry.document.as_ref().and_then(|document| document.misencoding) {
            add(&entry.path, &format!("it is {found}, so agents garble it"), "Save it as UTF-8.");
        } else if let Some(skip) = entry.skip.as_ref().filter(|skip| is_unread(entry, skip.cause)) {
            add(&entry.path, &skip.reason, &skip.fix);
        }
    }
    problems
}

fn is_compared(entry: &Entry) -> bool {
    entry.kind.is_instruction() || entry.kind == FileKind::Skill
}

/// Fails if the chosen agent's flags are invalid, instead of leaving that agent out. An error that names no file is
/// taken to come from the command line.
fn require_valid_flags(chosen: &Launch, disk: &Disk) -> Result<()> {
    let stack = crate::harness::load(&*chosen.harness, disk, &chosen.cwd, None);
    chosen.require_clear(stack.diagnostics.errors.iter().filter(|error| error.place.is_none()))
}

/// Every instruction file and skill that an agent gets, and those in the repository that no agent gets.
fn rows(views: &[View], disk: &Disk, tokenizer: Tokenizer) -> Vec<Row> {
    let is_shown = |entry: &&Entry| {
        is_compared(entry) && (view::status(entry) != Status::Skipped || disk.repo.contains(&entry.path))
    };
    let entries = views.iter().flat_map(|view| &view.stack.files).filter(is_shown);
    let mut rows = Vec::new();
    for (real, entries) in entries.into_group_map_by(|entry| disk.real(&entry.path)) {
        let mut paths: Vec<_> = entries.iter().map(|entry| entry.path.clone()).unique().collect();
        paths.sort_by_key(|file| *file != real);
        let skill = entries.iter().find_map(|entry| entry.shown_skill_name().map(str::to_owned));
        let cells = views.iter().map(|view| cell(view, &real, &entries, disk, tokenizer)).collect();
        rows.push(Row { paths, kind: entries[0].kind, skill, cells });
    }
    rows.sort_by_cached_key(|row| {
        let file = &row.paths[0];
        (row.kind == FileKind::Skill, disk.repo.contains(file), path::ancestors(file).count(), file.clone())
    });
    rows
}

/// `others` are the entries of all agents for this real file.
fn cell(view: &View, real: &str, others: &[&Entry], disk: &Disk, tokenizer: Tokenizer) -> Cell {
    let (status, entry) = (view.status(real), view.entry(real));
    let reason = entry.map_or_else(|| why_not(&view.launch, disk, &others[0].path), |entry| entry.reason().to_owned());
    let tokens = match entry.filter(|_| status <= Status::Cut) {
        Some(Entry { skill: Some(skill), path, .. }) => {
            tokenizer.count(&(view.launch.harness.profile().skill_listing)(skill, path))
        }
        Some(entry) => entry.sent().map_or(0, |text| Size::of(&text.text, tokenizer).tokens),
        None => 0,
    };
    let has_the_same = |other: &&Entry| match (&other.skill, other.sent()) {
        (Some(skill), _) => view.has_skill(&skill.name),
        (None, Some(text)) => {
            other.skip.is_none()
                && text.text.lines().count() > 1
                && text.lf_text().lines().all(|line| view.has_line(line))
        }
        (None, None) => false,
    };
    Cell { status, tokens, reason, is_covered: status == Status::Skipped && others.iter().any(has_the_same) }
}

fn why_not(launch: &Launch, disk: &Disk, file: &str) -> String {
    launch.harness.why_not(&Loader::new(disk, &launch.cwd, None), file).reason
}
