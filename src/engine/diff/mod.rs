//! `diff`: compares two requests.

pub mod folders;
mod private;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use itertools::Itertools;

use super::launch::{self, Choice, Launch};
use crate::budget::{Counted, Tokenizer, change};
use crate::harness::{Loader, Need, Rendered};
use crate::model::Stack;
use crate::phrase;
use crate::report::{Body, Report};
use crate::source::{Disk, Revision};

pub enum Against {
    Folder(PathBuf),
    Revision(String),
    Trust,
    Release(String),
    LastSession,
}

struct Side {
    name: String,
    stack: Stack,
    rendered: Rendered,
}

impl Side {
    fn new(name: impl Into<String>, launch: &Launch, disk: &Disk, trust: Option<bool>) -> Result<Self> {
        let stack = launch.load(disk, trust)?;
        Ok(Self { name: name.into(), rendered: launch.harness.render(&[&stack]), stack })
    }

    fn here(name: impl Into<String>, launch: &Launch) -> Result<Self> {
        Self::new(name, launch, &Disk::open(&launch.repo), None)
    }

    fn require_real(self) -> Result<Self> {
        match &self.rendered.outline_notice {
            Some(notice) => {
                bail!("this comparison needs the agent's own text, which is missing for {}. {notice}", self.name)
            }
            None => Ok(self),
        }
    }
}

pub fn run(choice: &Choice, folder: &Path, against: &Against, tokenizer: Tokenizer) -> Result<Report> {
    let launch = choice.in_folder(folder, Need::Request)?;
    let [mut before, mut after] = sides(against, &launch)?;
    let counted = [&mut before, &mut after].map(|side| Counted::new(side.rendered.requests.swap_remove(0), tokenizer));
    let is_recorded = matches!(against, Against::LastSession);
    let sides = [
        private::Side::new(&counted[0], &before.stack, false),
        private::Side::new(&counted[1], &after.stack, is_recorded),
    ];
    let names = [before.name.clone(), after.name.clone()];
    let mut comparison = change::compare(counted.each_ref(), &private::prompts(&sides), names, &launch.repo);
    private::withhold(&mut comparison.changes, &sides);
    let shown = if before.rendered.outline_notice.is_some() { before.rendered } else { after.rendered };

    let mut report = launch.report(Body::Diff { comparison, tokenizer });
    report = report.about(after.stack, Vec::new()).rendered(shown.builder, shown.outline_notice);
    report.caveats = before.stack.diagnostics.caveats.into_iter().chain(report.caveats).unique().collect();
    match against {
        Against::Trust | Against::Folder(_) => report.trust = None,
        Against::LastSession => report.caveats.clear(),
        Against::Revision(_) | Against::Release(_) => {}
    }
    Ok(report)
}

fn sides(against: &Against, launch: &Launch) -> Result<[Side; 2]> {
    let repo = &launch.repo;
    match against {
        Against::Folder(other) => {
            let (other_repo, cwd) = launch::locate(other)?;
            let there = launch.moved_to(other_repo, cwd);
            Ok([Side::here(repo.show_whole(&launch.cwd), launch)?, Side::here(repo.show_whole(&there.cwd), &there)?])
        }
        Against::Revision(revision) => Ok([at_revision(launch, revision)?, Side::here("the working tree", launch)?]),
        Against::Trust => {
            let disk = Disk::open(repo);
            Ok([Side::new("untrusted", launch, &disk, Some(false))?, Side::new("trusted", launch, &disk, Some(true))?])
        }
        Against::Release(other) => {
            let upgraded = launch.with_release(other)?;
            Ok([of_release(launch)?, of_release(&upgraded)?])
        }
        Against::LastSession => with_session(launch),
    }
}

fn at_revision(launch: &Launch, revision: &str) -> Result<Side> {
    let tree = Revision::named(&launch.repo, revision)?;
    let moved = tree.moved_submodules()?;
    let mut side = Side::new(revision, launch, &Disk::open(&launch.repo).at(tree), None)?;
    if !moved.is_empty() {
        let names = phrase::some_of(&moved, 6);
        let caveat = format!("Submodules are read as they are now, though these were at another commit: {names}.");
        side.stack.diagnostics.caveats.push(caveat);
    }
    Ok(side)
}

fn of_release(launch: &Launch) -> Result<Side> {
    Side::here(launch.release_name(), launch)?.require_real()
}

fn with_session(launch: &Launch) -> Result<[Side; 2]> {
    let disk = Disk::open(&launch.repo);
    let mut stack = launch.load(&disk, None)?;
    // Our placeholder for the model's name must not look like a change by an extension.
    stack.inputs.model.take_if(|model| !model.known);
    let sessions = launch.harness.sessions().context("cannot use --last-session")?;
    let session = sessions.last_session(&mut Loader::new(&disk, &launch.cwd, None), &stack)?;
    let recorded =
        Rendered { requests: vec![session.recorded], builder: session.expected.builder, outline_notice: None };
    let same_files = Stack { files: stack.files.clone(), ..Stack::default() };
    Ok([
        Side { name: "reconstructed".to_owned(), stack: same_files, rendered: session.expected }.require_real()?,
        Side { name: "the last session".to_owned(), stack, rendered: recorded },
    ])
}
