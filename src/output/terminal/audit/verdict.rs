//! Each agent's verdict in a few lines.

use itertools::Itertools;
use owo_colors::{OwoColorize, Style};

use super::places;
use crate::output::terminal::screen::Screen;
use crate::output::terminal::{findings, frame};
use crate::phrase;
use crate::repo::Repo;
use crate::report::{Brief, Item, Verdict};

const LABEL_WIDTH: usize = 17;

/// Ordinary items, such as folders of skills, that are given before the rest are counted.
const ORDINARY_SHOWN: usize = 4;

pub fn show_all(screen: &mut Screen, repo: &Repo, verdicts: &[Verdict]) {
    let name = |verdict: &Verdict| frame::harness_name(verdict.harness, verdict.version.as_deref());
    let (idle, active): (Vec<_>, Vec<_>) =
        verdicts.iter().partition(|verdict| verdict.without_trust.is_empty() && verdict.with_trust.is_empty());
    for verdict in active {
        screen.heading(&format!("For {}", name(verdict)));
        row(screen, "Without trust", &summary(repo, &verdict.without_trust), Style::new());
        if !verdict.with_trust.is_empty() {
            row(screen, "With trust", &summary(repo, &verdict.with_trust), Style::new());
        }
        let states: Vec<_> = verdict.here_and_now.iter().map(|item| whole(repo, item)).collect();
        row(screen, "Here and now", &states, Style::new());
        row(screen, "To keep it out", std::slice::from_ref(&verdict.keep_out), Style::new().cyan());
    }
    screen.gap();
    for verdict in idle {
        let line = format!("For {}: nothing was found that reaches the model or takes effect.", name(verdict));
        screen.hanging("", 2, &line, Style::new());
    }
    let others: Vec<_> =
        verdicts.iter().flat_map(|verdict| &verdict.other_agents).flat_map(|item| &item.place).collect();
    if !others.is_empty() {
        let files = places::list(repo, &others, places::NAMED);
        screen.gap();
        screen.hanging("", 2, &format!("Other agents can run commands from {files}."), Style::new());
        screen.wrapped("  ", "To audit those too: pi-inspect audit --harness all", Style::new().cyan());
    }
}

fn row(screen: &mut Screen, label: &str, lines: &[String], style: Style) {
    for (index, line) in lines.iter().enumerate() {
        let lead = format!("{:LABEL_WIDTH$}", format!("  {}", if index == 0 { label } else { "" }));
        let bullet = if lines.len() > 1 { "- " } else { "" };
        screen.hanging(&format!("{} {bullet}", lead.dimmed()), LABEL_WIDTH + 1 + bullet.len(), line, style);
    }
}

fn summary(repo: &Repo, items: &[Item]) -> Vec<String> {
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
        lines.push(format!("sends {} to the model", places::list(repo, &sent, places::NAMED)));
    }
    let shown = if ordinary.len() > ORDINARY_SHOWN + 1 { ORDINARY_SHOWN } else { ordinary.len() };
    lines.extend(ordinary[..shown].iter().map(|item| phrase::clip(&whole(repo, item), 200)));
    if shown < ordinary.len() {
        lines.push(format!("and {} more, which --format json lists", ordinary.len() - shown));
    }
    if lines.is_empty() { vec!["nothing".to_owned()] } else { lines }
}

fn whole(repo: &Repo, item: &Item) -> String {
    let place = item.place.as_ref().map(|place| findings::place(repo, place));
    match place.filter(|place| !item.text.contains(place)) {
        Some(place) => format!("{place}: {}", item.text),
        None => item.text.clone(),
    }
}
