//! Creates snapshots, and compares committed snapshots with the current prompt.

use std::path::Path;

use anyhow::{Result, bail};

use super::selection::Selection;
use super::snapshot_format as snapshot;
use crate::config::Policy;
use crate::engine::launch::{self, Choice, Launch};
use crate::harness::{self, Agent, Need, registry};
use crate::model::{Finding, Stack};
use crate::rules::{self, content::stale_snapshot};
use crate::source::{Disk, ReadError};

pub fn of_folder(choice: &Choice, folder: &Path) -> Result<String> {
    let (repo, cwd) = launch::locate(folder)?;
    let disk = Disk::shared(&repo);
    let policy = Policy::read(&disk, &rules::ids())?;
    let chosen = choice.named.first().copied().or(policy.harness);
    let agent = chosen.unwrap_or_else(registry::default);
    if let Some(flag) = (choice.flags)(agent)?.given.iter().find(|flag| flag.long != agent.profile.advice.trust) {
        bail!(
            "a snapshot cannot be made with {}, because `check` compares it without that flag. Remove the flag.",
            flag.spelling
        );
    }
    if !disk.exists(&cwd) {
        bail!("git ignores {cwd}, so it has no snapshot. Pass a folder that is committed.");
    }
    let launch = choice.launch(chosen, Need::Shared, Some(&policy), &repo, &cwd)?;
    Ok(snapshot::render(&launch.load(&disk, Some(true))?, &repo, launch.name()))
}

pub(super) fn all_stale(
    launches: &[Launch],
    disk: &Disk,
    policy: &Policy,
    selection: &Selection,
) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for wanted in &policy.snapshots {
        let launch = launch_for(&wanted.file, launches, disk, policy)?;
        let stack = harness::load(&*launch.harness, disk, &wanted.folder, Some(true));
        // A partial clone may lack the folder's files. Then the current snapshot cannot be computed.
        let mut unread = stack.diagnostics.errors.iter().filter_map(|error| error.place.as_ref());
        let is_unfetched = unread.any(|place| matches!(disk.read(&place.path), Err(ReadError::NotFetched)));
        if !is_unfetched && (selection.touches(&stack, disk) || selection.covers(&wanted.file)) {
            findings.extend(stale(&launch, disk, &wanted.file, &stack));
        }
    }
    Ok(findings)
}

/// A snapshot is checked for the agent that it names, unless the config selects another agent.
fn launch_for(file: &str, launches: &[Launch], disk: &Disk, policy: &Policy) -> Result<Launch> {
    let checked = |agent: &Agent| launches.iter().find(|launch| launch.name() == agent.profile.name);
    let named = disk.read_ours(file).ok().and_then(|stored| registry::find(snapshot::harness(stored.lf_text())?));
    match policy.harness.filter(|agent| checked(agent).is_some()).or(named).or(policy.harness) {
        Some(agent) if checked(agent).is_none() => Choice::beside(&launches[0], agent, Need::Shared, Some(policy)),
        agent => Ok(agent.and_then(checked).unwrap_or(&launches[0]).clone()),
    }
}

fn stale(launch: &Launch, disk: &Disk, file: &str, stack: &Stack) -> Option<Finding> {
    let (repo, harness) = (&launch.repo, launch.name());
    let (name, folder) = (repo.relative(file), repo.relative(&stack.cwd));
    let flag =
        if harness == registry::default().profile.name { String::new() } else { format!(" --harness {harness}") };
    let renew = format!("pi-inspect prompt {}{flag} --format snapshot > {}", shell_word(&folder), shell_word(&name));
    let document = disk.read_ours(file).map_err(|error| error.to_string());
    let stored = document.as_ref().map_err(String::clone).and_then(|document| match document.misencoding {
        _ if !disk.exists(&stack.cwd) => Err(format!("its folder, {folder}, is not in the repository")),
        Some(found) => Err(format!("it is {found}")),
        None => snapshot::accept(document.lf_text()),
    });
    stale_snapshot::check(file, &name, stored, &snapshot::render(stack, repo, harness), &renew)
}

/// Quotes a word for the shell. It comes from the config, and goes into a command that the user is told to run.
fn shell_word(word: &str) -> String {
    let word = if word.starts_with('-') { format!("./{word}") } else { word.to_owned() };
    let is_plain = word.chars().all(|character| character.is_alphanumeric() || "./_-".contains(character));
    if is_plain { word } else { format!("'{}'", word.replace('\'', r"'\''")) }
}
