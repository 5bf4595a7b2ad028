//! `diff --all`: the same comparison in every folder that has its own agent files on either side.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Against, private};
use crate::budget::change::{self, Change, Comparison, FolderChange};
use crate::budget::{Counted, Tokenizer};
use crate::engine::launch::{Choice, Launch};
use crate::engine::survey::{Nested, Walk};
use crate::harness::Need;
use crate::model::Builder;
use crate::report::{Body, Report};
use crate::source::{Disk, Revision};

/// How many requests are kept in memory at a time for each side.
const BATCH: usize = 64;

struct State {
    name: String,
    launch: Launch,
    disk: Disk,
    /// The same disk without ignored files, for finding the folders.
    tracked: Disk,
    trust: Option<bool>,
}

pub fn run(choice: &Choice, folder: &Path, against: &Against, tokenizer: Tokenizer) -> Result<Report> {
    let launch = choice.in_folder(folder, Need::Request)?;
    let states = states(&launch, against)?;
    let names = states.each_ref().map(|state| state.name.clone());
    let (mut changes, mut differing, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    let (mut root_totals, mut caveats, mut source) = (None, Vec::new(), (Builder::None, None));
    for batch in folders(&states)?.chunks(BATCH) {
        let mut sides = Vec::new();
        for state in &states {
            let load = |folder: &String| {
                state.launch.moved_to(launch.repo.clone(), folder.clone()).load(&state.disk, state.trust)
            };
            let stacks: Vec<_> = batch.iter().map(load).try_collect()?;
            let rendered = state.launch.harness.render(&stacks.iter().collect::<Vec<_>>());
            if source.1.is_none() {
                source = (rendered.builder, rendered.outline_notice);
            }
            caveats.extend(stacks.iter().flat_map(|stack| stack.diagnostics.caveats.clone()));
            sides.push((stacks, Counted::all(rendered.requests, tokenizer)));
        }
        for (index, folder) in batch.iter().enumerate() {
            let counted = [0, 1].map(|side| &sides[side].1[index]);
            let totals = counted.map(|side| side.every_request().tokens);
            root_totals.get_or_insert(totals);
            let mut found = change::changes(counted, &launch.repo);
            found.retain(|change| change.texts[0] != change.texts[1]);
            private::withhold(
                &mut found,
                &[0, 1].map(|side| private::Side::new(counted[side], &sides[side].0[index], false)),
            );
            differing.extend((!found.is_empty()).then(|| FolderChange { folder: folder.clone(), totals }));
            changes
                .extend(found.into_iter().filter(|change| seen.insert((change.label.clone(), change.texts.clone()))));
        }
    }
    if let (Against::Release(_), Some(notice)) = (against, &source.1) {
        bail!("this comparison needs the agent's own text, which is missing. {notice}");
    }
    let diff = |change: &Change| {
        let [old, new] = names.each_ref().map(|name| format!("{} ({name})", change.label));
        change::unified(&change.texts[0], &change.texts[1], [&old, &new])
    };
    let text = changes.iter().map(diff).collect();
    let comparison =
        Comparison { names, totals: root_totals.unwrap_or_default(), changes, text, folders: Some(differing) };
    let report = launch.report(Body::Diff { comparison, tokenizer }).rendered(source.0, source.1);
    Ok(Report { cwd: launch.repo.root.clone(), caveats: caveats.into_iter().unique().collect(), ..report })
}

fn states(launch: &Launch, against: &Against) -> Result<[State; 2]> {
    let repo = &launch.repo;
    let now = |name: &str, launch: &Launch, trust| State {
        name: name.to_owned(),
        launch: launch.clone(),
        disk: Disk::open(repo),
        tracked: Disk::open(repo).without_ignored(),
        trust,
    };
    Ok(match against {
        Against::Revision(revision) => {
            let disk = Disk::open(repo).at(Revision::named(repo, revision)?);
            let tracked = Disk::shared(repo).at(Revision::named(repo, revision)?);
            [State { disk, tracked, ..now(revision, launch, None) }, now("the working tree", launch, None)]
        }
        Against::Trust => [now("untrusted", launch, Some(false)), now("trusted", launch, Some(true))],
        Against::Release(other) => {
            [launch, &launch.with_release(other)?].map(|launch| now(&launch.release_name(), launch, None))
        }
        Against::Folder(_) | Against::LastSession => bail!("this comparison works on one folder only. Remove `--all`."),
    })
}

/// The root comes first.
fn folders(states: &[State; 2]) -> Result<Vec<String>> {
    let root = &states[0].launch.repo.root;
    let mut folders = BTreeSet::from([root.clone()]);
    for State { launch, tracked, .. } in states {
        let walk = Walk::new(tracked, root, Nested::Skip, &|name| launch.harness.shapes_prompt(name));
        if let Some(error) = walk.errors.first() {
            let place = error.place.as_ref().map_or(root, |place| &place.path);
            bail!("cannot compare every folder: {place}: {}. {}", error.cause, error.fix);
        }
        folders.extend(walk.marked.into_iter().map(|marked| marked.folder));
    }
    Ok(folders.into_iter().collect())
}
