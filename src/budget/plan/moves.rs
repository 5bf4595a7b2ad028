//! The cuts that move a section of the user's text into a document, and leave a pointer: a sentence that says when to
//! read that document.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::cuts::{Cut, Harm, Move, Subject};
use super::passages::Placed;
use crate::budget::Size;
use crate::model::{Adjustment, Lever, LeverKind, Parts, Recorded};
use crate::text::markdown::Markdown;
use crate::text::markdown::topics::Topic;

/// A sample pointer, used to estimate the size of the one that the user will write.
const TYPICAL_POINTER: &str = "Read [the details](docs/the-topic.md) before you work on this topic.";

impl Move {
    /// The text that replaces the section's body.
    pub fn replacement(heading: &Range<usize>, pointer: &str) -> String {
        if heading.is_empty() { pointer.to_owned() } else { format!("\n\n{pointer}") }
    }

    /// The edit that moves the section. `spans` are the section's parts that the plan's earlier steps did not remove.
    pub fn adjustment(&self, placed: &Placed, spans: &[Range<usize>]) -> Option<Adjustment> {
        let (to, pointer) = self.place.clone()?;
        let in_file: Option<Vec<_>> = spans.iter().map(|span| placed.in_file(span)).collect();
        let mut spans = in_file.unwrap_or_else(|| vec![self.body.clone()]);
        // The agent's size limit may have cut off the end.
        if let Some(last) = spans.last_mut().filter(|last| Some(last.end) == placed.end_in_file()) {
            last.end = self.body.end;
        }
        let (document, whole) = (&placed.document, spans.first()?.start..spans.last()?.end);
        let start = whole.end - document.text[whole.clone()].trim_start().len();
        for span in &mut spans {
            span.end = span.start + document.text[span.clone()].trim_end().len();
        }
        let lines = document.line_at(start)..document.line_at(whole.end - 1) + 1;
        Some(Adjustment::Move { file: self.file.clone(), heading: self.heading.clone(), spans, lines, to, pointer })
    }
}

pub fn cuts(subject: &Subject) -> Vec<Cut> {
    let (mut cuts, mut files) = (Vec::new(), FxHashMap::default());
    for (index, section) in subject.moves.iter().enumerate() {
        let file = files.entry(&section.file).or_insert_with(|| {
            let placed = Placed::find(subject, &section.file)?;
            let start = subject.counted.request.sections[placed.section].span.start;
            let has_file =
                |node: &crate::budget::tree::Node| node.span.as_ref().is_some_and(|span| span.start == start);
            let share = subject.owners.iter().find(|share| share.nodes.iter().any(has_file))?;
            Some((Markdown::parse(&subject.counted.request.text[placed.body.clone()]), placed, &share.owner))
        });
        let Some((sent, placed, owner)) = file else { continue };
        let exact = placed.in_request(&section.heading).zip(placed.in_request(&section.body));
        let Some((heading, body)) = exact.clone().or_else(|| by_heading(section, placed, sent, subject)) else {
            continue;
        };
        if body.is_empty() {
            continue;
        }
        let (name, advice) = (subject.repo.show(&section.file), advice(section));
        let what = match section.title.as_str() {
            "" if sent.headings.is_empty() => name,
            "" => format!("the start of {name}"),
            title => format!("\"{title}\" in {name}"),
        };
        let added = pointer_size(section, heading, body.end, subject);
        let removes = Parts { spans: vec![body], tools: Vec::new() };
        let lever = Lever {
            adds: vec![(format!("pointer {index}"), Recorded(added.chars, added.tokens, added.tokens))],
            is_estimate: exact.is_none() || section.place.is_none(),
            ..Lever::new(LeverKind::MovesText { section: placed.section, index }, &what, &advice, removes)
        };
        let harm = if section.topic == Topic::Reference { Harm::Reference } else { Harm::Rules };
        cuts.push(Cut { topic: Some(section.topic), ..Cut::new(lever, harm, owner) });
    }
    cuts
}

fn advice(section: &Move) -> String {
    let loss = match section.topic {
        Topic::Reference => "This is reference material, which the model can read when it needs it.",
        _ => "The model then follows this text only after it opens the document.",
    };
    match section.place {
        Some(_) => loss.to_owned(),
        None => format!("Move it to another file, and leave a line that says when to read it. {loss}"),
    }
}

/// Finds the section's heading and body in a request that has a changed form of the file, such as one without comments.
fn by_heading(
    section: &Move,
    placed: &Placed,
    sent: &Markdown,
    subject: &Subject,
) -> Option<(Range<usize>, Range<usize>)> {
    let written = placed.document.derived(Markdown::parse);
    let index_at = |offset: usize| written.headings.partition_point(|heading| heading.start < offset);
    let start_of = |index: usize| match written.headings.get(index) {
        Some(heading) => sent.headings.get(index).filter(|same| same.title == heading.title).map(|same| same.start),
        None => Some(placed.body.len()),
    };
    let start = if section.heading.is_empty() { 0 } else { start_of(index_at(section.heading.start))? };
    let text = subject.counted.request.text[placed.body.clone()].get(start..start_of(index_at(section.body.end))?)?;
    let (start, text) = (placed.body.start + start, text.trim_end());
    let heading_end = start + if section.heading.is_empty() { 0 } else { text.find(['\r', '\n'])? };
    Some((start..heading_end, heading_end..start + text.len()))
}

/// The size that the pointer sentence adds. It is counted together with the heading before it and the whitespace after
/// it, because one token can cross those boundaries.
fn pointer_size(section: &Move, heading: Range<usize>, body_end: usize, subject: &Subject) -> Size {
    let (counted, text) = (subject.counted, &subject.counted.request.text);
    let pointer = section.place.as_ref().map_or(TYPICAL_POINTER, |(_, pointer)| pointer);
    let line_end = if text[heading.end..].starts_with("\r\n") { "\r\n" } else { "\n" };
    let replacement = Move::replacement(&heading, pointer).replace('\n', line_end);
    let gap = body_end..text.len() - text[body_end..].trim_start().len();
    let joined = [&text[heading.clone()], &replacement, &text[gap.clone()]].concat();
    Size::of(&joined, counted.tokenizer).less(counted.measure(heading) + counted.measure(gap))
}
