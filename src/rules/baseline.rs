//! Tells the findings that a revision has already from those that are new or worse.

use rustc_hash::FxHashMap;

use super::load_errors::UNREAD_FILE;
use super::{Finding, Severity, file_too_large, fingerprints, prompt_too_large};
use crate::phrase;
use crate::repo::Repo;

pub fn mark_known(findings: &mut [Finding], earlier: &[Finding], repo: &Repo) {
    let mut unclaimed: FxHashMap<_, _> = fingerprints(earlier, repo).into_iter().zip(earlier).collect();
    let same: Vec<_> = fingerprints(findings, repo).iter().map(|fingerprint| unclaimed.remove(fingerprint)).collect();
    let mut gone: Vec<_> = unclaimed.into_values().collect();
    // A file that was not read, then or now, may have become anything.
    for (finding, same) in findings.iter_mut().zip(same).filter(|(finding, _)| finding.rule.id != UNREAD_FILE.id) {
        let before = same.or_else(|| renamed(finding, &mut gone)).or_else(|| inherited(finding, earlier));
        let Some(before) = before else { continue };
        match before.amount.zip(finding.amount).filter(|(before, now)| now > before) {
            Some((before, _)) => finding.message += &format!("; the baseline has only {}", phrase::number(before)),
            None if finding.severity > before.severity => {}
            None => (finding.known, finding.severity) = (true, Severity::Note),
        }
    }
}

/// A large file that is gone, and had this very size.
fn renamed<'a>(finding: &Finding, gone: &mut Vec<&'a Finding>) -> Option<&'a Finding> {
    let is_size = |finding: &Finding| finding.rule.id == file_too_large::RULE.id;
    let position = gone.iter().position(|old| is_size(finding) && is_size(old) && old.amount == finding.amount)?;
    Some(gone.swap_remove(position))
}

/// A folder that had no files of its own had the stack of the nearest one above it.
fn inherited<'a>(finding: &Finding, earlier: &'a [Finding]) -> Option<&'a Finding> {
    let own = prompt_too_large::folder(finding)?;
    let is_above = |(folder, _): &(String, _)| crate::platform::Style::Posix.contains(folder, &own);
    let stacks = earlier.iter().filter_map(|old| Some((prompt_too_large::folder(old)?, old)));
    stacks.filter(is_above).max_by_key(|(folder, _)| folder.len()).map(|(_, old)| old)
}
