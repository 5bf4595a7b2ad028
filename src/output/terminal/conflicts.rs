//! Conflicts, and how far they were looked for.

use owo_colors::Style;

use super::findings::{self, FINDINGS_SHOWN};
use super::screen::Screen;
use crate::phrase;
use crate::report::{Hearing, Report};

pub fn show(screen: &mut Screen, report: &Report, hearing: Option<&Hearing>) {
    findings::show(screen, &report.repo, &report.findings, FINDINGS_SHOWN, "--format json");
    screen.gap();
    let (found, files) = (report.findings.len(), phrase::count(report.files.len(), "file"));
    let result = match (found, hearing.is_some_and(|hearing| hearing.failure.is_some())) {
        (_, true) => format!("Incomplete: the judge failed. {} so far in {files}.", phrase::count(found, "finding")),
        (0, false) => format!("No conflict was found in {files}."),
        (_, false) => format!("{} in {files}.", phrase::count(found, "conflict")),
    };
    screen.wrapped("", &result, Style::new().bold());
    let method = match hearing {
        None => "Only everyday settings and plain negations were compared. For conflicts of meaning, --judge asks your own model.".to_owned(),
        Some(hearing) => format!(
            "The judge answered {} of {}. {} dropped for quotes that are not at their lines.",
            hearing.answered,
            phrase::count(hearing.requests, "request"),
            phrase::count(hearing.dropped, "pair"),
        ),
    };
    screen.wrapped("", &method, Style::new().dimmed());
}
