//! The screens for a question about one text or one file.

use itertools::Itertools;
use owo_colors::{OwoColorize, Style};
use rustc_hash::{FxHashMap, FxHashSet};

use super::screen::Screen;
use super::{budget, files, findings};
use crate::model::{Cause, Entry, FileKind};
use crate::phrase;
use crate::report::{AfterReading, FileBudget, Match, Report, Search};

const MATCHES_SHOWN: usize = 10;

pub fn search(screen: &mut Screen, report: &Report, search: &Search) {
    let agent = report.harness.name;
    screen.gap();
    if search.is_name {
        screen.hint("No file or skill has this name, so it was looked for as text.");
    }
    let verdict = match search.matches.first().map(|found| found.entry.cause()) {
        _ if search.is_in_flag => format!("{agent} sends this text with every request. A flag or a setting gives it."),
        Some(None) => format!("{agent} sends this text to the model."),
        Some(Some(Cause::OnDemand | Cause::ManualOnly)) => format!("{agent} sends this text only on demand."),
        Some(Some(_)) => format!("{agent} does not send this text to the model."),
        None => format!(
            "This text was not found in {} of instructions, skills and documents.",
            phrase::count(search.searched, "file")
        ),
    };
    screen.heading(&verdict);
    if search.matches.is_empty() && !search.is_in_flag {
        screen.paragraph("Try fewer words. Letter case, punctuation and line breaks do not matter.");
    }
    let is_sent = search.is_in_flag || search.matches.iter().any(|found| found.entry.skip.is_none());
    for found in search.matches.iter().take(MATCHES_SHOWN) {
        one_match(screen, report, found, is_sent);
    }
    if let Some(rest @ 1..) = search.matches.len().checked_sub(MATCHES_SHOWN) {
        screen.gap();
        screen.hint(&format!("… and {}. Use more words, or --format json.", phrase::count(rest, "more place")));
    }
}

/// `is_sent` is true if the model already gets the text from some place. Then no fix is suggested for this match.
fn one_match(screen: &mut Screen, report: &Report, Match { place, entry, others }: &Match, is_sent: bool) {
    let state = match entry.cause() {
        None => "is sent",
        Some(Cause::OnDemand | Cause::ManualOnly) => "is sent only on demand",
        Some(_) => "is not sent",
    };
    screen.heading(&format!("{} {state}", findings::place(&report.repo, place)));
    if let (Some(quote), Some(line)) = (&place.quote, place.line) {
        findings::source(screen, annotate_snippets::Level::NOTE, quote, line);
    }
    match (&entry.skip, &entry.importer) {
        (Some(skip), _) if is_sent => why(screen, &skip.reason),
        (Some(skip), _) => files::reason(screen, report, skip),
        (None, Some(importer)) => {
            note(screen, &format!("{} imports this file.", findings::place(&report.repo, importer)))
        }
        (None, None) => {}
    }
    if entry.skip.is_some() && !others.is_empty() {
        note(screen, &format!("It is sent by {}.", others.join(" and ")));
    }
}

fn why(screen: &mut Screen, text: &str) {
    screen.hanging(&"      why: ".dimmed().to_string(), 11, text, Style::new());
}

fn note(screen: &mut Screen, text: &str) {
    screen.hanging(&"     note: ".dimmed().to_string(), 11, text, Style::new());
}

pub fn after_reading(screen: &mut Screen, report: &Report, reading: &AfterReading) {
    let file = report.repo.show(&reading.file);
    let reasons: FxHashMap<_, _> = reading.added.iter().map(|(file, reason)| (file, reason)).collect();
    let loaded = report.files.iter().filter(|entry| entry.skip.is_none());
    let (later, at_start): (Vec<_>, Vec<_>) = loaded.partition(|entry| reasons.contains_key(&entry.path));
    let (skills, rules): (Vec<_>, Vec<_>) = at_start.into_iter().partition(|entry| entry.kind == FileKind::Skill);

    screen.heading("Loaded at the start");
    for (number, entry) in (1..).zip(&rules) {
        files::loaded(screen, report, number, entry);
    }
    if !skills.is_empty() {
        let lead = if rules.is_empty() { "" } else { "and " };
        screen.wrapped(
            "     ",
            &format!("{lead}{} in the skill list", phrase::count(skills.len(), "skill")),
            Style::new(),
        );
    } else if rules.is_empty() {
        screen.wrapped("  ", "nothing", Style::new());
    }

    screen.heading(&format!("Loaded when the model reads {file}"));
    for (number, entry) in (rules.len() + 1..).zip(&later) {
        files::loaded(screen, report, number, entry);
        if entry.importer.is_none() {
            screen.wrapped(&" ".repeat(14), reasons[&entry.path], Style::new().dimmed());
        }
    }
    if later.is_empty() {
        screen.wrapped("  ", "nothing more", Style::new());
    }

    let missed: FxHashSet<_> = reading.missed.iter().collect();
    let missed = report.files.iter().filter(|entry| missed.contains(&entry.path)).collect_vec();
    // What the file's own folders hold is most likely what the user is looking for.
    let is_waiting = |entry: &&Entry| entry.cause() == Some(Cause::OnDemand);
    let (waiting, mut lost): (Vec<_>, Vec<_>) = missed.into_iter().partition(is_waiting);
    lost.sort_by_key(|entry| entry.cause() != Some(Cause::BelowFolder));
    files::skipped(screen, report, &format!("Not loaded for {file}"), lost);
    if !waiting.is_empty() {
        screen.heading("Loaded only for other files");
    }
    for entry in waiting {
        screen.wrapped("  ", &report.repo.show(&entry.path), Style::new());
        screen.wrapped("      ", entry.reason(), Style::new().dimmed());
    }
    findings::hint_at(screen, report);
}

pub fn file_budget(screen: &mut Screen, report: &Report, budget: &FileBudget) {
    budget::one_file(screen, &budget.tree, budget.depth);
    let (agent, entry) = (report.harness.name, &report.files[0]);
    screen.gap();
    if let Some(skip) = &entry.skip {
        let when = if matches!(skip.cause, Cause::OnDemand | Cause::ManualOnly) {
            "this file only on demand"
        } else {
            "no part of this file"
        };
        screen.paragraph(&format!("When started in this folder, {agent} sends {when}."));
        return files::reason(screen, report, skip);
    }
    screen
        .paragraph(&format!("{agent} sends {} of this file with every request.", phrase::count(budget.sent, "token")));
    if entry.skill.is_some() || entry.cut().is_some() {
        why(screen, entry.reason());
    }
}
