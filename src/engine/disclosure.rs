//! Which of the repository's paths a view that gets shared must not open.

use crate::report::{Body, Disclosure, Report};
use crate::source::Disk;

pub fn disclosure(report: &Report, with_personal: bool) -> Disclosure {
    let (disk, repo) = (Disk::sealed(&report.repo), &report.repo);
    let is_personal =
        |file: &str| !with_personal && (file.ends_with(".local.md") || disk.git_ignores(file) != Ok(false));
    let mut withheld = rustc_hash::FxHashSet::default();
    for entry in &report.files {
        let is_pulled_in =
            entry.importer.as_ref().is_some_and(|place| repo.contains(&place.path)) && !repo.contains(&entry.path);
        if entry.escape.is_some() || is_pulled_in || is_personal(&entry.path) {
            withheld.insert(entry.path.clone());
        }
    }
    if let Body::Diff { comparison, .. } = &report.body {
        for change in &comparison.changes {
            withheld.extend(change.path.clone().filter(|file| change.leaves_repo || is_personal(file)));
        }
    }
    Disclosure { with_personal, withheld }
}
