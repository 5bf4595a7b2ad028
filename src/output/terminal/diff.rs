//! A comparison of two prompts.

use owo_colors::Style;

use super::budget;
use super::screen::Screen;
use super::screen::{Row, diff_style};
use crate::budget::Tokenizer;
use crate::budget::change::Comparison;
use crate::phrase::{self, number};

pub fn show(screen: &mut Screen, comparison: &Comparison, tokenizer: Tokenizer) {
    let ([old, new], [before, after]) = (&comparison.names, comparison.totals);
    screen.gap();
    if comparison.text.is_empty() {
        return screen.wrapped("", &format!("No difference between {old} and {new}."), Style::new());
    }
    for line in comparison.text.split_terminator('\n') {
        screen.verbatim("", line, diff_style(line));
    }
    let row = |label: &str, before, after| {
        Row::new(0, label, vec![number(before), number(after), phrase::change(before, after)])
    };
    let mut rows: Vec<_> =
        comparison.changes.iter().map(|change| row(&change.label, change.before, change.after)).collect();
    rows.push(row("Paid on every request", before, after).styled(Style::new().bold()));
    screen.gap();
    screen.table(&["tokens", "before", "after", "change"], &rows);
    budget::tokenizer_note(screen, tokenizer);
}
