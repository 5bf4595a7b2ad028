//! Handles the files that a partial clone never fetched. pi-inspect does not fetch them, because git would start a
//! program that the repository's config names.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use crate::model::Finding;
use crate::phrase;
use crate::source::{Disk, Revision};

/// The most files that one message names.
const NAMED: usize = 10;

/// Drops the findings about unfetched files that the commit does not change, and returns a caveat that names them.
pub fn skip_unchanged(findings: &mut Vec<Finding>, staged: &Disk) -> Result<Option<String>> {
    let (skipped, _) = unchanged_and_changed(staged, "HEAD")?;
    if skipped.is_empty() {
        return Ok(None);
    }
    let names: BTreeSet<_> = skipped.iter().collect();
    findings.retain(|finding| {
        finding.locations.first().is_none_or(|place| !names.contains(&staged.repo.relative(&staged.real(&place.path))))
    });
    Ok(Some(format!(
        "Not checked: {} that git never fetched into this clone and that this commit does not change ({}).",
        phrase::count(skipped.len(), "file"),
        phrase::some_of(&skipped, NAMED)
    )))
}

/// Fails if the comparison needed the old text of a changed file, and git does not have it.
pub fn require_fetched(before: &Disk, revision: &str) -> Result<()> {
    let (_, changed) = unchanged_and_changed(before, revision)?;
    if changed.is_empty() {
        return Ok(());
    }
    bail!(
        "cannot compare with `{revision}`: git never fetched that revision's {} into this clone. \
         Run `git diff --cached --stat {revision}` to fetch what has changed, then try again.",
        phrase::some_of(&changed, NAMED)
    )
}

/// Splits a disk's unfetched files by whether they differ between `revision` and the index.
fn unchanged_and_changed(disk: &Disk, revision: &str) -> Result<(Vec<String>, Vec<String>)> {
    let unfetched = disk.unfetched();
    if unfetched.is_empty() {
        return Ok(Default::default());
    }
    let unchanged = Revision::baseline(&disk.repo, revision)?.unchanged_files()?;
    Ok(unfetched.into_iter().partition(|file| unchanged.contains(file)))
}
