//! An audit: the verdict, the findings, and what was and was not read.

use itertools::Itertools;
use owo_colors::Style;

use super::findings;
use super::frame;
use super::screen::Screen;
use crate::model::Severity;
use crate::phrase;
use crate::report::Report;
use crate::report::{Item, Verdict};

/// Items of one wording, such as a hundred packages' context files, that are named before the rest are counted.
const NAMED: usize = 8;

fn verdict(screen: &mut Screen, report: &Report, verdict: &Verdict) {
    let agent = frame::harness_name(verdict.harness, verdict.version.as_deref());
    screen.heading(&format!("Audit of {}, for {agent}", report.repo.show_whole(&report.repo.root)));
    screen.heading("1. Without trust");
    items(screen, report, &verdict.without_trust, "Nothing was found that reaches the model or takes effect.");
    if !verdict.without_trust.is_empty() {
        screen.wrapped("   ", &format!("To keep these out: {}", verdict.keep_out), Style::new().cyan());
    }
    screen.heading("2. With trust");
    items(screen, report, &verdict.with_trust, "Nothing more was found.");
    screen.heading("3. Here and now");
    items(screen, report, &verdict.here_and_now, "");
}

pub fn show(screen: &mut Screen, report: &Report, verdicts: &[Verdict]) {
    verdicts.iter().for_each(|each| verdict(screen, report, each));
    let read: Vec<_> = verdicts.iter().flat_map(|verdict| &verdict.read).unique().collect();
    let not_read: Vec<_> = verdicts.iter().flat_map(|verdict| &verdict.not_read).unique().cloned().collect();

    // The verdict has said what the notes would.
    let alarms = report.findings.iter().filter(|finding| finding.severity > Severity::Note);
    findings::show(screen, &report.repo, alarms, findings::FINDINGS_SHOWN, "--format json");

    screen.heading(&format!(
        "Read {} in {}",
        phrase::count(read.len(), "file"),
        phrase::count(verdicts[0].folders, "folder")
    ));
    if !read.is_empty() {
        let names: Vec<_> = read.iter().map(|file| report.repo.show(file)).collect();
        screen.wrapped("   ", &phrase::some_of(&names, NAMED), Style::new().dimmed());
    }
    if !not_read.is_empty() {
        screen.heading("Not read");
        items(screen, report, &not_read, "");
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
    for group in groups.clone().take(findings::FINDINGS_SHOWN) {
        let text = &group[0].text;
        let places =
            group.iter().filter_map(|item| item.place.as_ref()).map(|place| findings::place(&report.repo, place));
        let places: Vec<_> = places.filter(|place| !text.contains(place)).collect();
        let line =
            if places.is_empty() { text.clone() } else { format!("{}: {text}", phrase::some_of(&places, NAMED)) };
        screen.hanging("   - ", 5, &line, Style::new());
    }
    if let Some(rest @ 1..) = groups.count().checked_sub(findings::FINDINGS_SHOWN) {
        screen.wrapped("   ", &format!("and {rest} more; --format json lists them all"), Style::new());
    }
}
