//! The tables and notes that `budget` and `prompt` share.

use std::cmp::Reverse;

use itertools::Itertools;
use owo_colors::Style;
use rustc_hash::FxHashMap;

use crate::budget::owners::Share;
use crate::budget::tree::{Node, NodeKind};
use crate::budget::{Counted, Size};
use crate::model::{Builder, OwnerKind};
use crate::output::terminal::screen::{Row, Screen};
use crate::phrase::{self, number};
use crate::report::{Budget, LastSession, Report};

pub fn percent(part: usize, whole: usize) -> String {
    format!("{:.1}%", part as f64 * 100.0 / whole.max(1) as f64)
}

fn row(indent: usize, label: &str, size: Size, whole: Option<usize>) -> Row {
    let figures =
        [number(size.chars), number(size.tokens)].into_iter().chain(whole.map(|whole| percent(size.tokens, whole)));
    Row {
        share: whole.map(|whole| size.tokens as f64 / whole.max(1) as f64),
        ..Row::new(indent, label, figures.collect())
    }
}

fn total(label: &str, size: Size, whole: Option<usize>) -> Row {
    Row { share: None, ..row(0, label, size, whole).styled(Style::new().bold()) }
}

fn marked(label: &str, is_from_session: bool) -> String {
    if is_from_session { format!("{label} [recorded]") } else { label.to_owned() }
}

fn add_rows(rows: &mut Vec<Row>, nodes: &[Node], level: usize, depth: usize, whole: Option<usize>) {
    for node in nodes.iter().filter(|_| level <= depth) {
        rows.push(row(2 * level, &marked(&node.label, node.is_from_session), node.size, whole));
        add_rows(rows, &node.children, level + 1, depth, whole);
    }
}

pub fn every_request(
    screen: &mut Screen,
    report: &Report,
    counted: &Counted,
    sections: &[Node],
    tools: &[Node],
    depth: usize,
) {
    let whole = Some(counted.every_request().tokens);
    let mark = mark(report);
    let mut rows = vec![total(&format!("Prompt{mark}"), counted.total(), whole)];
    add_rows(&mut rows, sections, 1, depth, whole);
    rows.push(total("Tool definitions", counted.tools_total(), whole));
    add_rows(&mut rows, tools, 1, depth, whole);
    rows.push(total(&format!("Paid on every request{mark}"), counted.every_request(), whole));
    screen.gap();
    screen.table(&["", "chars", "tokens", "share"], &rows);
    left_out(screen, report, counted);
}

/// `depth` counts the levels of headings.
pub fn one_file(screen: &mut Screen, file: &Node, depth: usize) {
    let whole = Some(file.size.tokens);
    let mut rows = vec![total(&file.label, file.size, whole)];
    add_rows(&mut rows, &file.children, 1, depth, whole);
    screen.gap();
    screen.table(&["", "chars", "tokens", "share"], &rows);
}

/// Says what the total lacks, and which rows come from a session.
pub fn left_out(screen: &mut Screen, report: &Report, counted: &Counted) {
    let request = &counted.request;
    if request.tools.iter().any(|tool| tool.is_from_session)
        || request.sections.iter().any(|section| section.is_from_session)
    {
        screen.hint("[recorded]: taken from a recent session, because pi-inspect runs no extension or MCP server.");
    }
    if report.is_text_missing && report.harness.builder != Builder::Session {
        let tokens = phrase::count(counted.every_request().tokens, "token");
        screen
            .paragraph(&format!("{} sends at least {tokens}. The caveats name what is missing.", report.harness.name));
    }
    if let Some(left_out) = counted.request.left_out {
        screen.paragraph(&format!("The total does not include {left_out}."));
    }
}

fn mark(report: &Report) -> &'static str {
    match (report.is_text_missing, &report.outline_notice) {
        _ if report.harness.builder == Builder::Session => " (as recorded)",
        (true, _) => " (incomplete)",
        (false, Some(_)) => " (estimated)",
        (false, None) => "",
    }
}

/// Tokens by source, in at most `most` rows, and then the total.
pub fn owners(screen: &mut Screen, report: &Report, counted: &Counted, shares: &[Share], most: usize) {
    let whole = Some(counted.every_request().tokens);
    let shares = &shares[..shares.partition_point(|share| share.size.tokens > 0)];
    let (shown, rest) = shares.split_at(if shares.len() > most { most - 1 } else { shares.len() });
    let mut rows: Vec<_> = shown
        .iter()
        .map(|share| row(0, &marked(&owner_label(share, counted), share.is_from_session()), share.size, whole))
        .collect();
    if !rest.is_empty() {
        let label = phrase::count(rest.len(), "smaller source");
        rows.push(row(0, &label, rest.iter().map(|share| share.size).sum(), whole));
    }
    rows.push(total(&format!("Paid on every request{}", mark(report)), counted.every_request(), whole));
    rows.iter_mut().for_each(|row| drop(row.figures.remove(0)));
    screen.gap();
    screen.table(&["source", "tokens", "share"], &rows);
}

fn owner_label(share: &Share, counted: &Counted) -> String {
    let name = &share.owner.name;
    let name = match share.owner.kind {
        OwnerKind::Agent if counted.request.left_out.is_some() => return format!("{name}'s wrappers around your text"),
        OwnerKind::Agent => return format!("{name}'s own text and tools"),
        OwnerKind::File | OwnerKind::SkillFolder | OwnerKind::Package => name.clone(),
        OwnerKind::Plugin => format!("plugin {name}"),
        OwnerKind::Extension => format!("extension {name}"),
        OwnerKind::Server => format!("MCP: {name}"),
        OwnerKind::Unknown => format!("unknown: {name}"),
    };
    let mut parts = Vec::new();
    for (kind, noun) in [(NodeKind::Skill, "skill"), (NodeKind::Tool, "tool")] {
        if let count @ 1.. = share.nodes.iter().filter(|node| node.kind == kind).count() {
            parts.push(phrase::count(count, noun));
        }
    }
    if parts.is_empty() { name } else { format!("{name} ({})", parts.join(", ")) }
}

pub fn last_session(screen: &mut Screen, session: Option<LastSession>) {
    let Some(LastSession { tokens, added, by_provider }) = session else { return };
    let provider = by_provider.map(|tokens| format!("; provider counted {}", number(tokens))).unwrap_or_default();
    let (tokens, added) = (phrase::count(tokens, "token"), number(added));
    screen.wrapped("", &format!("Last session: {tokens} (extensions and MCP {added}){provider}"), Style::new().bold());
}

/// Stands for a figure that is not known.
const UNKNOWN: &str = "-";

pub fn show(screen: &mut Screen, budget: &Budget) {
    let listed = budget.sections.iter().flat_map(|section| &section.children);
    let listed = listed.filter(|node| node.kind == NodeKind::Skill).collect_vec();
    let mut bodies: FxHashMap<_, _> = budget.on_demand.iter().map(|node| (&node.path, node.size.tokens)).collect();
    let row = |node: &Node, listing: String, body: Option<usize>| {
        let reads =
            budget.usage.as_ref().map(|usage| node.path.as_ref().and_then(|file| usage.skills.get(file)).copied());
        let figures = [body].into_iter().chain(reads).map(|figure| figure.map_or(UNKNOWN.to_owned(), number));
        Row::new(0, &node.label, [listing].into_iter().chain(figures).collect())
    };
    let mut rows =
        listed.iter().map(|node| row(node, number(node.size.tokens), bodies.remove(&node.path))).collect_vec();
    for node in budget.on_demand.iter().filter(|node| bodies.contains_key(&node.path)) {
        rows.push(row(node, "unlisted".to_owned(), Some(node.size.tokens)));
    }
    if !rows.is_empty() && (budget.depth > 1 || budget.usage.is_some()) {
        let header = ["skill", "every request", "when read", "reads"];
        screen.gap();
        screen.table(&header[..header.len() - usize::from(budget.usage.is_none())], &rows);
    }
}

pub fn calls(screen: &mut Screen, budget: &Budget) {
    let Some(usage) = &budget.usage else { return };
    let sizes: FxHashMap<_, _> = budget.tools.iter().map(|node| (&node.label, node.size.tokens)).collect();
    let called = usage.tools.iter().filter(|(_, calls)| **calls > 0).map(|(name, _)| name);
    let names =
        sizes.keys().copied().chain(called).unique().sorted_by_key(|name| (Reverse(usage.tools.get(*name)), *name));
    let figure = |figure: Option<&usize>| figure.copied().map_or(UNKNOWN.to_owned(), number);
    let rows = names.map(|name| Row::new(0, name, vec![figure(sizes.get(name)), figure(usage.tools.get(name))]));
    screen.gap();
    screen.table(&["tool", "every request", "calls"], &rows.collect_vec());
    let note =
        format!("Reads and calls are counted over {} in this folder.", phrase::count(usage.sessions, "recent session"));
    screen.hint(&note);
}
