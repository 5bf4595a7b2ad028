//! The prompt with each part's source marked, and its summaries.

use std::cmp::Reverse;

use owo_colors::{OwoColorize, Style};
use unicode_width::UnicodeWidthStr;

use super::screen::{Screen, clipped, shortened};
use super::{budget, findings, frame};
use crate::budget::Counted;
use crate::budget::owners::Share;
use crate::budget::tree::{self, Node, NodeKind};
use crate::model::{Cause, Entry, Section, Severity};
use crate::phrase;
use crate::report::{LastSession, Report};
use crate::text::visible::visible;

const SKILLS_ON_ONE_SCREEN: usize = 6;
const FINDINGS_ON_ONE_SCREEN: usize = 4;

/// Every line of the prompt starts with a bar, so that a file cannot fake the heading of another source.
pub fn marked_prompt(report: &Report, counted: &Counted) -> String {
    let mut screen = Screen::new();
    for section in &counted.request.sections {
        let colour = if section.kind.is_users() { Style::new().cyan() } else { Style::new().dimmed() };
        let title = shortened(&visible(&source(report, section)), screen.width - 6);
        screen.push(&format!("┌─ {title} {}", "─".repeat(screen.width - 4 - title.width())).style(colour).to_string());
        let text = &counted.request.text[section.span.clone()];
        for line in text.trim_end_matches('\n').split('\n') {
            screen.wrapped(&"│ ".style(colour).to_string(), line, Style::new());
        }
    }
    screen.gap();
    screen.finish()
}

fn source(report: &Report, section: &Section) -> String {
    let origin = match (&section.path, &section.name) {
        (Some(file), _) => report.repo.show(file),
        (None, Some(name)) => name.clone(),
        (None, None) if section.kind.is_users() => "a flag".to_owned(),
        (None, None) => report.harness.name.to_owned(),
    };
    format!("{}: {origin}", section.kind.label())
}

/// The token table comes last, so that it stays on the screen.
pub fn summary(
    screen: &mut Screen,
    report: &Report,
    counted: &Counted,
    session: Option<LastSession>,
    one_screen: bool,
) {
    let alarms = report.findings.iter().filter(|finding| finding.severity == Severity::Error).count();
    let most = if one_screen { FINDINGS_ON_ONE_SCREEN.max(alarms.min(20)) } else { findings::FINDINGS_SHOWN };
    findings::show(screen, &report.repo, findings::beyond_trust(report), most, &findings::files_command(report));
    frame::caveats(screen, report);
    screen.gap();
    not_loaded(screen, report);
    let mut sections = tree::sections(counted, &report.repo, false);
    if one_screen {
        sections.iter_mut().for_each(|section| fold_skills(&mut section.children));
    }
    budget::every_request(screen, report, counted, &sections, &tree::tools(counted), 2);
    budget::last_session(screen, session);
    if report.is_text_missing && report.harness.is_default {
        screen.hint("`pi-inspect budget` adds what recent sessions recorded of extensions and MCP servers.");
    }
}

/// Manual skills are not counted, because their author chose to keep them out of the prompt.
pub fn not_loaded(screen: &mut Screen, report: &Report) {
    let causes = report.files.iter().filter_map(Entry::cause);
    if let skipped @ 1.. = causes.filter(|cause| !matches!(cause, Cause::ManualOnly | Cause::ByExtension)).count() {
        let hint = format!(
            "Not loaded: {}. Run {} to see why.",
            phrase::count(skipped, "file"),
            findings::files_command(report)
        );
        screen.hint(&hint);
    }
}

fn fold_skills(nodes: &mut Vec<Node>) {
    if nodes.len() > SKILLS_ON_ONE_SCREEN + 1 && nodes[0].kind == NodeKind::Skill {
        nodes.sort_by_key(|node| Reverse(node.size.tokens));
        let rest = nodes.split_off(SKILLS_ON_ONE_SCREEN);
        let label = format!("{} (see `pi-inspect budget`)", phrase::count(rest.len(), "smaller skill"));
        nodes.push(Node::new(NodeKind::Skill, &label, rest.iter().map(|node| node.size).sum()));
    }
}

const LINES: usize = 40;
const HEADER_LINES: usize = 7;
const CAVEAT_LINES: usize = 8;
const FINDINGS: usize = 4;
/// The lines that a table needs besides its rows: the gap above it, its header and its total.
const TABLE_FRAME: usize = 3;

/// `prompt --summary`. Each part has a line limit, and the table gets the lines that remain.
pub fn summary_screen(report: &Report, counted: &Counted, owners: &[Share], session: Option<LastSession>) -> String {
    let above = [
        part(HEADER_LINES, |screen| frame::header(screen, report)),
        part(FINDINGS + 5, |screen| headlines(screen, report)),
        part(CAVEAT_LINES, |screen| frame::caveats(screen, report)),
    ];
    let above = above.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n");
    let below = part(9, |screen| {
        budget::left_out(screen, report, counted);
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

/// The most severe findings, in one line each, or two if there are few.
fn headlines(screen: &mut Screen, report: &Report) {
    let mut worst: Vec<_> = findings::beyond_trust(report).collect();
    worst.sort_by_key(|finding| std::cmp::Reverse(finding.severity));
    for finding in worst.iter().take(FINDINGS) {
        let place = finding.locations.first().map(|place| format!("{}: ", findings::place(&report.repo, place)));
        let place = place.filter(|_| !finding.message.contains(&report.repo.show(finding.path())));
        let line = format!("{}: {}{}", finding.severity.name(), place.unwrap_or_default(), finding.headline());
        // Leave some room, since wrapping does not fill the first line.
        let room = if worst.len() < FINDINGS { 2 * screen.width - 20 } else { screen.width };
        screen.hanging("", 2, &clipped(&visible(&line).replace('\t', " "), room), Style::new());
    }
    if !worst.is_empty() {
        let command = findings::files_command(report);
        let hint = match worst.len().saturating_sub(FINDINGS) {
            0 => format!("{command} explains each finding and its fix."),
            hidden => format!("Not shown: {}. {command} explains them all.", phrase::count(hidden, "more finding")),
        };
        screen.hint(&hint);
    }
    not_loaded(screen, report);
}
