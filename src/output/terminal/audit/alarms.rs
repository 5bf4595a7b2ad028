//! An audit's warnings and errors, the worst first. Repeats are grouped, and no command is ever left out.

use std::cmp::Reverse;

use itertools::Itertools;
use owo_colors::{OwoColorize, Style};

use super::places::{self, grouped};
use crate::model::{Effect, Finding, Severity};
use crate::output::terminal::findings;
use crate::output::terminal::screen::Screen;
use crate::phrase;
use crate::repo::Repo;

/// Among findings of the same severity, these rules come first, in this order.
const WORST: [&str; 4] = ["runs-code", "link-leaves-repo", "installs-package", "shipped-history"];

/// A command longer than this has its middle replaced by a note.
const COMMAND_CHARS: usize = 4000;

pub fn show(screen: &mut Screen, repo: &Repo, alarms: &[&Finding]) {
    let mut groups = grouped(alarms.iter().map(|finding| {
        // Each agent often has its own copy of the same text, so findings in text are not grouped by agent.
        let condition = finding.effect().map(|effect| (effect.when, &finding.agents));
        ((finding.severity, finding.rule, condition, &finding.fix), *finding)
    }));
    groups.sort_by_key(|((severity, rule, ..), group)| {
        let is_unasked = group[0].effect().is_some_and(|effect| effect.is_unasked);
        (Reverse(*severity), !is_unasked, WORST.iter().position(|worst| worst == rule).unwrap_or(WORST.len()))
    });
    for ((severity, rule, condition, fix), group) in groups {
        if condition.is_none() && group.len() == 1 {
            findings::show(screen, repo, group, 1, "");
            continue;
        }
        let title = match condition {
            Some((when, _)) => format!("{when}{}", agents(&group)),
            None => phrase::count(group.len(), "place"),
        };
        let colour = if severity == Severity::Error { Style::new().red() } else { Style::new().yellow() };
        screen.gap();
        screen.titled(&format!("{}[{rule}]:", severity.name()), colour.bold(), &title);
        if condition.is_some() {
            effects(screen, repo, &group);
        } else {
            quotes(screen, repo, &group);
        }
        screen.hanging(&"  fix: ".cyan().to_string(), 7, fix, Style::new());
    }
}

/// Empty when only one agent was audited.
fn agents(findings: &[&Finding]) -> String {
    let names = findings.iter().flat_map(|finding| &finding.agents).unique().join(", ");
    if names.is_empty() { names } else { format!(" [{names}]") }
}

/// Shows the rarest first, so that many similar lines do not hide the one that differs.
fn effects(screen: &mut Screen, repo: &Repo, group: &[&Finding]) {
    let placed_effects = group.iter().filter_map(|finding| Some((finding.effect()?, finding.locations.first()?)));
    let same = grouped(
        placed_effects
            .map(|(effect, place)| (effect.what_of_several.as_ref().unwrap_or(&effect.what), (effect, place))),
    );
    let mut lines = Vec::new();
    for (what, same) in same {
        let at: Vec<_> = same.iter().map(|(_, place)| *place).collect();
        let line = match same[0].0 {
            Effect { what_of_several: Some(_), .. } if same.len() > 1 => {
                // Each file is named, because each holds different code or text.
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

/// Shows each message once, followed by each different text that it applies to.
fn quotes(screen: &mut Screen, repo: &Repo, group: &[&Finding]) {
    let mut messages = grouped(group.iter().map(|finding| (&finding.message, *finding)));
    messages.sort_by_key(|(_, findings)| findings.len());
    for (message, findings) in messages {
        if findings.iter().all(|finding| marked(finding).is_empty()) {
            bullet(screen, &(placed(&main_places(repo, &findings), message) + &agents(&findings)));
            continue;
        }
        bullet(screen, message);
        let mut lines = Vec::new();
        for (text, same) in grouped(findings.iter().map(|finding| (marked(finding), *finding))) {
            lines.push((format!("{}{}: {text}", main_places(repo, &same), agents(&same)), same.len()));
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

fn main_places(repo: &Repo, findings: &[&Finding]) -> String {
    let at: Vec<_> = findings.iter().filter_map(|finding| finding.locations.first()).collect();
    places::list(repo, &at, places::NAMED)
}

fn marked(finding: &Finding) -> String {
    let Some(quote) = finding.locations.first().and_then(|place| place.quote.as_ref()) else { return String::new() };
    quote.text[quote.span.clone()].split_whitespace().join(" ")
}

/// Each line comes with its number of findings. Many lines that differ only in their digits are merged.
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
