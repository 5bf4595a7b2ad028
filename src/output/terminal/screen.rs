//! Lays out text for a terminal. Control characters in text from a user's files are made visible here.

use comfy_table::{CellAlignment, Table, presets};
use owo_colors::{OwoColorize, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::platform;
use crate::text::visible::{defused, visible};

const FIELD_INDENT: usize = 9;
const BAR_CELLS: usize = 10;

pub struct Screen {
    text: String,
    pub width: usize,
    /// Whether a word that is longer than a line is split.
    pub break_words: bool,
}

/// A table row. `share` is the length of its bar, from 0 to 1.
pub struct Row {
    pub indent: usize,
    pub label: String,
    pub figures: Vec<String>,
    pub share: Option<f64>,
    pub style: Style,
}

impl Row {
    pub fn new(indent: usize, label: &str, figures: Vec<String>) -> Self {
        Self { indent, label: label.to_owned(), figures, share: None, style: Style::new() }
    }

    pub fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }
}

impl Screen {
    pub fn new() -> Self {
        Self { text: String::new(), width: platform::terminal_width().unwrap_or(80).clamp(48, 110), break_words: true }
    }

    /// An empty screen with the same layout, to fill on another thread.
    pub fn blank(&self) -> Self {
        Self { text: String::new(), ..*self }
    }

    pub fn append(&mut self, part: &Self) {
        self.text.push_str(&part.text);
    }

    pub fn finish(self) -> String {
        self.text
    }

    /// Adds a line without escaping it.
    pub(super) fn push(&mut self, line: &str) {
        self.text.push_str(line);
        self.text.push('\n');
    }

    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    pub fn heading(&mut self, title: &str) {
        self.gap();
        self.wrapped("", title, Style::new().bold());
    }

    pub fn paragraph(&mut self, text: &str) {
        self.wrapped("", text, Style::new());
    }

    pub fn hint(&mut self, text: &str) {
        self.wrapped("", text, Style::new().dimmed());
    }

    /// A line that must not be broken, such as a command or a line of a diff.
    pub fn verbatim(&mut self, indent: &str, line: &str, style: Style) {
        self.push(&format!("{indent}{}", defused(&visible(line)).style(style)));
    }

    /// Puts `margin`, which is not escaped, before every line.
    pub fn wrapped(&mut self, margin: &str, text: &str, style: Style) {
        let width = anstream::adapter::strip_str(margin).to_string().width();
        self.wrap([margin, margin], width, text, style);
    }

    /// Starts with `lead`, which is not escaped and is `indent` columns wide. Later lines are indented to match.
    pub fn hanging(&mut self, lead: &str, indent: usize, text: &str, style: Style) {
        self.wrap([lead, &" ".repeat(indent)], indent, text, style);
    }

    /// A paragraph that starts with a styled label, such as `warning:`.
    pub fn titled(&mut self, lead: &str, style: Style, text: &str) {
        let start = self.text.len();
        self.hanging("", 2, &format!("{lead} {text}"), Style::new());
        self.text.replace_range(start..start + lead.len(), &lead.style(style).to_string());
    }

    pub fn field(&mut self, name: &str, text: &str) {
        self.hanging(&format!("{name:<FIELD_INDENT$}").dimmed().to_string(), FIELD_INDENT, text, Style::new());
    }

    fn wrap(&mut self, margins: [&str; 2], indent: usize, text: &str, style: Style) {
        let options = textwrap::Options::new(self.width - indent)
            .break_words(self.break_words)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        for (index, line) in textwrap::wrap(&visible(text).replace('\t', "    "), options).iter().enumerate() {
            self.push(&format!("{}{}", margins[index.min(1)], defused(line).style(style)));
        }
    }

    /// Long labels are shortened, so that the numbers always fit.
    pub fn table(&mut self, header: &[&str], rows: &[Row]) {
        let with_bars = rows.iter().any(|row| row.share.is_some());
        let column_width = |column: usize| {
            rows.iter()
                .filter_map(|row| row.figures.get(column))
                .map(|figure| figure.width())
                .chain([header[column + 1].len()])
                .max()
        };
        let figures: usize = (0..header.len() - 1).filter_map(column_width).map(|width| width + 2).sum();
        let room = self.width.saturating_sub(figures + if with_bars { BAR_CELLS + 1 } else { 0 }).max(16);
        let mut table = Table::new();
        table.load_style(presets::NOTHING).add_row(header);
        for row in rows {
            let label = " ".repeat(row.indent)
                + &shortened(&defused(&visible(&row.label)).replace('\t', " "), room - row.indent.min(12));
            table.add_row([&label].into_iter().chain(&row.figures));
        }
        for (index, column) in table.column_iter_mut().enumerate() {
            column.set_padding((if index == 0 { 0 } else { 2 }, 0));
            column.set_cell_alignment(if index == 0 { CellAlignment::Left } else { CellAlignment::Right });
        }
        for (line, row) in table.lines().zip([None].into_iter().chain(rows.iter().map(Some))) {
            let bar = row.and_then(|row| row.share).map(bar).filter(|bar| !bar.is_empty());
            let style = row.map_or(Style::new().dimmed(), |row| row.style);
            self.push(&format!(
                "{}{}",
                line.trim_end().style(style),
                bar.map(|bar| format!(" {}", bar.cyan())).unwrap_or_default()
            ));
        }
    }
}

fn bar(share: f64) -> String {
    let eighths = (share.clamp(0.0, 1.0) * (BAR_CELLS * 8) as f64).round() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

/// Shortens a path in the middle, and other text at the end.
pub fn shortened(text: &str, width: usize) -> String {
    if text.width() <= width || !text.contains(['/', '\\']) || text.starts_with('#') {
        return clipped(text, width);
    }
    let (head, tail) = (fitting(text.chars(), width / 4), fitting(text.chars().rev(), width - 1 - width / 4));
    head.into_iter().chain(['…']).chain(tail.into_iter().rev()).collect()
}

pub fn clipped(text: &str, width: usize) -> String {
    if text.width() <= width {
        text.to_owned()
    } else {
        fitting(text.chars(), width - 1).into_iter().chain(['…']).collect()
    }
}

fn fitting(characters: impl Iterator<Item = char>, mut room: usize) -> Vec<char> {
    characters
        .take_while(|character| room.checked_sub(character.width().unwrap_or(0)).map(|left| room = left).is_some())
        .collect()
}

pub fn diff_style(line: &str) -> Style {
    match line.as_bytes() {
        [b'+', ..] => Style::new().green(),
        [b'-', ..] => Style::new().red(),
        [b'@', ..] => Style::new().cyan(),
        _ => Style::new(),
    }
}
