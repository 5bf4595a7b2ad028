//! An audit: a short verdict for each agent, then the warnings and errors, then what was not read.

mod alarms;
mod places;
mod verdict;

use itertools::Itertools;
use owo_colors::Style;
use rustc_hash::FxHashSet;

use super::findings;
use super::screen::Screen;
use crate::model::{Facts, Finding, Severity};
use crate::phrase;
use crate::report::{Report, Verdict};

/// The screen shows this many reasons for not reading files, and counts the rest.
const REASONS_SHOWN: usize = 10;

pub fn show(screen: &mut Screen, report: &Report, verdicts: &[Verdict]) {
    let alarms: Vec<_> = report.findings.iter().filter(|finding| finding.severity > Severity::Note).collect();
    level(screen, &alarms);
    screen.heading(&format!("Audit of {}", report.repo.show_whole(&report.repo.root)));
    verdict::show_all(screen, &report.repo, verdicts, &alarms);
    alarms::show(screen, &report.repo, &alarms);

    notes_on_text(screen, report);

    let named: FxHashSet<&str> = alarms.iter().map(|finding| finding.path()).collect();
    not_read(screen, report, verdicts, &named);
    let read = verdicts.iter().flat_map(|verdict| &verdict.read).unique().count();
    let (read, folders) = (phrase::count(read, "file"), phrase::count(verdicts[0].folders, "folder"));
    screen.heading(&format!("Result: {}. Read {read} in {folders}.", findings::tally(&report.findings)));
    if alarms.len() < report.findings.len() {
        screen.wrapped("", "Notes are only summarised above. Use `--format json` to list them.", Style::new().dimmed());
    }
    screen.wrapped("", "This is no guarantee: the checks of code and text can be evaded.", Style::new());
}

/// The opening line: how bad the worst finding is, and what to do next.
fn level(screen: &mut Screen, alarms: &[&Finding]) {
    let errors = alarms.iter().filter(|finding| finding.severity == Severity::Error).count();
    if errors > 0 {
        let step = format!("{}. Do not open this folder in an agent or an editor.", phrase::count(errors, "error"));
        return screen.titled("Danger:", Style::new().red().bold(), &step);
    }
    if alarms.is_empty() {
        return screen.titled("No warnings:", Style::new().green().bold(), "you can start your agent here.");
    }
    let is_unasked = |finding: &&Finding| matches!(&finding.facts, Facts::Capability(effect) if effect.is_unasked);
    let when = if alarms.iter().any(is_unasked) { "start an agent: it would not ask" } else { "trust this folder" };
    let step = format!("{}. Read below before you {when}.", phrase::count(alarms.len(), "warning"));
    screen.titled("Review:", Style::new().yellow().bold(), &step);
}

/// Shows only the notes about text. The verdicts already cover the other notes.
fn notes_on_text(screen: &mut Screen, report: &Report) {
    let notes = report.findings.iter().filter(|note| note.severity == Severity::Note && note.facts == Facts::None);
    let quoted = notes.filter_map(|note| Some((note.rule, note.locations.first().filter(|at| at.quote.is_some())?)));
    for (rule, at) in places::grouped(quoted) {
        let text = format!("likely harmless, at {}", places::list(&report.repo, &at, 3));
        screen.gap();
        screen.titled(&format!("note[{rule}]:"), Style::new().green().bold(), &text);
    }
}

/// Leaves out the files that a warning or an error already names.
fn not_read(screen: &mut Screen, report: &Report, verdicts: &[Verdict], named: &FxHashSet<&str>) {
    let items = verdicts.iter().flat_map(|verdict| &verdict.not_read).unique();
    let placed = items.filter_map(|item| Some((&item.text, item.place.as_ref()?)));
    let reasons = places::grouped(placed.filter(|(_, place)| !named.contains(&*place.path)));
    if !reasons.is_empty() {
        screen.heading("Not read");
    }
    for (reason, at) in reasons.iter().take(REASONS_SHOWN) {
        let line = format!("{}: {reason}", places::by_folder(&report.repo, at));
        screen.hanging("  - ", 4, &line, Style::new());
    }
    if let Some(rest @ 1..) = reasons.len().checked_sub(REASONS_SHOWN) {
        screen.wrapped("    ", &format!("and {rest} more; --format json lists them all"), Style::new());
    }
}
