//! Formats a report for the terminal.

mod answers;
mod audit;
mod budget;
mod check;
mod compare;
mod conflicts;
mod diff;
mod files;
mod findings;
mod frame;
pub mod patch;
mod prompt;
mod screen;

pub use frame::{error, notice};
pub use prompt::marked_prompt;
pub use screen::Screen;

use crate::report::{Body, Report};

/// With `one_screen`, long lists in the prompt's summary are shortened.
pub fn render(report: &Report, one_screen: bool) -> String {
    if let Body::Prompt { counted, last_session, summary: Some(summary), .. } = &report.body {
        let counted = summary.counted.as_ref().unwrap_or(counted);
        return prompt::summary_screen(report, counted, &summary.owners, *last_session);
    }
    let mut screen = Screen::new();
    if !matches!(
        report.body,
        Body::Audit(_) | Body::Check(_) | Body::Conflicts(_) | Body::Compare(_) | Body::CompareAll(_)
    ) {
        frame::header(&mut screen, report);
    }
    match &report.body {
        Body::Prompt { counted, last_session, .. } => {
            prompt::summary(&mut screen, report, counted, *last_session, one_screen);
            return screen.finish();
        }
        Body::Files => files::show(&mut screen, report),
        Body::Why(file) => files::why(&mut screen, report, file),
        Body::Search(search) => answers::search(&mut screen, report, search),
        Body::AfterReading(reading) => answers::after_reading(&mut screen, report, reading),
        Body::FileBudget(budget) => answers::file_budget(&mut screen, report, budget),
        Body::Budget(body) => budget::tree(&mut screen, report, body),
        Body::Folders { rows, context_window, .. } => budget::folders(&mut screen, report, rows, *context_window),
        Body::Diff { comparison, .. } => diff::show(&mut screen, &report.repo, comparison),
        Body::Audit(verdicts) => audit::show(&mut screen, report, verdicts),
        Body::Conflicts(hearing) => conflicts::show(&mut screen, report, hearing.as_ref()),
        Body::Compare(comparison) => compare::show(&mut screen, report, comparison),
        Body::CompareAll(folders) => compare::all(&mut screen, report, folders),
        Body::Check(checked) => check::show(&mut screen, report, checked),
    }
    // `check` ends with its verdict.
    if !matches!(report.body, Body::Check(_)) {
        patch::offer(&mut screen, report);
    }
    frame::caveats(&mut screen, report);
    screen.finish()
}
