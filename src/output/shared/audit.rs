//! The opening of an audit's Markdown page. The findings follow it.

use itertools::Itertools;

use super::content::scrubbed;
use super::markup::{code, prose};
use crate::model::Severity;
use crate::phrase;
use crate::report::{Report, Verdict};

/// A list names this many files or reasons, and counts the rest.
const NAMED: usize = 12;

pub fn opening(verdicts: &[Verdict], report: &Report) -> Vec<String> {
    let (first, read) = (&verdicts[0], verdicts.iter().flat_map(|verdict| &verdict.read).unique().count());
    let count = |severity| report.findings.iter().filter(|finding| finding.severity == severity).count();
    let alarms = [Severity::Error, Severity::Warning].into_iter().filter(|severity| count(*severity) > 0);
    let result = match alarms.map(|severity| phrase::count(count(severity), severity.name())).join(", ") {
        alarms if !alarms.is_empty() => alarms,
        _ if read == 0 => "read no file".to_owned(),
        _ => "no warnings".to_owned(),
    };
    let subject = first.archive.as_ref().map(|name| format!(" of {}", code(&scrubbed(name, report))));
    let since = first.since.as_ref().map(|since| format!(" since {}", code(&since.revision)));
    let title = format!("### pi-inspect audit{}: {result}", subject.or(since).unwrap_or_default());

    let agents = verdicts.iter().map(|verdict| verdict.harness).join(", ");
    let mut extent = format!("Read {} for {agents}.", phrase::count(read, "file"));
    if let known @ 1.. = report.findings.iter().filter(|finding| finding.known).count() {
        extent += &format!(" Not shown: {} that the earlier revision also has.", phrase::count(known, "finding"));
    }
    let changed = verdicts.iter().flat_map(|verdict| &verdict.since).flat_map(|since| &since.changed).unique();
    if let changed @ [_, ..] = &changed.collect_vec()[..] {
        extent += &format!(" New or changed: {}.", files(changed, report));
    }
    let mut blocks = vec![title, extent];
    for installed in &first.if_installed {
        let title = scrubbed(&installed.title(&report.repo), report);
        blocks.push(prose(&format!("{title}, every request {}.", installed.cost())));
    }
    blocks
}

pub fn closing(verdicts: &[Verdict], report: &Report) -> Vec<String> {
    let mut reasons = indexmap::IndexMap::<_, Vec<_>>::new();
    for item in verdicts.iter().flat_map(Verdict::wholly_unread).unique() {
        reasons.entry(&item.text).or_default().extend(item.place.as_ref().map(|place| &place.path));
    }
    let mut list = String::new();
    for (reason, paths) in reasons.iter().take(NAMED) {
        list += &format!("- {}: {}\n", files(paths, report), prose(&scrubbed(reason, report)));
    }
    if let rest @ 1.. = reasons.len().saturating_sub(NAMED) {
        list += &format!("- … and {rest} more.\n");
    }
    let not_read = (!list.is_empty()).then(|| ["#### Not read".to_owned(), list]);
    not_read.into_iter().flatten().chain(["This is no guarantee: the checks can be evaded.".to_owned()]).collect()
}

fn files(paths: &[&String], report: &Report) -> String {
    let names = paths.iter().map(|file| code(&scrubbed(&report.repo.show(file), report)));
    phrase::some_of(&names.collect_vec(), NAMED)
}
