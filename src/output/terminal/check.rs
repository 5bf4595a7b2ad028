//! The outcome of a check.

use owo_colors::{OwoColorize, Style};

use super::findings::{self, FINDINGS_SHOWN};
use super::screen::Screen;
use crate::phrase;
use crate::report::{Checked, Report};

pub fn show(screen: &mut Screen, report: &Report, checked: &Checked) {
    findings::show(screen, &report.repo, &report.findings, FINDINGS_SHOWN, "--format json");
    let largest = checked
        .stacks
        .iter()
        .map(|(_, tokens)| *tokens)
        .max()
        .map(|tokens| format!(", the largest of {}", phrase::count(tokens, "token")));
    let lead = if checked.passed { "passed:".green().bold().to_string() } else { "failed:".red().bold().to_string() };
    let (files, stacks) = (phrase::count(report.files.len(), "file"), phrase::count(checked.stacks.len(), "stack"));
    screen.gap();
    screen.hanging(
        &format!("{lead} "),
        8,
        &format!("{}; {files} in {stacks}{}", findings::tally(report), largest.unwrap_or_default()),
        Style::new(),
    );
}
