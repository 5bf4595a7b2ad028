//! Applies a repository's exclusions, severities and ignores to its findings, in this one place.

use super::content::unused_ignore;
use crate::config::Policy;
use crate::model::Finding;
use crate::repo::Repo;

pub fn apply(mut findings: Vec<Finding>, policy: &Policy, repo: &Repo, is_whole_repository: bool) -> Vec<Finding> {
    let mut used = vec![false; policy.ignores.len()];
    findings.retain(|finding| {
        let files: Vec<_> = finding.locations.iter().map(|place| repo.relative(&place.path)).collect();
        let mut is_ignored = false;
        for (ignore, used) in policy.ignores.iter().zip(&mut used) {
            if ignore.rule == finding.rule && (files.is_empty() || files.iter().any(|file| ignore.paths.covers(file))) {
                (*used, is_ignored) = (true, true);
            }
        }
        // `exclude` does not hide a finding about a folder's total size, even if it is shown at an excluded file.
        let is_excluded =
            finding.facts.folder().is_none() && files.first().is_some_and(|file| policy.exclude.covers(file));
        !is_ignored && !is_excluded
    });
    for (ignore, _) in policy.ignores.iter().zip(used).filter(|(_, used)| is_whole_repository && !used) {
        findings.push(unused_ignore::RULE.finding(
            vec![ignore.place.clone()],
            format!("this ignore entry for `{}` matches no finding", ignore.rule),
        ));
    }
    let with_severity = |finding: Finding| match policy.severities.get(finding.rule) {
        Some(level) => Some(finding.at_level((*level)?)),
        None => Some(finding),
    };
    findings.into_iter().filter_map(with_severity).collect()
}
