//! Cuts raw Markdown into the stretches that a sentence cannot cross.
//!
//! This follows the lines as a model reads them. A Markdown parser would lump together all that follows an HTML tag.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Heading {
        level: usize,
    },
    Paragraph,
    Item {
        indent: usize,
    },
    Row,
    /// One command of a fenced block.
    Code,
    CodeComment,
}

pub(super) struct Passage {
    pub(super) kind: Kind,
    pub(super) span: Range<usize>,
}

pub(super) fn passages(text: &str) -> Vec<Passage> {
    let mut passages: Vec<Passage> = Vec::new();
    let mut open_fence: Option<&str> = None;
    let mut runs_on = false;
    for (offset, line) in crate::rules::security::scan::lines(text) {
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
            None => prose_kind(content, indent),
        };
        let span = offset + indent..offset + indent + content.len();
        match passages.last_mut() {
            Some(last) if runs_on && matches!(kind, Kind::Paragraph | Kind::Code) => last.span.end = span.end,
            // A pipeline may be wrapped before its bar.
            Some(last) if kind == Kind::Row && runs_on && !content.ends_with('|') => last.span.end = span.end,
            _ => passages.push(Passage { kind, span }),
        }
        runs_on = match kind {
            Kind::Paragraph | Kind::Item { .. } => true,
            Kind::Code => content.ends_with(['\\', '|', '&', '`']),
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

fn prose_kind(line: &str, indent: usize) -> Kind {
    let level = line.bytes().take_while(|&byte| byte == b'#').count();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_numbered = unnumbered.len() < line.len() && [". ", ") ", "、"].iter().any(|m| unnumbered.starts_with(m));
    if level > 0 && line[level..].starts_with(' ') {
        Kind::Heading { level }
    } else if is_numbered || ["- ", "* ", "+ ", "•", "❌", "✅"].iter().any(|bullet| line.starts_with(bullet)) {
        Kind::Item { indent }
    } else if line.starts_with('|') {
        Kind::Row
    } else {
        Kind::Paragraph
    }
}
