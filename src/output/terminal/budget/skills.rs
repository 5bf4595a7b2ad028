//! The tokens of each skill's listing and of its whole file, and how often skills and tools were used.

use std::cmp::Reverse;

use itertools::Itertools;
use owo_colors::Style;
use rustc_hash::FxHashMap;

use crate::budget::tree::{Node, NodeKind};
use crate::output::terminal::screen::{Row, Screen};
use crate::phrase::{self, number};
use crate::report::Budget;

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
    screen.wrapped("", &note, Style::new().dimmed());
}
