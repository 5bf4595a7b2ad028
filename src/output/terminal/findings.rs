//! Findings as compilers show them: message, place, source line and fix.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use itertools::Itertools;
use owo_colors::{OwoColorize, Style};
use rayon::prelude::*;

use super::screen::Screen;
use crate::model::{Facts, Finding, Location, Quote, Severity};
use crate::phrase;
use crate::repo::Repo;
use crate::report::Report;
use crate::text::visible::{defused, visible};

/// The most findings that the terminal shows. The JSON output has all of them.
pub const FINDINGS_SHOWN: usize = 200;

const PLACES_SHOWN: usize = 4;

pub fn place(repo: &Repo, place: &Location) -> String {
    place.cited_as(&repo.show(&place.path))
}

/// The first `most` findings, and a count of the rest.
pub fn show<'a>(
    screen: &mut Screen,
    repo: &Repo,
    findings: impl IntoIterator<Item = &'a Finding>,
    most: usize,
    where_else: &str,
) {
    let mut findings = findings.into_iter();
    let shown = findings.by_ref().take(most).collect_vec();
    for part in shown.par_iter().map(|finding| one(screen.blank(), repo, finding)).collect::<Vec<_>>() {
        screen.gap();
        screen.append(&part);
    }
    if let rest @ 1.. = findings.count() {
        screen.gap();
        screen.hint(&format!("… and {}. Use {where_else} to see them all.", phrase::count(rest, "more finding")));
    }
}

/// Omits the findings about missing trust, for screens whose header already reports it.
pub fn beyond_trust(report: &Report) -> impl Iterator<Item = &Finding> {
    report.findings.iter().filter(|finding| finding.facts != Facts::Withheld)
}

/// The command that explains the findings and the files, for the agent that the report is about.
pub fn files_command(report: &Report) -> String {
    let flag = if report.harness.is_default { String::new() } else { format!(" --harness {}", report.harness.name) };
    format!("`pi-inspect files{flag}`")
}

/// Counts the findings, for a screen that does not list them.
pub fn hint_at(screen: &mut Screen, report: &Report) {
    if beyond_trust(report).next().is_some() {
        screen.gap();
        screen.hint(&format!("Not shown: {}. Run {} for details.", tally(beyond_trust(report)), files_command(report)));
    }
}

pub fn tally<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> String {
    let by_name = findings.into_iter().counts_by(|finding| finding.severity.name());
    let counts = [Severity::Error, Severity::Warning, Severity::Note]
        .map(|severity| (by_name.get(severity.name()).copied().unwrap_or(0), severity));
    let parts: Vec<_> = counts
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, severity)| phrase::count(*count, severity.name()))
        .collect();
    if parts.is_empty() { "no findings".to_owned() } else { parts.join(", ") }
}

fn one(mut screen: Screen, repo: &Repo, finding: &Finding) -> Screen {
    let (level, colour) = match finding.severity {
        Severity::Error => (Level::ERROR, Style::new().red()),
        Severity::Warning => (Level::WARNING, Style::new().yellow()),
        Severity::Note => (Level::NOTE, Style::new().green()),
    };
    let lead = format!("{}[{}]:", finding.severity.name(), finding.rule);
    screen.titled(&lead, colour.bold(), &finding.headline());
    for location in finding.locations.iter().take(PLACES_SHOWN) {
        let label = location.label.map(|label| format!(" ({label})")).unwrap_or_default();
        screen.hanging(&"  --> ".blue().to_string(), 6, &format!("{}{label}", place(repo, location)), Style::new());
        if let (Some(quote), Some(line)) = (&location.quote, location.line) {
            source(&mut screen, level.clone(), quote, line);
        }
    }
    if let Some(rest @ 1..) = finding.locations.len().checked_sub(PLACES_SHOWN) {
        screen.wrapped("      ", &format!("and {rest} more"), Style::new().dimmed());
    }
    for line in &finding.detail {
        // Sentences are wrapped. The lines of a diff, and commands, are not.
        if line.starts_with(['+', '-', '@', ' ', '$']) {
            screen.verbatim("      ", line, super::screen::diff_style(line));
        } else {
            screen.hanging("      ", 8, line, Style::new());
        }
    }
    screen.hanging(&"  fix: ".cyan().to_string(), 7, &finding.fix, Style::new());
    screen
}

pub fn source(screen: &mut Screen, level: Level, quote: &Quote, line: usize) {
    let Quote { text, span } = quote;
    let [before, marked, after] =
        [&text[..span.start], &text[span.clone()], &text[span.end..]].map(|part| visible(part).replace('\t', "  "));
    // A span that is wider than the screen is cut at the end, so that its start stays readable.
    let marked = super::screen::clipped(&marked, screen.width - if before.is_empty() { 13 } else { 22 });
    let is_cut = marked.ends_with('…');
    let shown = format!("{before}{marked}{}", if is_cut { "" } else { &after });
    let annotation = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
    let group = Group::with_level(level).element(Snippet::source(&shown).line_start(line).annotation(annotation));
    let rendered = Renderer::styled().term_width(screen.width - 4).render(&[group]);
    for line in rendered.lines().filter(|line| anstream::adapter::strip_str(line).to_string().trim() != "|") {
        screen.push(&format!("  {}", defused(line)));
    }
}
