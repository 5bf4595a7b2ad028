//! Identifies a finding across runs, revisions and agents. The wording of its message is not used.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use sha2::{Digest, Sha256};

use crate::model::{Facts, Finding, Severity};
use crate::phrase;
use crate::platform::path;
use crate::repo::Repo;

/// A key for the finding. It has no line numbers, sizes or absolute paths, so edits elsewhere do not change it.
pub fn identity(finding: &Finding, repo: &Repo) -> String {
    let mut parts = vec![finding.rule.to_owned()];
    match &finding.facts {
        Facts::StackSize { folder, .. } => parts.push(repo.show(folder)),
        Facts::FileSize { key, .. } => parts.extend([repo.show(finding.path()), (*key).to_owned()]),
        Facts::LostLines(_) | Facts::Link => parts.push(repo.show(finding.path())),
        Facts::Capability(effect) => parts.extend(effect.identity.iter().cloned()),
        Facts::Named(name) => {
            parts.push(name.clone());
            parts.extend(finding.locations.iter().map(|place| repo.show(&place.path)));
        }
        _ => {
            for place in &finding.locations {
                parts.push(repo.show(&place.path));
                parts.extend(place.quote.as_ref().map(|quote| quote.text.trim().to_owned()));
            }
        }
    }
    parts.join("\0")
}

/// One fingerprint per finding. Findings with the same identity are numbered in order.
pub fn fingerprints(findings: &[Finding], repo: &Repo) -> Vec<String> {
    let mut seen = FxHashMap::<String, usize>::default();
    let mut fingerprints = Vec::new();
    for finding in findings {
        let digest = phrase::hex(&Sha256::digest(identity(finding, repo))[..12]);
        let count = seen.entry(digest.clone()).or_default();
        *count += 1;
        fingerprints.push(format!("{digest}:{count}"));
    }
    fingerprints
}

/// Merges several agents' findings. Each is kept once, in its most severe form, with the agents that it applies to.
pub fn merge(mut by_agent: Vec<(&'static str, Vec<Finding>)>, repo: &Repo) -> Vec<Finding> {
    if by_agent.len() == 1 {
        return by_agent.swap_remove(0).1;
    }
    let mut merged = IndexMap::new();
    for (agent, findings) in by_agent {
        for (fingerprint, finding) in fingerprints(&findings, repo).into_iter().zip(findings) {
            let kept = merged.entry(fingerprint).or_insert_with(|| finding.clone());
            if (finding.severity, finding.facts.amount()) > (kept.severity, kept.facts.amount()) {
                *kept = Finding { agents: std::mem::take(&mut kept.agents), ..finding };
            }
            kept.agents.push(agent);
        }
    }
    merged.into_values().collect()
}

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
