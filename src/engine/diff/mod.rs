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

/// How one side of a comparison is loaded.
struct State {
    name: String,
    launch: Launch,
    disk: Disk,
    trust: Option<bool>,
    caveat: Option<String>,
}

impl State {
    fn load(&self, folder: &str) -> Result<Stack> {
        let mut stack =
            self.launch.moved_to(self.launch.repo.clone(), folder.to_owned()).load(&self.disk, self.trust)?;
        stack.diagnostics.caveats.extend(self.caveat.clone());
        Ok(stack)
    }
}

struct Side {
    stack: Stack,
    rendered: Rendered,
}

pub fn run(choice: &Choice, folder: &Path, against: &Against, tokenizer: Tokenizer) -> Result<Report> {
    let launch = choice.in_folder(folder, Need::Request)?;
    let (states, is_recorded) = (states(&launch, against)?, matches!(against, Against::LastSession));
    let side = |state: &State| -> Result<Side> {
        let stack = state.load(&state.launch.cwd)?;
        Ok(Side { rendered: state.launch.harness.render(&[&stack]), stack })
    };
    let [mut before, mut after] =
        if is_recorded { with_session(&states[0])? } else { [side(&states[0])?, side(&states[1])?] };
    require_real(against, &states[0], &before.rendered)?;
    require_real(against, &states[1], &after.rendered)?;
    let counted = [&mut before, &mut after].map(|side| Counted::new(side.rendered.requests.swap_remove(0), tokenizer));
    let sides = [
        private::Side::new(&counted[0], &before.stack, false),
        private::Side::new(&counted[1], &after.stack, is_recorded),
    ];
    let names = states.map(|state| state.name);
    let mut comparison = change::compare(counted.each_ref(), &private::prompts(&sides), names, &launch.repo);
    private::withhold(&mut comparison.changes, &sides, &launch.repo);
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

fn states(launch: &Launch, against: &Against) -> Result<[State; 2]> {
    let repo = &launch.repo;
    let now = |name: &str, launch: &Launch, trust| State {
        name: name.to_owned(),
        launch: launch.clone(),
        disk: Disk::open(&launch.repo),
        trust,
        caveat: None,
    };
    Ok(match against {
        Against::Folder(other) => {
            let (other_repo, cwd) = launch::locate(other)?;
            [launch, &launch.moved_to(other_repo, cwd)].map(|launch| now(&repo.show_whole(&launch.cwd), launch, None))
        }
        Against::Revision(revision) => {
            let tree = Revision::named(repo, revision)?;
            let moved = phrase::some_of(&tree.moved_submodules()?, 6);
            let caveat = (!moved.is_empty())
                .then(|| format!("Submodules are read as they are now, though these were at another commit: {moved}."));
            let then = State { disk: Disk::open(repo).at(tree), caveat, ..now(revision, launch, None) };
            [then, now("the working tree", launch, None)]
        }
        Against::Trust => [now("untrusted", launch, Some(false)), now("trusted", launch, Some(true))],
        Against::Release(other) => {
            [launch, &launch.with_release(other)?].map(|launch| now(&launch.release_name(), launch, None))
        }
        Against::LastSession => ["reconstructed", "the last session"].map(|name| now(name, launch, None)),
    })
}

fn require_real(against: &Against, state: &State, rendered: &Rendered) -> Result<()> {
    if let (Against::Release(_) | Against::LastSession, Some(notice)) = (against, &rendered.outline_notice) {
        bail!("this comparison needs the agent's own text, which is missing for {}. {notice}", state.name);
    }
    Ok(())
}

fn with_session(State { launch, disk, .. }: &State) -> Result<[Side; 2]> {
    let mut stack = launch.load(disk, None)?;
    // Our placeholder for the model's name must not look like a change by an extension.
    stack.inputs.model.take_if(|model| !model.known);
    let sessions = launch.harness.sessions().context("cannot use --last-session")?;
    let session = sessions.last_session(&mut Loader::new(disk, &launch.cwd, None), &stack, None)?;
    let recorded =
        Rendered { requests: vec![session.recorded], builder: session.expected.builder, outline_notice: None };
    let same_files = Stack { files: stack.files.clone(), ..Stack::default() };
    Ok([Side { stack: same_files, rendered: session.expected }, Side { stack, rendered: recorded }])
}
