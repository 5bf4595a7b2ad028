//! The budget tables.

use owo_colors::Style;

use super::findings;
use super::screen::Row;
use super::screen::Screen;
use crate::budget::tree::Node;
use crate::budget::{Counted, Size, Tokenizer};
use crate::phrase::{self, number};
use crate::report::{Budget, FolderCost, Report};

fn percent(part: usize, whole: usize) -> String {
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

fn add_rows(rows: &mut Vec<Row>, nodes: &[Node], level: usize, depth: usize, whole: Option<usize>) {
    for node in nodes.iter().filter(|_| level <= depth) {
        rows.push(row(2 * level, &node.label, node.size, whole));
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
    let mark = match (report.caveats.is_empty(), &report.outline_notice) {
        (false, _) => " (incomplete)",
        (true, Some(_)) => " (estimated)",
        (true, None) => "",
    };
    let mut rows = vec![total(&format!("Prompt{mark}"), counted.total(), whole)];
    add_rows(&mut rows, sections, 1, depth, whole);
    rows.push(total("Tool definitions", counted.tools_total(), whole));
    add_rows(&mut rows, tools, 1, depth, whole);
    rows.push(total(&format!("Paid on every request{mark}"), counted.every_request(), whole));
    screen.gap();
    screen.table(&["", "chars", "tokens", "share"], &rows);
    if let Some(left_out) = counted.request.left_out {
        screen.wrapped("", &format!("The total leaves out {left_out}."), Style::new());
    }
}

pub fn tokenizer_note(screen: &mut Screen, tokenizer: Tokenizer) {
    screen.wrapped(
        "",
        &format!("Tokens are counted with {}; other vendors' models count differently.", tokenizer.name()),
        Style::new().dimmed(),
    );
}

pub fn tree(screen: &mut Screen, report: &Report, budget: &Budget) {
    let counted = &budget.counted;
    if let Some(session) = &budget.session {
        screen.field("Session", &report.repo.show(session));
    }
    every_request(screen, report, counted, &budget.sections, &budget.tools, budget.depth);
    let whole = counted.every_request().tokens;
    let part = |size: Size| format!("{} ({})", phrase::count(size.tokens, "token"), percent(size.tokens, whole));
    screen.gap();
    screen.field(
        "Whose",
        &format!("{} yours, {} {}'s own", part(counted.users()), part(counted.not_users()), report.harness.name),
    );
    match budget.context_window {
        Some(window) => {
            screen.field("Window", &format!("{} of {}", percent(whole, window), phrase::count(window, "token")))
        }
        None => screen.field("Window", "unknown; give --model or --context-window N"),
    }
    if !budget.on_demand.is_empty() {
        let mut rows = vec![total(
            "Paid on demand, when a skill is read",
            budget.on_demand.iter().map(|node| node.size).sum(),
            None,
        )];
        add_rows(&mut rows, &budget.on_demand, 1, budget.depth, None);
        screen.gap();
        screen.table(&["", "chars", "tokens"], &rows);
    }
    if !budget.savings.is_empty() {
        screen.heading("Largest savings");
    }
    for (rank, saving) in (1..).zip(&budget.savings) {
        screen.hanging(
            &format!("{rank:>3}. "),
            5,
            &format!("{}: {}", phrase::count(saving.tokens, "token"), saving.what),
            Style::new(),
        );
        screen.wrapped("     ", &saving.how, Style::new().dimmed());
    }
    screen.gap();
    tokenizer_note(screen, counted.tokenizer);
    if !report.findings.is_empty() {
        screen.wrapped("", &format!("`pi-inspect files` shows {}.", findings::tally(report)), Style::new().dimmed());
    }
}

pub fn folders(
    screen: &mut Screen,
    report: &Report,
    folders: &[FolderCost],
    tokenizer: Tokenizer,
    window: Option<usize>,
) {
    let request = |folder: &FolderCost| folder.prompt.tokens + folder.tools.tokens;
    let most_expensive = folders.iter().map(request).max().unwrap_or(1).max(1);
    let row = |folder: &FolderCost| {
        let figures =
            [folder.files, folder.skills, folder.users.tokens, folder.prompt.tokens, request(folder)].map(number);
        let figures = figures.into_iter().chain(window.map(|window| percent(request(folder), window))).collect();
        Row {
            share: Some(request(folder) as f64 / most_expensive as f64),
            ..Row::new(0, &report.repo.relative(&folder.folder), figures)
        }
    };
    let header = ["folder", "files", "skills", "yours", "prompt", "request", "window"];
    screen.gap();
    screen.table(&header[..header.len() - usize::from(window.is_none())], &folders.iter().map(row).collect::<Vec<_>>());
    screen.gap();
    screen.wrapped(
        "",
        "In tokens: your own text, the whole prompt, and that with the tool definitions.",
        Style::new().dimmed(),
    );
    tokenizer_note(screen, tokenizer);
}
