//! Shows the conflicts, and how they were searched for.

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
        None => "Only common choices, such as the package manager, and direct negations were compared. Add --judge to have your agent's model look for conflicts in meaning.".to_owned(),
        Some(hearing) => format!(
            "The judge answered {} of {}. {} dropped because the judge's quotes did not match the files.",
            hearing.answered,
            phrase::count(hearing.requests, "request"),
            phrase::count(hearing.dropped, "pair"),
        ),
    };
    screen.hint(&method);
}
