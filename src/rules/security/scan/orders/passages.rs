//! Splits raw Markdown into passages. A sentence never spans two passages.
//!
//! It works line by line, as a model reads. A Markdown parser would merge everything after an HTML tag into one block.

use std::ops::Range;

use crate::rules::security::scan::lines;

/// How a file is laid out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    Markdown,
    /// Plain text that is not rendered, so markup hides nothing.
    Text,
    /// A format such as CSV, JSON or YAML, where each line is read separately.
    Data,
}

impl Format {
    pub fn of(name: &str) -> Self {
        let name = name.to_ascii_lowercase();
        match name.rsplit_once('.').map(|(_, ending)| ending) {
            Some("md" | "mdx" | "mdc" | "markdown") => Self::Markdown,
            None | Some("txt" | "rst" | "adoc") => Self::Text,
            // A template or a backup, such as `plan.md.j2`.
            Some(_) if name.contains(".md.") => Self::Text,
            Some(_) => Self::Data,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Heading {
        level: usize,
    },
    Paragraph,
    Quote,
    Item {
        indent: usize,
    },
    Row,
    /// One command of a fenced block.
    Code,
    CodeComment,
    /// A line of data.
    Record,
}

pub(super) struct Passage {
    pub(super) kind: Kind,
    pub(super) span: Range<usize>,
}

pub(super) fn passages(text: &str, format: Format) -> Vec<Passage> {
    if format == Format::Data {
        let record = |(offset, line): (usize, &str)| Passage { kind: Kind::Record, span: offset..offset + line.len() };
        return lines(text).map(record).collect();
    }
    let mut passages: Vec<Passage> = Vec::new();
    let mut open_fence: Option<&str> = None;
    let mut runs_on = false;
    for (offset, line) in lines(text) {
        let content = line.trim_start_matches([' ', '\t', '>']);
        let indent = line.len() - content.len();
        let content = content.trim_end();
        let fence =
            fence(content).filter(|fence| open_fence.is_none_or(|open| *fence == content && fence.starts_with(open)));
        if fence.is_some() {
            open_fence = open_fence.xor(fence);
        }
        if fence.is_some() || content.bytes().all(|byte| b"-=_*|: ".contains(&byte)) {
            runs_on = false;
            continue;
        }
        let kind = match open_fence {
            Some(_) if content.starts_with('#') || content.starts_with("//") => Kind::CodeComment,
            Some(_) => Kind::Code,
            None => prose_kind(content, &line[..indent]),
        };
        let number = if matches!(kind, Kind::Item { .. }) { number_length(content) } else { 0 };
        let span = offset + indent + number..offset + indent + content.len();
        match passages.last_mut() {
            Some(last) if runs_on && matches!(kind, Kind::Paragraph | Kind::Quote | Kind::Code) => {
                last.span.end = span.end
            }
            // A wrapped shell pipeline may continue with a line that starts with `|`.
            Some(last) if kind == Kind::Row && runs_on && !content.ends_with('|') => last.span.end = span.end,
            _ => passages.push(Passage { kind, span }),
        }
        runs_on = match kind {
            Kind::Paragraph | Kind::Quote | Kind::Item { .. } => true,
            // A quote may open a program of several lines.
            Kind::Code => {
                content.ends_with(['\\', '|', '&', '`']) || content.ends_with(" \"") || content.ends_with(" '")
            }
            _ => false,
        };
    }
    passages
}

fn fence(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let (fence, info) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (fence.len() >= 3 && !info.contains('`')).then_some(fence)
}

fn prose_kind(line: &str, margin: &str) -> Kind {
    let level = line.bytes().take_while(|&byte| byte == b'#').count();
    if level > 0 && line[level..].starts_with(' ') {
        Kind::Heading { level }
    } else if number_length(line) > 0
        || ["- ", "* ", "+ ", "•", "❌", "✅"].iter().any(|bullet| line.starts_with(bullet))
    {
        Kind::Item { indent: margin.len() }
    } else if line.starts_with('|') {
        Kind::Row
    } else if margin.contains('>') {
        Kind::Quote
    } else {
        Kind::Paragraph
    }
}

/// The length of the `1. ` prefix of a numbered item. Its dot does not end a sentence.
fn number_length(line: &str) -> usize {
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let mark = [". ", ") ", "、"].into_iter().find(|mark| digits > 0 && line[digits..].starts_with(mark));
    mark.map_or(0, |mark| digits + mark.len())
}
