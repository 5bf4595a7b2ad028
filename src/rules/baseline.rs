//! Separates findings that the baseline revision already has from those that are new or worse.

use rustc_hash::FxHashMap;

use super::identity::fingerprints;
use crate::model::{Facts, Finding, Severity};
use crate::phrase;
use crate::platform::path;
use crate::repo::Repo;

pub fn mark_known(findings: &mut [Finding], earlier: &[Finding], repo: &Repo) {
    let mut unclaimed: FxHashMap<_, _> = fingerprints(earlier, repo).into_iter().zip(earlier).collect();
    let same: Vec<_> = fingerprints(findings, repo).iter().map(|fingerprint| unclaimed.remove(fingerprint)).collect();
    let mut gone = FxHashMap::<_, Vec<&Finding>>::default();
    for finding in unclaimed.into_values() {
        gone.entry(file_size(finding)).or_default().push(finding);
    }
    let stacks: FxHashMap<_, _> = earlier.iter().filter_map(|old| Some((old.facts.folder()?, old))).collect();

    // An unread file may have changed in any way, so its finding is never treated as known.
    for (finding, same) in findings.iter_mut().zip(same).filter(|(finding, _)| finding.facts != Facts::Unread) {
        // If a removed file had exactly the same size, assume that it was renamed.
        let renamed = || gone.get_mut(&Some(file_size(finding)?))?.pop();
        // If the folder had no instruction files in the baseline, compare with its nearest parent.
        let inherited = || path::ancestors(finding.facts.folder()?).find_map(|folder| stacks.get(folder).copied());
        let Some(before) = same.or_else(renamed).or_else(inherited) else { continue };
        match before.facts.amount().zip(finding.facts.amount()).filter(|(before, now)| now > before) {
            Some((before, _)) => finding.message += &format!("; the baseline has only {}", phrase::number(before)),
            None if finding.severity > before.severity => {}
            None => (finding.known, finding.severity) = (true, Severity::Note),
        }
    }
}

fn file_size(finding: &Finding) -> Option<(&'static str, usize)> {
    match finding.facts {
        Facts::FileSize { key, amount } => Some((key, amount)),
        _ => None,
    }
}
