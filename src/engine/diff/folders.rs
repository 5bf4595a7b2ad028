//! `diff --all`: the same comparison in every folder that has its own agent files on either side.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, bail};
use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{Against, State, private, require_real, states};
use crate::budget::change::{self, Change, Comparison, FolderChange};
use crate::budget::{Counted, Tokenizer};
use crate::engine::launch::Choice;
use crate::engine::survey::{Nested, Walk};
use crate::harness::Need;
use crate::model::Builder;
use crate::report::{Body, Report};
use crate::source::{Disk, Revision};

/// How many requests are kept in memory at a time for each side.
const BATCH: usize = 64;

pub fn run(choice: &Choice, folder: &Path, against: &Against, tokenizer: Tokenizer) -> Result<Report> {
    let launch = choice.in_folder(folder, Need::Request)?;
    let states = states(&launch, against)?;
    let names = states.each_ref().map(|state| state.name.clone());
    let (mut changes, mut differing, mut seen) = (Vec::new(), Vec::new(), FxHashSet::default());
    let (mut root_totals, mut caveats, mut source) = (None, Vec::new(), (Builder::None, None));
    for batch in folders(&states, against)?.chunks(BATCH) {
        let mut sides = Vec::new();
        for state in &states {
            let stacks: Vec<_> = batch.iter().map(|folder| state.load(folder)).try_collect()?;
            let rendered = state.launch.harness.render(&stacks.iter().collect::<Vec<_>>());
            require_real(against, state, &rendered)?;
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
                &launch.repo,
            );
            differing.extend((!found.is_empty()).then(|| FolderChange { folder: folder.clone(), totals }));
            changes
                .extend(found.into_iter().filter(|change| seen.insert((change.label.clone(), change.texts.clone()))));
        }
    }
    let diff = |change: &Change| {
        let [old, new] = names.each_ref().map(|name| format!("{} ({name})", change.label));
        change::unified(&change.texts[0], &change.texts[1], [&old, &new])
    };
    let text = changes.iter().map(diff).collect();
    let comparison = Comparison {
        names,
        totals: root_totals.unwrap_or_default(),
        changes,
        text,
        folders: Some(differing),
        is_stat: false,
    };
    let report = launch.report(Body::Diff { comparison, tokenizer }).rendered(source.0, source.1);
    Ok(Report { cwd: launch.repo.root.clone(), caveats: caveats.into_iter().unique().collect(), ..report })
}

/// The folders to compare, with the root first.
fn folders(states: &[State; 2], against: &Against) -> Result<Vec<String>> {
    let (repo, root) = (&states[0].launch.repo, &states[0].launch.repo.root);
    let tracked = || Disk::open(repo).without_ignored();
    let before = match against {
        Against::Revision(revision) => Disk::shared(repo).at(Revision::named(repo, revision)?),
        _ => tracked(),
    };
    let mut folders = BTreeSet::from([root.clone()]);
    for (State { launch, .. }, disk) in states.iter().zip([before, tracked()]) {
        let walk = Walk::new(&disk, root, Nested::Skip, &|name| launch.harness.shapes_prompt(name));
        if let Some(error) = walk.errors.first() {
            let place = error.place.as_ref().map_or(root, |place| &place.path);
            bail!("cannot compare every folder: {place}: {}. {}", error.cause, error.fix);
        }
        folders.extend(walk.marked.into_iter().map(|marked| marked.folder));
    }
    Ok(folders.into_iter().collect())
}
