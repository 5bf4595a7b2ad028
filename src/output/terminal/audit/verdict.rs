//! Each agent's verdict in a few lines.

use itertools::Itertools;
use owo_colors::{OwoColorize, Style};

use super::places;
use crate::model::Finding;
use crate::output::terminal::screen::Screen;
use crate::output::terminal::{findings, frame};
use crate::phrase;
use crate::repo::Repo;
use crate::report::{Brief, Item, Verdict};

const LABEL_WIDTH: usize = 17;

/// A verdict shows this many ordinary items, such as folders of skills, and counts the rest.
const ORDINARY_SHOWN: usize = 4;

/// Agents with a warning or an error come first. The others get no advice, and share lines if their verdicts are equal.
pub fn show_all(screen: &mut Screen, repo: &Repo, verdicts: &[Verdict], alarms: &[&Finding]) {
    let name = |verdict: &Verdict| frame::harness_name(verdict.harness, verdict.version.as_deref());
    let (idle, active): (Vec<_>, Vec<_>) =
        verdicts.iter().partition(|verdict| verdict.without_trust.is_empty() && verdict.with_trust.is_empty());
    let (in_full, calm): (Vec<_>, Vec<_>) = active
        .into_iter()
        .partition(|verdict| verdicts.len() == 1 || alarms.iter().any(|alarm| alarm.agents.contains(&verdict.harness)));
    let summaries = |verdict: &Verdict| [summary(repo, &verdict.without_trust), summary(repo, &verdict.with_trust)];
    for verdict in in_full {
        screen.heading(&format!("For {}", name(verdict)));
        by_trust(screen, &summaries(verdict));
        let states: Vec<_> = verdict.here_and_now.iter().map(|item| whole(repo, item)).collect();
        row(screen, "Here and now", &states, Style::new());
        keep_out(screen, &verdict.keep_out);
    }
    for (lines, names) in places::grouped(calm.into_iter().map(|verdict| (summaries(verdict), name(verdict)))) {
        screen.heading(&format!("For {}", names.join(", ")));
        by_trust(screen, &lines);
    }
    screen.gap();
    // Omit "found nothing" if the screen also says what an install would do, because the two would seem to disagree.
    for verdict in idle.into_iter().filter(|_| verdicts[0].if_installed.is_empty()) {
        let line = format!("For {}: found nothing that it would load or run.", name(verdict));
        screen.hanging("", 2, &line, Style::new());
    }
    other_agents(screen, repo, verdicts);
}

fn by_trust(screen: &mut Screen, [without_trust, with_trust]: &[Vec<String>; 2]) {
    let nothing = ["nothing".to_owned()];
    row(screen, "Without trust", if without_trust.is_empty() { &nothing } else { without_trust }, Style::new());
    row(screen, "With trust", with_trust, Style::new());
}

/// A long command gets its own line, because pasting only half of it would not protect the user.
fn keep_out(screen: &mut Screen, advice: &str) {
    let (label, style) = ("To keep it out", Style::new().cyan());
    if LABEL_WIDTH + advice.len() < screen.width {
        return row(screen, label, &[advice.to_owned()], style);
    }
    screen.wrapped("  ", label, Style::new().dimmed());
    screen.wrapped("    ", advice, style);
}

pub fn other_agents(screen: &mut Screen, repo: &Repo, verdicts: &[Verdict]) {
    let items = verdicts.iter().flat_map(|verdict| &verdict.other_agents);
    let files: Vec<_> = items.flat_map(|item| &item.place).collect();
    if files.is_empty() {
        return;
    }
    screen.gap();
    let line = format!("Other agents can run commands from {}.", places::list(repo, &files, places::NAMED));
    screen.hanging("", 2, &line, Style::new());
    if verdicts.iter().any(|verdict| verdict.can_audit_more) {
        screen.wrapped("  ", "To audit those too: pi-inspect audit --harness all", Style::new().cyan());
    }
}

pub fn row(screen: &mut Screen, label: &str, lines: &[String], style: Style) {
    for (index, line) in lines.iter().enumerate() {
        let lead = format!("{:LABEL_WIDTH$}", format!("  {}", if index == 0 { label } else { "" }));
        let bullet = if lines.len() > 1 { "- " } else { "" };
        screen.hanging(&format!("{} {bullet}", lead.dimmed()), LABEL_WIDTH + 1 + bullet.len(), line, style);
    }
}

pub fn summary(repo: &Repo, items: &[Item]) -> Vec<String> {
    let (mut alarms, mut sent, mut ordinary) = (Vec::new(), Vec::new(), Vec::new());
    for item in items {
        match item.brief {
            Brief::Alarm(words) => alarms.push(words),
            Brief::Sent => sent.extend(&item.place),
            Brief::Whole => ordinary.push(item),
        }
    }
    let mut lines = Vec::new();
    if !alarms.is_empty() {
        lines.push(format!("{} (see below)", alarms.iter().unique().join(", ")));
    }
    if !sent.is_empty() {
        lines.push(format!("sends {} to the model", places::list(repo, &sent, ORDINARY_SHOWN)));
    }
    let shown = if ordinary.len() > ORDINARY_SHOWN + 1 { ORDINARY_SHOWN } else { ordinary.len() };
    lines.extend(ordinary[..shown].iter().map(|item| phrase::clip(&whole(repo, item), 115)));
    if shown < ordinary.len() {
        lines.push(format!("and {} more, which --format json lists", ordinary.len() - shown));
    }
    lines
}

fn whole(repo: &Repo, item: &Item) -> String {
    let place = item.place.as_ref().map(|place| findings::place(repo, place));
    match place.filter(|place| !item.text.contains(place)) {
        Some(place) => format!("{place}: {}", item.text),
        None => item.text.clone(),
    }
}
