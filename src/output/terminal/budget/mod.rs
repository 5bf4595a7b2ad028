//! The screens of `budget`.

mod plan;
mod tables;

pub use tables::{every_request, last_session, left_out, one_file, owners};

use super::findings;
use super::screen::{Row, Screen};
use crate::budget::tree::{Node, NodeKind};
use crate::phrase::{self, number};
use crate::report::{Budget, Cost, FolderCost, Report};
use tables::percent;

/// Shows where the tokens go, then how to save some. With a target, the detailed tables are omitted.
pub fn tree(screen: &mut Screen, report: &Report, budget: &Budget) {
    let counted = &budget.counted;
    if let Some(session) = &budget.session {
        screen.field("Session", &super::screen::shortened(&report.repo.show(session), screen.width - 9));
    }
    owners(screen, report, counted, &budget.owners, usize::MAX);
    if budget.plan.target.is_none() {
        // Skills have a table of their own.
        let mut sections: Vec<Node> = budget.sections.clone();
        sections.iter_mut().for_each(|section| section.children.retain(|node| node.kind != NodeKind::Skill));
        every_request(screen, report, counted, &sections, &budget.tools, budget.depth);
        tables::show(screen, budget);
        tables::calls(screen, budget);
    } else {
        left_out(screen, report, counted);
    }
    screen.gap();
    let whole = counted.every_request().tokens;
    match budget.context_window {
        Some(window) => {
            screen.field("Window", &format!("{} of {}", percent(whole, window), phrase::count(window, "token")))
        }
        None => screen.field("Window", "unknown; pass --model or --context-window N"),
    }
    if let Some(Cost { uncached, cached }) = budget.cost {
        let cached = cached.map(|cached| format!(", or {} from the cache", dollars(cached))).unwrap_or_default();
        screen.field("Cost", &format!("{} for 1,000 requests{cached}", dollars(uncached)));
    }
    last_session(screen, budget.last_session);
    plan::show(screen, report, budget);
    findings::hint_at(screen, report);
}

fn dollars(amount: f64) -> String {
    if amount < 0.005 { "under $0.01".to_owned() } else { format!("${amount:.2}") }
}

pub fn folders(screen: &mut Screen, report: &Report, folders: &[FolderCost], window: Option<usize>) {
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
    screen.hint(
        "Three columns count tokens: `yours` is your own text, `prompt` is the whole prompt, and \
        `request` is the prompt plus the tool definitions.",
    );
}
