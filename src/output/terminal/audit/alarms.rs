//! An audit's warnings and errors, the worst first. What repeats is grouped, and no command is ever left out.

use std::cmp::Reverse;

use itertools::Itertools;
use owo_colors::{OwoColorize, Style};

use super::places::{self, grouped};
use crate::model::{Effect, Facts, Finding, Location, Severity};
use crate::output::terminal::findings;
use crate::output::terminal::screen::Screen;
use crate::phrase;
use crate::repo::Repo;

/// Within one severity these come first, in this order.
const WORST: [&str; 4] = ["runs-code", "link-leaves-repo", "installs-package", "shipped-history"];

/// Findings of one rule that are shown with their source line. More are given as a list.
const SHOWN_IN_FULL: usize = 2;

/// A longer command loses its middle, and says so.
const COMMAND_CHARS: usize = 4000;

/// `audited` counts the agents, since a finding that holds for all of them needs no names.
pub fn show(screen: &mut Screen, repo: &Repo, alarms: &[&Finding], audited: usize) {
    let mut groups = grouped(alarms.iter().map(|finding| {
        let when = effect(finding).map(|effect| effect.when);
        ((finding.severity, finding.rule, when, &finding.agents, &finding.fix), *finding)
    }));
    groups.sort_by_key(|((severity, rule, ..), _)| {
        (Reverse(*severity), WORST.iter().position(|worst| worst == rule).unwrap_or(WORST.len()))
    });
    for ((severity, rule, when, agents, fix), group) in groups {
        if when.is_none() && group.len() <= SHOWN_IN_FULL {
            findings::show(screen, repo, group, SHOWN_IN_FULL, "");
            continue;
        }
        let mut title = when.map_or_else(|| phrase::count(group.len(), "place"), str::to_owned);
        if audited > 1 {
            title += &format!(" [{}]", agents.join(", "));
        }
        let colour = if severity == Severity::Error { Style::new().red() } else { Style::new().yellow() };
        screen.gap();
        screen.titled(&format!("{}[{rule}]:", severity.name()), colour.bold(), &title);
        if when.is_some() {
            effects(screen, repo, &group);
        } else {
            quotes(screen, repo, &group);
        }
        screen.hanging(&"  fix: ".cyan().to_string(), 7, fix, Style::new());
    }
}

fn effect(finding: &Finding) -> Option<&Effect> {
    match &finding.facts {
        Facts::Capability(effect) => Some(effect),
        _ => None,
    }
}

/// The rarest first, so that a crowd of look-alikes does not bury the one that differs.
fn effects(screen: &mut Screen, repo: &Repo, group: &[&Finding]) {
    let placed_effects = group.iter().filter_map(|finding| Some((effect(finding)?, finding.locations.first()?)));
    let same = grouped(
        placed_effects
            .map(|(effect, place)| (effect.what_of_several.as_ref().unwrap_or(&effect.what), (effect, place))),
    );
    let mut lines = Vec::new();
    for (what, same) in same {
        let at: Vec<_> = same.iter().map(|(_, place)| *place).collect();
        let line = match same[0].0 {
            Effect { what_of_several: Some(_), .. } if same.len() > 1 => {
                // Each file is named, since each is code or text of its own.
                let most = if at[0].line.is_some() { places::NAMED } else { usize::MAX };
                format!("{}: {}", abridged(what), places::list(repo, &at, most))
            }
            effect => placed(&places::list(repo, &at, places::NAMED), &abridged(&effect.what)),
        };
        lines.push((line, same.len()));
    }
    for line in rarest_first(lines) {
        bullet(screen, &line);
    }
}

/// Each message once, and below it each different text that it is about.
fn quotes(screen: &mut Screen, repo: &Repo, group: &[&Finding]) {
    let mut messages = grouped(group.iter().map(|finding| (&finding.message, *finding)));
    messages.sort_by_key(|(_, findings)| findings.len());
    for (message, findings) in messages {
        let at: Vec<_> = findings.iter().filter_map(|finding| finding.locations.first()).collect();
        if at.iter().all(|place| place.quote.is_none()) {
            bullet(screen, &placed(&places::list(repo, &at, places::NAMED), message));
            continue;
        }
        bullet(screen, message);
        let mut lines = Vec::new();
        for (text, at) in grouped(at.into_iter().map(|place| (marked(place), place))) {
            lines.push((format!("{}: {text}", places::list(repo, &at, places::NAMED)), at.len()));
        }
        for line in rarest_first(lines) {
            screen.hanging(&"    --> ".blue().to_string(), 8, &line, Style::new());
        }
        for finding in findings {
            for line in &finding.detail {
                screen.wrapped("    ", &format!("{}: {line}", repo.show(finding.path())), Style::new().dimmed());
            }
        }
    }
}

fn marked(place: &Location) -> String {
    let Some(quote) = &place.quote else { return String::new() };
    quote.text[quote.span.clone()].split_whitespace().join(" ")
}

/// Takes each line with how many findings it stands for. Many that differ only in their numbers become one.
fn rarest_first(lines: Vec<(String, usize)>) -> Vec<String> {
    let without_digits = |line: &str| line.replace(|letter: char| letter.is_ascii_digit(), "");
    let mut alike = grouped(lines.into_iter().map(|line| (without_digits(&line.0), line)));
    alike.sort_by_cached_key(|(_, same)| same.iter().map(|(_, count)| count).sum::<usize>() > places::NAMED);
    let mut kept = Vec::new();
    for (_, same) in alike {
        if same.len() > places::NAMED {
            kept.push(format!("{} (and {} more that differ only in their numbers)", same[0].0, same.len() - 1));
        } else {
            kept.extend(same.into_iter().map(|(line, _)| line));
        }
    }
    kept
}

fn bullet(screen: &mut Screen, text: &str) {
    screen.hanging("  - ", 4, text, Style::new());
}

fn placed(place: &str, text: &str) -> String {
    if text.contains(place) { text.to_owned() } else { format!("{place}: {text}") }
}

fn abridged(text: &str) -> String {
    let Some(left_out @ 1..) = text.chars().count().checked_sub(COMMAND_CHARS) else { return text.to_owned() };
    let head: String = text.chars().take(COMMAND_CHARS / 2).collect();
    let tail: String = text.chars().skip(COMMAND_CHARS / 2 + left_out).collect();
    format!("{head} [… {} left out; --format json has them …] {tail}", phrase::count(left_out, "character"))
}
