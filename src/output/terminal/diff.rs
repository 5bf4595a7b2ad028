//! A comparison of two prompts.

use itertools::Itertools;
use owo_colors::Style;

use super::screen::{Row, Screen, diff_style};
use crate::budget::change::{Change, Comparison};
use crate::phrase::{self, number};
use crate::repo::Repo;

pub fn show(screen: &mut Screen, repo: &Repo, comparison: &Comparison) {
    let ([old, new], [before, after]) = (&comparison.names, comparison.totals);
    screen.gap();
    if comparison.text.is_empty() {
        let place = if comparison.folders.is_some() { "in any folder" } else { "in this folder" };
        return screen.paragraph(&format!("No difference between {old} and {new} {place}."));
    }
    for line in comparison.text.split_terminator('\n').filter(|_| !comparison.is_stat) {
        screen.verbatim("", line, diff_style(line));
    }
    let row = |label: &str, before, after| {
        Row::new(0, label, vec![number(before), number(after), phrase::change(before, after)])
    };
    let uses = comparison.changes.iter().counts_by(|change| &change.label);
    let label = |change: &Change| match &change.path {
        // Two skills have this name, so their paths are shown instead.
        Some(path) if uses[&change.label] > 1 => repo.show(path),
        _ => change.label.clone(),
    };
    let mut rows: Vec<_> =
        comparison.changes.iter().map(|change| row(&label(change), change.before, change.after)).collect();
    match &comparison.folders {
        None => rows.push(row("Paid on every request", before, after).styled(Style::new().bold())),
        Some(folders) => {
            rows.push(Row::new(0, "Paid on every request in", vec![String::new(); 3]).styled(Style::new().bold()));
            rows.extend(folders.iter().map(|changed| Row {
                indent: 2,
                ..row(&repo.relative(&changed.folder), changed.totals[0], changed.totals[1])
            }));
        }
    }
    screen.gap();
    screen.table(&["tokens", "before", "after", "change"], &rows);
}
