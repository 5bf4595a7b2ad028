//! Lists the files that are loaded, and the others with their reasons.

use indexmap::IndexMap;
use owo_colors::{OwoColorize, Style};

use super::findings;
use super::screen::Screen;
use crate::model::{Cause, Entry, FileKind, Finding, Skip};
use crate::report::Report;

/// How many files are listed under one reason. The rest are only counted.
const FILES_PER_REASON: usize = 40;

pub fn show(screen: &mut Screen, report: &Report) {
    screen.heading("Loaded, in prompt order");
    let loaded: Vec<_> = report.files.iter().filter(|entry| entry.skip.is_none()).collect();
    for (number, entry) in (1..).zip(&loaded) {
        self::loaded(screen, report, number, entry);
    }
    if loaded.is_empty() {
        screen.wrapped("  ", "nothing", Style::new());
    }
    let manual: Vec<_> = report.files.iter().filter(|entry| entry.cause() == Some(Cause::ManualOnly)).collect();
    if !manual.is_empty() {
        screen.heading("Manual skills, which load when you call them");
        names(screen, report, &manual);
    }
    let is_unsure = |entry: &&Entry| entry.cause() == Some(Cause::ByExtension);
    skipped(screen, report, "May be added by an extension", report.files.iter().filter(is_unsure));
    skipped(screen, report, "Not loaded", report.files.iter().filter(|entry| !is_unsure(entry)));
    findings::show(screen, &report.repo, findings::beyond_trust(report), findings::FINDINGS_SHOWN, "--format json");
}

pub fn loaded(screen: &mut Screen, report: &Report, number: usize, entry: &Entry) {
    let lead = format!("{number:>3}. {}", format!("{:<9}", entry.kind.role()).dimmed());
    let importer = entry.importer.as_ref().map(|place| format!(", from {}", findings::place(&report.repo, place)));
    let cut = entry.cut().map(|cut| match cut.lost.line {
        Some(line) if entry.skill.is_none() => format!(", cut at line {line}"),
        _ => ", shortened".to_owned(),
    });
    let name = [Some(report.repo.show(&entry.path)), importer, cut].into_iter().flatten().collect::<String>();
    screen.hanging(&lead, 14, &name, Style::new());
}

pub fn skipped<'a>(screen: &mut Screen, report: &Report, title: &str, files: impl IntoIterator<Item = &'a Entry>) {
    let groups = by_reason(report, files);
    if !groups.is_empty() {
        screen.heading(title);
    }
    for (skip, entries) in groups {
        names(screen, report, &entries);
        reason(screen, report, &skip);
    }
}

fn names(screen: &mut Screen, report: &Report, entries: &[&Entry]) {
    for entry in entries.iter().take(FILES_PER_REASON) {
        screen.wrapped("  ", &report.repo.show(&entry.path), Style::new());
    }
    if let Some(rest @ 1..) = entries.len().checked_sub(FILES_PER_REASON) {
        screen.wrapped("  ", &format!("and {rest} more; --format json lists them all"), Style::new().dimmed());
    }
}

/// Files that are left out for the same reason share one explanation.
fn by_reason<'a>(report: &Report, files: impl IntoIterator<Item = &'a Entry>) -> Vec<(Skip, Vec<&'a Entry>)> {
    let mut groups = IndexMap::new();
    for (entry, skip) in files.into_iter().filter_map(|entry| Some((entry, entry.skip.as_ref()?))) {
        if skip.cause == Cause::ManualOnly {
            continue;
        }
        let is_plainly_below = skip.cause == Cause::BelowFolder && skip.decided_by.is_none();
        let fix = if is_plainly_below {
            format!("To load one of these files, start {} in its folder.", report.harness.name)
        } else {
            skip.fix.clone()
        };
        let key = (&skip.reason, fix.clone(), &skip.decided_by);
        let (shared, entries) = groups.entry(key).or_insert_with(|| (skip.clone(), Vec::new()));
        if !entries.is_empty() {
            shared.fix = fix;
        }
        entries.push(entry);
    }
    groups.into_values().collect()
}

pub fn reason(screen: &mut Screen, report: &Report, skip: &Skip) {
    screen.hanging(&"      why: ".dimmed().to_string(), 11, &skip.reason, Style::new());
    if let Some(place) = &skip.decided_by {
        screen.hanging(&"      see: ".dimmed().to_string(), 11, &findings::place(&report.repo, place), Style::new());
    }
    screen.hanging(&"      fix: ".cyan().to_string(), 11, &skip.fix, Style::new());
}

pub fn why(screen: &mut Screen, report: &Report, asked: &str) {
    let is_alike = |left: &Entry, right: &Entry| match (&left.skip, &right.skip) {
        (Some(left), Some(right)) => {
            (&left.reason, &left.fix, &left.decided_by) == (&right.reason, &right.fix, &right.decided_by)
        }
        _ => false,
    };
    for group in report.files.chunk_by(is_alike) {
        let entry = &group[0];
        let state = match (entry.cause(), entry.kind) {
            (None, _) => "is loaded",
            (Some(Cause::ManualOnly), _) => "is a manual skill",
            (Some(Cause::ByExtension), _) => "may be added by an extension",
            (Some(Cause::NotInPrompt), FileKind::Extension) => "is active",
            _ => "is not loaded",
        };
        screen.gap();
        for entry in group {
            let is_alias = !asked.is_empty() && !crate::platform::path::contains(asked, &entry.path);
            let alias = if is_alias { format!(", which leads to {},", report.repo.show(asked)) } else { String::new() };
            screen.wrapped("", &format!("{}{alias} {state}", report.repo.show(&entry.path)), Style::new().bold());
        }
        match &entry.skip {
            Some(skip) if state == "is not loaded" => reason(screen, report, skip),
            _ => screen.wrapped("      ", entry.reason(), Style::new()),
        }
    }
    let others =
        findings::beyond_trust(report).filter(|finding| !report.files.iter().any(|entry| repeats(finding, entry)));
    findings::show(screen, &report.repo, others, findings::FINDINGS_SHOWN, "--format json");
}

/// Whether a finding only says again why this file is not loaded.
fn repeats(finding: &Finding, entry: &Entry) -> bool {
    let points_at = |file: &str| finding.locations.iter().any(|place| place.path == file);
    let Some(skip) = entry.skip.as_ref().filter(|_| points_at(&entry.path)) else { return false };
    let names_the_winner = skip.decided_by.as_ref().is_some_and(|by| by.path != entry.path && points_at(&by.path));
    names_the_winner || finding.fix == skip.fix || finding.message.contains(&skip.reason)
}
