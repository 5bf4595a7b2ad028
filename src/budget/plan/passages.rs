//! Cuts in the user's own text: duplicated passages, and the sections of each file.

use std::ops::Range;

use super::cuts::{Cut, Harm, Subject};
use crate::budget::tree::{Node, NodeKind};
use crate::model::{Adjustment, Document, Facts, Lever, LeverKind, Location, Owner, Parts, Scope, SectionKind};

/// A file's text and its position in the request.
pub struct Placed<'a> {
    section: usize,
    file: &'a str,
    document: &'a Document,
    /// The position in the request.
    body: Range<usize>,
    /// Where the body starts in the file. `None` when the request has it in another form, or an older one.
    offset: Option<usize>,
}

impl<'a> Placed<'a> {
    pub fn at(subject: &Subject<'a>, section: usize) -> Option<Self> {
        let request = &subject.counted.request;
        let (file, body) = (request.sections[section].path.as_deref()?, request.sections[section].body.clone()?);
        let document = subject.stack.entry(file)?.document.as_deref()?;
        Some(Self { section, file, document, offset: document.text.find(&request.text[body.clone()]), body })
    }

    fn find(subject: &Subject<'a>, file: &str) -> Option<Self> {
        let sections = &subject.counted.request.sections;
        Self::at(subject, sections.iter().position(|section| section.path.as_deref() == Some(file))?)
    }

    /// The edit that deletes this span of the request.
    pub fn deletion(&self, span: &Range<usize>) -> Option<Adjustment> {
        let line = |at: usize| Some(self.document.line_at(at - self.body.start + self.offset?));
        let lines = line(span.start)?..line(span.end - 1)? + 1;
        Some(Adjustment::Lines { file: self.file.to_owned(), lines, text: String::new() })
    }

    /// The span of the request that holds these lines of the file.
    fn span_of(&self, lines: Range<usize>) -> Option<Range<usize>> {
        let start_of = |line: usize| match line > self.last_line() {
            true => self.document.text.len(),
            false => self.document.line_span(line).start,
        };
        let moved = |at: usize| Some((at.saturating_sub(self.offset?) + self.body.start).min(self.body.end));
        Some(moved(start_of(lines.start))?..moved(start_of(lines.end))?)
    }

    fn last_line(&self) -> usize {
        self.document.line_at(self.document.text.len().saturating_sub(1))
    }

    fn line(&self, number: usize) -> Option<&str> {
        (1..=self.last_line()).contains(&number).then(|| self.document.text[self.document.line_span(number)].trim())
    }

    fn cut(&self, harm: Harm, owner: &Owner, subject: String, advice: &str, span: Range<usize>) -> Cut {
        let removes = Parts { spans: vec![span], tools: Vec::new() };
        let lever = Lever::new(LeverKind::RemovesText { section: self.section }, &subject, advice, removes);
        Cut { lever, harm, owner: owner.clone(), uses: None }
    }
}

pub fn duplicates(subject: &Subject) -> Vec<Cut> {
    let repeats = subject.findings.iter().filter(|finding| matches!(finding.facts, Facts::Repeat { .. }));
    repeats.filter_map(|finding| duplicate(subject, finding.locations.first()?, finding.locations.get(1)?)).collect()
}

fn duplicate(subject: &Subject, again: &Location, first: &Location) -> Option<Cut> {
    let owner = |place: &Location| {
        subject.owners.iter().map(|share| &share.owner).find(|owner| owner.path.as_ref() == Some(&place.path))
    };
    // The repository's copy stays, because other people do not have the user's personal copy.
    let is_personal = |place| owner(place).is_some_and(|owner| owner.scope == Some(Scope::Global));
    let (goes, stays) = if is_personal(first) && !is_personal(again) { (first, again) } else { (again, first) };
    let (copy, original) = (Placed::find(subject, &goes.path)?, Placed::find(subject, &stays.path)?);
    let span = match goes.line.zip(stays.line) {
        Some((line, other)) => copy.span_of(equal_lines(&copy, line, &original, other)?)?,
        None => copy.body.clone(),
    };
    let source = if copy.section == original.section { "itself".to_owned() } else { subject.repo.show(original.file) };
    let what = format!("the text in {} that repeats {source}", subject.repo.show(copy.file));
    let advice = if is_personal(goes) && !is_personal(stays) {
        "Delete your copy, unless your other projects need it."
    } else {
        "Delete this copy; the other stays."
    };
    Some(copy.cut(Harm::Duplicate, owner(goes)?, what, advice, span))
}

/// The lines around `line` that are the same as those around `other`. Only those are safe to delete.
fn equal_lines(copy: &Placed, line: usize, original: &Placed, other: usize) -> Option<Range<usize>> {
    let room = if copy.section == original.section { line.abs_diff(other) } else { usize::MAX };
    let is_same = |left: usize, right: usize| copy.line(left).is_some_and(|text| original.line(right) == Some(text));
    let after = (0..room).take_while(|step| is_same(line + step, other + step)).count();
    let before = (1..line.min(other)).take(room - after).take_while(|step| is_same(line - step, other - step)).count();
    let mut lines = line - before..line + after;
    // A final heading belongs to the text after it. Deleting half a code block would turn the rest into code.
    while !lines.is_empty() && copy.line(lines.end - 1).is_some_and(|text| text.is_empty() || text.starts_with('#')) {
        lines.end -= 1;
    }
    let is_fence = |number: &usize| copy.line(*number).is_some_and(|text| text.starts_with("```"));
    lines.clone().filter(is_fence).count().is_multiple_of(2).then_some(lines)
}

pub fn rules(subject: &Subject) -> Vec<Cut> {
    let sections = &subject.counted.request.sections;
    let mut cuts = Vec::new();
    for share in subject.owners {
        for node in share.nodes.iter().filter(|node| node.kind == NodeKind::File) {
            let index = sections.iter().position(|section| Some(&section.span) == node.span.as_ref());
            let Some(placed) = index.and_then(|index| Placed::at(subject, index)) else { continue };
            let mut parts = parts_of(node, &placed);
            // An empty replacement would bring the agent's own prompt back.
            if sections[placed.section].kind == SectionKind::System {
                parts.retain(|(_, span)| span.start > placed.body.start);
            }
            let advice = "Move it to a file that the model reads only when needed, or delete it.";
            cuts.extend(
                parts.into_iter().map(|(what, span)| placed.cut(Harm::Rules, &share.owner, what, advice, span)),
            );
        }
    }
    cuts
}

fn parts_of(file: &Node, placed: &Placed) -> Vec<(String, Range<usize>)> {
    if file.children.is_empty() {
        return vec![(file.label.clone(), placed.body.clone())];
    }
    let part = |part: &Node| Some((format!("\"{}\" in {}", part.label, file.label), part.span.clone()?));
    file.children.iter().filter_map(part).collect()
}
