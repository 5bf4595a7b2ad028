//! An audit: a short verdict for each agent, then the warnings and errors, then what was not read.

mod alarms;
mod installed;
mod places;
mod verdict;

use itertools::Itertools;
use owo_colors::Style;
use rustc_hash::FxHashSet;

use super::findings;
use super::screen::Screen;
use crate::model::{Facts, Finding, Location, Severity};
use crate::phrase;
use crate::report::{Report, Verdict};

/// The screen shows this many reasons for not reading files, and counts the rest.
const REASONS_SHOWN: usize = 10;

pub fn show(screen: &mut Screen, report: &Report, verdicts: &[Verdict]) {
    let alarms: Vec<_> = report.findings.iter().filter(|finding| finding.severity > Severity::Note).collect();
    let (repo, first) = (&report.repo, &verdicts[0]);
    let read = verdicts.iter().flat_map(|verdict| &verdict.read).unique().count();
    level(screen, &alarms, first, read);
    let subject = first.archive.clone().unwrap_or_else(|| repo.show_whole(&repo.root));
    if let Some(since) = &first.since {
        screen.heading(&format!("Audit of {subject}, since {}", since.revision));
        changed_files(screen, report, verdicts);
        verdict::other_agents(screen, repo, verdicts);
    } else {
        screen.heading(&format!("Audit of {subject}"));
        installed::show(screen, repo, &first.if_installed);
        verdict::show_all(screen, repo, verdicts, &alarms);
    }
    alarms::show(screen, repo, &alarms);
    notes_on_text(screen, report);
    not_read(screen, report, verdicts, &alarms);
    result(screen, report, read, first);
}

fn result(screen: &mut Screen, report: &Report, read: usize, first: &Verdict) {
    let (known, new): (Vec<_>, Vec<_>) = report.findings.iter().partition(|finding| finding.known);
    let (tally, folders) = (findings::tally(new.iter().copied()), phrase::count(first.folders, "folder"));
    match (read, new.len()) {
        (0, 0) => screen.heading(&format!("Result: read no file in {folders}.")),
        (0, _) => screen.heading(&format!("Result: {tally}. Read no file in {folders}.")),
        _ => screen.heading(&format!("Result: {tally}. Read {} in {folders}.", phrase::count(read, "file"))),
    }
    if let Some(since) = first.since.as_ref().filter(|_| !known.is_empty()) {
        screen.hint(&format!("Not shown: {} that {} has too.", phrase::count(known.len(), "finding"), since.revision));
    }
    if new.iter().any(|finding| finding.severity == Severity::Note) {
        screen.hint("Use `--format json` to list the notes.");
    }
    screen.paragraph("This is no guarantee: the checks of code and text can be evaded.");
}

/// The opening line: how bad the worst finding is, and what to do next.
fn level(screen: &mut Screen, alarms: &[&Finding], first: &Verdict, read: usize) {
    let is_to_install = first.archive.is_some() || !first.if_installed.is_empty();
    let errors = alarms.iter().filter(|finding| finding.severity == Severity::Error).count();
    if errors > 0 {
        let step = if is_to_install { "install this, or open it" } else { "open this folder" };
        let step = format!("{}. Do not {step} in an agent or an editor.", phrase::count(errors, "error"));
        return screen.titled("Danger:", Style::new().red().bold(), &step);
    }
    if alarms.is_empty() && read == 0 {
        let step = "the audited agents load nothing here. Check the folder, or pass `--harness all`.";
        return screen.titled("Read no file:", Style::new().bold(), step);
    }
    if alarms.is_empty() {
        let step = match &first.since {
            Some(since) => format!("none is new since {}.", since.revision),
            None if is_to_install => "the files that were read show no reason not to install this.".to_owned(),
            None => "you can start your agent here.".to_owned(),
        };
        return screen.titled("No warnings:", Style::new().green().bold(), &step);
    }
    let is_unasked = |finding: &&Finding| matches!(&finding.facts, Facts::Capability(effect) if effect.is_unasked);
    let when = match first.since {
        _ if first.archive.is_some() => "before you install it",
        _ if alarms.iter().any(is_unasked) => "first: an agent may act here without asking",
        Some(_) => "before you accept these changes",
        None if is_to_install => "before you install or trust this",
        None => "before you trust this folder",
    };
    let step = format!("{}. Read below {when}.", phrase::count(alarms.len(), "warning"));
    screen.titled("Review:", Style::new().yellow().bold(), &step);
}

fn changed_files(screen: &mut Screen, report: &Report, verdicts: &[Verdict]) {
    let changed = verdicts.iter().flat_map(|verdict| &verdict.since).flat_map(|since| &since.changed).unique();
    let changed: Vec<_> = changed.map(|file| Location::file(file)).collect();
    if !changed.is_empty() {
        let list = places::by_folder(&report.repo, &changed.iter().collect_vec());
        screen.hanging("  ", 2, &format!("New or changed, and read: {list}"), Style::new());
    }
}

/// Shows only the notes about text. The verdicts already cover the other notes.
fn notes_on_text(screen: &mut Screen, report: &Report) {
    let notes = report.findings.iter().filter(|note| !note.known);
    let notes = notes.filter(|note| note.severity == Severity::Note && note.facts == Facts::None);
    let quoted = notes.filter_map(|note| Some((note.rule, note.locations.first().filter(|at| at.quote.is_some())?)));
    for (rule, at) in places::grouped(quoted) {
        let text = format!("likely harmless, at {}", places::list(&report.repo, &at, 3));
        screen.gap();
        screen.titled(&format!("note[{rule}]:"), Style::new().green().bold(), &text);
    }
}

/// Leaves out the places that a warning or an error already names.
fn not_read(screen: &mut Screen, report: &Report, verdicts: &[Verdict], alarms: &[&Finding]) {
    // An item with a line number is not about the whole file. It may be about the dependencies that the file lists.
    let mut named = FxHashSet::default();
    for (finding, place) in alarms.iter().filter_map(|finding| Some((finding, finding.locations.first()?))) {
        named.extend([(&place.path, None), (&place.path, place.line.filter(|_| finding.facts == Facts::Unread))]);
    }
    let items = verdicts.iter().flat_map(Verdict::wholly_unread).unique();
    let placed = items.filter_map(|item| Some((&item.text, item.place.as_ref()?)));
    let reasons = places::grouped(placed.filter(|(_, place)| !named.contains(&(&place.path, place.line))));
    if !reasons.is_empty() {
        screen.heading(if verdicts[0].since.is_some() { "New or changed, and not read" } else { "Not read" });
    }
    for (reason, at) in reasons.iter().take(REASONS_SHOWN) {
        let line = format!("{}: {reason}", places::by_folder(&report.repo, at));
        screen.hanging("  - ", 4, &line, Style::new());
    }
    if let Some(rest @ 1..) = reasons.len().checked_sub(REASONS_SHOWN) {
        screen.wrapped("    ", &format!("and {rest} more; --format json lists them all"), Style::new());
    }
}
