//! Where a file's text is in the request, and the cuts that delete a duplicated passage.

use std::ops::Range;
use std::sync::Arc;

use super::cuts::{Cut, Harm, Subject};
use crate::model::{Adjustment, Document, Facts, Lever, LeverKind, Location, Parts, Scope};

/// A file's text and its position in the request.
pub struct Placed<'a> {
    pub section: usize,
    file: &'a str,
    pub document: Arc<Document>,
    /// The position in the request.
    pub body: Range<usize>,
    /// Where the body starts in the file. `None` if the request has a changed or older version of the file.
    offset: Option<usize>,
}

impl<'a> Placed<'a> {
    pub fn at(subject: &Subject<'a>, section: usize) -> Option<Self> {
        let request = &subject.counted.request;
        let (file, body) = (request.sections[section].path.as_deref()?, request.sections[section].body.clone()?);
        // Some agents send a file's byte order mark.
        let body = body.end - request.text[body.clone()].trim_start_matches('\u{feff}').len()..body.end;
        let document = subject.stack.entry(file)?.document.as_ref()?.without_bom();
        Some(Self { section, file, offset: document.text.find(&request.text[body.clone()]), document, body })
    }

    pub fn find(subject: &Subject<'a>, file: &str) -> Option<Self> {
        let sections = &subject.counted.request.sections;
        Self::at(subject, sections.iter().position(|section| section.path.as_deref() == Some(file))?)
    }

    /// The part of this span of the file that is in the request.
    pub fn in_request(&self, span: &Range<usize>) -> Option<Range<usize>> {
        let moved = |at: usize| Some((at.saturating_sub(self.offset?) + self.body.start).min(self.body.end));
        Some(moved(span.start)?..moved(span.end)?)
    }

    pub fn in_file(&self, span: &Range<usize>) -> Option<Range<usize>> {
        let start = span.start - self.body.start + self.offset?;
        Some(start..start + span.len())
    }

    /// The offset in the file where the part that is in the request ends.
    pub fn end_in_file(&self) -> Option<usize> {
        Some(self.offset? + self.body.len())
    }

    /// The edit that deletes this span of the request.
    pub fn deletion(&self, span: &Range<usize>) -> Option<Adjustment> {
        let span = self.in_file(span)?;
        let lines = self.document.line_at(span.start)..self.document.line_at(span.end - 1) + 1;
        Some(Adjustment::Lines { file: self.file.to_owned(), lines, text: String::new() })
    }

    /// The span of the request that holds these lines of the file.
    fn span_of(&self, lines: Range<usize>) -> Option<Range<usize>> {
        let start_of = |line: usize| match line > self.last_line() {
            true => self.document.text.len(),
            false => self.document.line_span(line).start,
        };
        self.in_request(&(start_of(lines.start)..start_of(lines.end)))
    }

    fn last_line(&self) -> usize {
        self.document.line_at(self.document.text.len().saturating_sub(1))
    }

    fn line(&self, number: usize) -> Option<&str> {
        (1..=self.last_line()).contains(&number).then(|| self.document.text[self.document.line_span(number)].trim())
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
    let removes = Parts { spans: vec![span], tools: Vec::new() };
    let lever = Lever::new(LeverKind::RemovesText { section: copy.section }, &what, advice, removes);
    Some(Cut::new(lever, Harm::Duplicate, owner(goes)?))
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
