//! The outcome of a check.

use owo_colors::{OwoColorize, Style};

use super::findings::{self, FINDINGS_SHOWN};
use super::screen::Screen;
use crate::config::FILE_NAME;
use crate::phrase;
use crate::report::{Checked, Report};

pub fn show(screen: &mut Screen, report: &Report, checked: &Checked) {
    let (known, new): (Vec<_>, Vec<_>) = report.findings.iter().partition(|finding| finding.known);
    findings::show(screen, &report.repo, new.iter().copied(), FINDINGS_SHOWN, "--format json");
    super::patch::offer(screen, report);
    screen.gap();
    if !known.is_empty() {
        let line = format!(
            "Not shown: {} in the baseline (present before your changes).",
            phrase::count(known.len(), "finding")
        );
        screen.hint(&line);
    }
    if let Some(first) = checked.passed_over.first() {
        let line = format!(
            "Skipped {} in skill, sample or template folders, such as {}. To check them, list them under `include` in {FILE_NAME}.",
            phrase::count(checked.passed_over.len(), "instruction file"),
            report.repo.show(first),
        );
        screen.hint(&line);
    }
    for line in checked.omissions(|path| report.repo.show(path)) {
        screen.hint(&line);
    }
    if checked.is_empty(report) {
        let cause = if checked.stacks.is_empty() {
            "these paths are not part of any prompt."
        } else {
            "there are no instruction files, skills or settings for the selected agent."
        };
        return screen.titled("nothing was checked:", Style::new().yellow().bold(), cause);
    }

    let tally = if new.is_empty() && !known.is_empty() { "no new findings".to_owned() } else { findings::tally(new) };
    let lead = if checked.passed { "passed:".green().bold().to_string() } else { "failed:".red().bold().to_string() };
    screen.hanging(&format!("{lead} "), 8, &format!("{tally}. {}", extent(checked)), Style::new());
}

fn extent(checked: &Checked) -> String {
    let Some(largest) = checked.stacks.iter().map(|(_, tokens)| *tokens).max() else {
        return "These paths are not part of any prompt.".to_owned();
    };
    format!(
        "Checked {} in {}. The largest has {} of your text.",
        phrase::count(checked.files_read, "file"),
        phrase::count(checked.stacks.len(), "prompt"),
        phrase::count(largest, "token")
    )
}
