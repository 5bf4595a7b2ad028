//! `prompt --summary`: one screen. Each part has a line limit, and the table gets the lines that remain.

use owo_colors::{OwoColorize, Style};

use super::screen::{Screen, clipped};
use super::{budget, findings, frame, prompt};
use crate::budget::Counted;
use crate::budget::owners::Share;
use crate::phrase;
use crate::report::{LastSession, Report};
use crate::text::visible::visible;

const LINES: usize = 40;
const HEADER_LINES: usize = 7;
const CAVEAT_LINES: usize = 8;
const FINDINGS: usize = 4;
/// The gap above the table, its header and its total.
const TABLE_FRAME: usize = 3;

pub fn render(report: &Report, counted: &Counted, owners: &[Share], session: Option<LastSession>) -> String {
    let above = [
        part(HEADER_LINES, |screen| frame::header(screen, report)),
        part(FINDINGS + 3, |screen| headlines(screen, report)),
        part(CAVEAT_LINES, |screen| frame::caveats(screen, report)),
    ];
    let above = above.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n");
    let below = part(9, |screen| {
        budget::left_out(screen, counted);
        budget::last_session(screen, session);
    });
    let rows = LINES - above.lines().count() - below.lines().count() - TABLE_FRAME;
    let table = part(LINES, |screen| budget::owners(screen, report, counted, owners, rows));
    format!("{above}\n{table}{below}")
}

fn part(most: usize, draw: impl FnOnce(&mut Screen)) -> String {
    let mut screen = Screen::new();
    draw(&mut screen);
    let text = screen.finish();
    if text.lines().count() <= most {
        return text;
    }
    let kept: String = text.split_inclusive('\n').take(most - 1).collect();
    format!("{kept}{}\n", "  … Run `pi-inspect prompt` to see the rest.".dimmed())
}

/// The most severe findings, one line each.
fn headlines(screen: &mut Screen, report: &Report) {
    let mut worst: Vec<_> = findings::beyond_trust(report).collect();
    worst.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    for finding in worst.iter().take(FINDINGS) {
        let place = finding.locations.first().map(|place| format!("{}: ", findings::place(&report.repo, place)));
        let place = place.filter(|_| !finding.message.contains(&report.repo.show(finding.path())));
        let line = format!("{}: {}{}", finding.severity.name(), place.unwrap_or_default(), finding.headline());
        screen.verbatim("", &clipped(&visible(&line).replace('\t', " "), screen.width), Style::new());
    }
    if !worst.is_empty() {
        let command = findings::files_command(report);
        let hint = match worst.len().saturating_sub(FINDINGS) {
            0 => format!("{command} explains each finding and its fix."),
            hidden => format!("Not shown: {}. {command} explains them all.", phrase::count(hidden, "more finding")),
        };
        screen.wrapped("", &hint, Style::new().dimmed());
    }
    prompt::not_loaded(screen, report);
}
