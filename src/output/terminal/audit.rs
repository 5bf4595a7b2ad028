//! An audit: the verdict, the findings, and what was and was not read.

use owo_colors::Style;

use super::{Screen, findings};
use crate::phrase;
use crate::report::Report;
use crate::rules::Severity;
use crate::rules::verdict::{Item, Verdict};

/// Items of one wording, such as a hundred packages' context files, that are named before the rest are counted.
const NAMED: usize = 8;

pub fn show(screen: &mut Screen, report: &Report, verdict: &Verdict) {
    screen.heading(&format!(
        "Audit of {}, for {}",
        report.repo.show_whole(&report.repo.root),
        super::harness_name(report)
    ));
    screen.heading("1. Without trust");
    items(screen, report, &verdict.without_trust, "Nothing was found that reaches the model or takes effect.");
    if !verdict.without_trust.is_empty() {
        screen.wrapped("   ", &format!("To keep these out: {}", verdict.keep_out), Style::new().cyan());
    }
    screen.heading("2. With trust");
    items(screen, report, &verdict.with_trust, "Nothing more was found.");
    screen.heading("3. Here and now");
    items(screen, report, &verdict.here_and_now, "");

    // The verdict has said what the notes would.
    let alarms = report.findings.iter().filter(|finding| finding.severity > Severity::Note);
    findings::show(screen, &report.repo, alarms, super::FINDINGS_SHOWN, "--format json");

    screen.heading(&format!(
        "Read {} in {}",
        phrase::count(verdict.read.len(), "file"),
        phrase::count(verdict.folders, "folder")
    ));
    if !verdict.read.is_empty() {
        let names: Vec<_> = verdict.read.iter().map(|file| report.repo.show(file)).collect();
        screen.wrapped("   ", &phrase::some_of(&names, NAMED), Style::new().dimmed());
    }
    if !verdict.not_read.is_empty() {
        screen.heading("Not read");
        items(screen, report, &verdict.not_read, "");
    }
    screen.gap();
    screen.wrapped("", &format!("Result: {}.", findings::tally(report)), Style::new().bold());
    screen.wrapped("", "Wording checks can be evaded, so this is no clearance: read what you rely on.", Style::new());
}

fn items(screen: &mut Screen, report: &Report, items: &[Item], if_none: &str) {
    if items.is_empty() {
        screen.wrapped("   ", if_none, Style::new());
    }
    let groups = items.chunk_by(|left, right| left.text == right.text);
    for group in groups.clone().take(super::FINDINGS_SHOWN) {
        let text = &group[0].text;
        let places =
            group.iter().filter_map(|item| item.place.as_ref()).map(|place| findings::place(&report.repo, place));
        let places: Vec<_> = places.filter(|place| !text.contains(place)).collect();
        let line =
            if places.is_empty() { text.clone() } else { format!("{}: {text}", phrase::some_of(&places, NAMED)) };
        screen.hanging("   - ", 5, &line, Style::new());
    }
    if let Some(rest @ 1..) = groups.count().checked_sub(super::FINDINGS_SHOWN) {
        screen.wrapped("   ", &format!("and {rest} more; --format json lists them all"), Style::new());
    }
}
