//! Writes the text of the inlay hints and the hover.

use itertools::Itertools;
use lsp_types::{InlayHint, InlayHintLabel, MarkupContent, MarkupKind};

use super::buffer::Buffer;
use crate::engine::editor::answers::{FileCosts, Loading, Measure, Outcome, Reach};
use crate::phrase::{self, count, number};
use crate::text::visible::visible;

/// How many folders one sentence names.
const FOLDERS: usize = 8;

/// How many sentences one agent gets.
const OUTCOMES: usize = 4;

const NOT_CHECKED: &str = "This file is not checked. `check` skips samples, templates and files that git ignores. \
    To check another agent's files, add that agent to `harnesses` in pi-inspect.toml.";

/// The hints, each at the end of its line. A file that `check` did not read gets a hint that says so, or it would look
/// clean.
pub fn inlay_hints(costs: &FileCosts, is_checked: bool, buffer: &Buffer) -> Vec<InlayHint> {
    let mut labels: Vec<_> = costs.headings.iter().map(|&(line, tokens)| (line, count(tokens, "token"))).collect();
    let later = if costs.kind.is_instruction() { "" } else { ", read on demand" };
    labels.push((1, format!("[file: {}{later}]", costs.sizes.iter().map(against_limit).join("; "))));
    if !is_checked {
        labels.push((1, "[not checked]".to_owned()));
    }
    for (agent, line) in &costs.cuts {
        labels.push(match line {
            Some(line) => (*line, format!("[{agent} cuts the file at this line]")),
            None => (1, format!("[{agent} has no room left for this file]")),
        });
    }
    // Join all labels of a line into one hint, because some editors put no space between two hints at one position.
    let by_line = labels.into_iter().into_group_map().into_iter().sorted();
    let hint = |(line, labels): (usize, Vec<String>)| InlayHint {
        position: buffer.end_of_line(line),
        label: InlayHintLabel::String(labels.join(" ")),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_left: Some(true),
        padding_right: None,
        data: None,
    };
    by_line.map(hint).collect()
}

fn against_limit(&Measure { unit, amount, limit }: &Measure) -> String {
    match limit {
        None => count(amount, unit),
        Some(limit) if amount <= limit => format!("{} of {}", number(amount), count(limit, unit)),
        Some(limit) => format!("{} of {}, {} over", number(amount), count(limit, unit), number(amount - limit)),
    }
}

/// The hover is plain text instead of Markdown, because a reason can quote the user's files.
pub fn hover(all: &[Reach], is_checked: bool) -> MarkupContent {
    let loads = |reach: &&Reach| reach.outcomes.iter().any(|outcome| outcome.loading != Loading::Never);
    let loading: Vec<_> = all.iter().filter(loads).map(|reach| reach.agent).collect();
    let mut lines = match loading[..] {
        [] => vec!["No agent loads this file.".to_owned()],
        _ => vec![format!("Loaded by {}.", loading.join(", "))],
    };
    for Reach { agent, outcomes } in all {
        if outcomes.is_empty() {
            lines.push(format!("{agent} does not look at it."));
        }
        lines.extend(outcomes.iter().take(OUTCOMES).map(|outcome| sentence(agent, outcome)));
        if outcomes.len() > OUTCOMES {
            lines.push(format!("For other folders, run `pi-inspect files FOLDER --harness {agent}`."));
        }
    }
    if !is_checked {
        lines.push(NOT_CHECKED.to_owned());
    }
    MarkupContent { kind: MarkupKind::PlainText, value: lines.iter().map(|line| visible(line)).join("\n\n") }
}

fn sentence(agent: &str, outcome: &Outcome) -> String {
    let verb = match outcome.loading {
        Loading::Whole => "loads it",
        Loading::Partly => "loads a part of it",
        Loading::OnDemand => "loads it on demand",
        Loading::Never => "does not load it",
    };
    let name = |(folder, covers_subfolders): &(String, bool)| {
        let folder = if folder == "." { "the root" } else { folder };
        if *covers_subfolders { format!("{folder} or below") } else { folder.to_owned() }
    };
    let folders: Vec<_> = outcome.folders.iter().map(name).collect();
    let folders = if folders.is_empty() { "any folder".to_owned() } else { phrase::some_of(&folders, FOLDERS) };
    let fix = outcome.fix.as_ref().map(|fix| format!(" {fix}")).unwrap_or_default();
    format!("{agent} {verb} when it starts in {folders}: {}.{fix}", outcome.reason)
}
