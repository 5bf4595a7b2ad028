//! A report for people.

mod audit;
mod budget;
mod diff;
mod files;
mod findings;
mod prompt;
mod screen;

use owo_colors::{OwoColorize, Style};

pub use prompt::marked_prompt;
pub use screen::Screen;

use crate::harness::Decider;
use crate::phrase;
use crate::report::{Body, Checked, Report, Source, TrustGain};

/// A terminal has no use for more; JSON has them all.
const FINDINGS_SHOWN: usize = 200;

/// `one_screen` folds the long lists of a prompt's summary.
pub fn render(report: &Report, one_screen: bool) -> String {
    let mut screen = Screen::new();
    if !matches!(report.body, Body::Audit(_) | Body::Check(_)) {
        header(&mut screen, report);
    }
    match &report.body {
        Body::Prompt { counted, .. } => prompt::summary(&mut screen, report, counted, one_screen),
        Body::Files => files::show(&mut screen, report),
        Body::Why(file) => files::why(&mut screen, report, file),
        Body::Budget(body) => budget::tree(&mut screen, report, body),
        Body::Folders { rows, tokenizer, context_window } => {
            budget::folders(&mut screen, report, rows, *tokenizer, *context_window)
        }
        Body::Diff { comparison, tokenizer } => diff::show(&mut screen, comparison, *tokenizer),
        Body::Audit(verdict) => audit::show(&mut screen, report, verdict),
        Body::Check(checked) => check(&mut screen, report, checked),
    }
    caveats(&mut screen, report);
    screen.finish()
}

pub fn notice(text: &str) -> String {
    let mut screen = Screen::new();
    screen.titled("notice:", Style::new().yellow().bold(), text);
    screen.finish()
}

fn harness_name(report: &Report) -> String {
    let harness = &report.harness;
    harness.version.as_ref().map_or(harness.name.to_owned(), |version| format!("{} {version}", harness.name))
}

fn header(screen: &mut Screen, report: &Report) {
    let source = match report.harness.source {
        Source::Real => ", rendered by its own builder",
        Source::Outline => ", as an outline",
        Source::Session => ", as its last session recorded",
        Source::None => "",
    };
    screen.field("Harness", &format!("{}{source}", harness_name(report)));
    screen.field("Folder", &report.repo.show_whole(&report.cwd));
    if let Some(model) = report.model.as_ref().filter(|model| model.known) {
        screen.field("Model", &format!("{}/{}", model.provider, model.id));
    }
    if let Some(trust) = &report.trust {
        let state = match trust.decided_by {
            Decider::NotNeeded | Decider::NoTrustStep => "",
            Decider::Undecided => "not trusted; ",
            _ if trust.trusted => "trusted, by ",
            _ => "not trusted, by ",
        };
        let place = trust
            .place
            .as_ref()
            .map(|place| format!(" ({})", findings::place(&report.repo, place)))
            .unwrap_or_default();
        screen.field("Trust", &format!("{state}{}{place}", trust.reason));
    }
    if let Body::Prompt { with_trust: Some(TrustGain { files, tokens }), .. } = &report.body {
        let cost = match *tokens {
            Some((now, then)) if then < now => {
                format!(" and, as they replace other text, save {}", phrase::count(now - then, "token"))
            }
            Some((now, then)) => format!(" and {}", phrase::count(then - now, "token")),
            None => ", but no prompt can be given with them; pass it to see why".to_owned(),
        };
        screen.field("", &format!("--approve would add {}{cost}", phrase::count(*files, "file")));
    }
}

fn caveats(screen: &mut Screen, report: &Report) {
    if !report.is_complete() {
        screen.gap();
    }
    for caveat in &report.caveats {
        screen.titled("caveat:", Style::new().yellow().bold(), caveat);
    }
    if let Some(text) = &report.outline_notice {
        screen.push(notice(text).trim_end());
    }
}

fn check(screen: &mut Screen, report: &Report, checked: &Checked) {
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
