//! The outcome of a check.

use owo_colors::{OwoColorize, Style};

use super::findings::{self, FINDINGS_SHOWN};
use super::screen::Screen;
use crate::config::FILE_NAME;
use crate::model::Severity;
use crate::phrase;
use crate::report::{Checked, Report};

pub fn show(screen: &mut Screen, report: &Report, checked: &Checked) {
    let (known, new): (Vec<_>, Vec<_>) = report.findings.iter().partition(|finding| finding.known);
    findings::show(screen, &report.repo, new.iter().copied(), FINDINGS_SHOWN, "--format json");
    screen.gap();
    if !known.is_empty() {
        let line = format!("Not shown: {} in the baseline too.", phrase::count(known.len(), "finding"));
        screen.wrapped("", &line, Style::new().dimmed());
    }
    if let Some(first) = checked.passed_over.first() {
        let line = format!(
            "Passed over {} of skills, samples, templates and the like, such as {}; `include` in {FILE_NAME} takes them in.",
            phrase::count(checked.passed_over.len(), "instruction file"),
            report.repo.show(first),
        );
        screen.wrapped("", &line, Style::new().dimmed());
    }

    let mut tally = Vec::new();
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        if let count @ 1.. = new.iter().filter(|finding| finding.severity == severity).count() {
            tally.push(phrase::count(count, severity.name()));
        }
    }
    let nothing = if known.is_empty() { "no findings" } else { "no new findings" };
    let tally = if tally.is_empty() { nothing.to_owned() } else { tally.join(", ") };
    let lead = if checked.passed { "passed:".green().bold().to_string() } else { "failed:".red().bold().to_string() };
    screen.hanging(&format!("{lead} "), 8, &format!("{tally}; {}", extent(report, checked)), Style::new());
}

fn extent(report: &Report, checked: &Checked) -> String {
    let Some(largest) = checked.stacks.iter().map(|(_, tokens)| *tokens).max() else {
        return "these paths are part of no prompt".to_owned();
    };
    format!(
        "{} in {}, the largest of {} (a stack is all that loads in one folder)",
        phrase::count(report.files.len(), "file"),
        phrase::count(checked.stacks.len(), "stack"),
        phrase::count(largest, "token")
    )
}
