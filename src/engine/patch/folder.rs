//! The patch for what `files` finds in one folder.

use std::sync::Arc;

use anyhow::Result;

use super::{Candidate, Observed, Options, Patcher, Problem};
use crate::engine::launch::Launch;
use crate::fix::{self, Workspace};
use crate::harness;
use crate::model::{Finding, Stack};
use crate::platform::path;
use crate::report::Patch;
use crate::rules::Job;
use crate::source::{Changes, Disk};

pub fn of_folder(
    launch: &Launch,
    disk: &Disk,
    stack: &Stack,
    findings: &mut [Finding],
    options: &Options,
) -> Result<Patch> {
    let workspace = Workspace::new(disk, vec![(launch.harness.homes(), stack)]);
    let mut candidates = Candidate::of_findings(findings, &workspace);
    // `files` lists a misplaced file even where no rule reports it.
    for entry in stack.files.iter().filter(|entry| findings.iter().all(|finding| finding.path() != entry.path)) {
        if let Some(fix) = fix::moves::for_file(&entry.path, &workspace) {
            let problem = Problem { rule: "misplaced", path: entry.path.clone(), name: String::new() };
            candidates.push(Candidate::new(vec![fix], vec![problem]));
        }
    }
    // A fix must not harm the folders below, which `files` lists too.
    let below = stack.files.iter().filter(|entry| entry.kind.is_instruction()).map(|it| path::parent(&it.path));
    let mut folders: Vec<_> = below.filter(|folder| path::contains(&launch.cwd, folder)).collect();
    folders.retain(|folder| !path::relative(&launch.cwd, folder).split('/').any(|name| name.starts_with('.')));
    folders.push(&launch.cwd);
    folders.sort_unstable();
    folders.dedup();
    let observe = |changes: Option<&Arc<Changes>>| {
        let edited = changes.map(|changes| disk.edited(changes));
        let disk = edited.as_ref().unwrap_or(disk);
        let mut stacks = vec![launch.explain(disk)?];
        stacks.extend(folders[1..].iter().map(|folder| harness::load(&*launch.harness, disk, folder, None)));
        let mut observed = Observed::default();
        observed.add_findings(&launch.findings(&Vec::from_iter(&stacks), &launch.context(Job::Inspect, None), disk));
        observed.add_stacks(launch, &stacks, disk);
        Ok(observed)
    };
    Patcher { options, disk, allows_loss: false, observe: &observe }.make(candidates, findings)
}
