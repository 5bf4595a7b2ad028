//! Splits a prompt into sections, given the positions of the user's texts. Tags inside those texts are ignored.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Slot;
use crate::model::{FileKind, Section, SectionKind, Stack};

/// A line of the agent's own text. A multi-line user text counts as part of the line where it starts.
struct Line<'a> {
    span: Range<usize>,
    text: &'a str,
    slots: &'a [(Slot, Range<usize>)],
}

impl Line<'_> {
    fn is_blank(&self) -> bool {
        self.slots.is_empty() && self.text.is_empty()
    }

    fn has(&self, wanted: Slot) -> bool {
        self.slots.iter().any(|(slot, _)| *slot == wanted)
    }

    fn tag(&self) -> Option<&str> {
        let name = self.text.strip_prefix('<')?.strip_suffix('>')?;
        (self.slots.is_empty() && !name.contains([' ', '<'])).then_some(name)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Owner<'a> {
    Harness(SectionKind, Option<&'a str>),
    User(Slot),
}

pub fn cut(text: &str, slots: &[(Slot, Range<usize>)], stack: &Stack) -> Vec<Section> {
    let lines = lines(text, slots);
    let mut owners = harness_owners(&lines);
    claim_users_lines(&lines, &mut owners);
    let context: Vec<_> = stack.loaded_of(FileKind::Context).collect();
    let skills: Vec<_> = stack.listed_skills().collect();
    let bodies: FxHashMap<_, _> = slots.iter().cloned().collect();

    let (mut sections, mut previous) = (Vec::<Section>::new(), None);
    for (line, owner) in lines.iter().zip(owners) {
        if let Some(last) = sections.last_mut().filter(|_| line.is_blank() || previous == Some(owner)) {
            last.span.end = line.span.end;
            continue;
        }
        previous = Some(owner);
        let (kind, path, name) = match owner {
            Owner::Harness(kind, name) => (kind, None, name.map(str::to_owned)),
            Owner::User(Slot::Appended(index)) => {
                (SectionKind::Append, stack.inputs.appended[index].path.clone(), None)
            }
            Owner::User(Slot::Context(index)) => (SectionKind::Context, Some(context[index].0.path.clone()), None),
            Owner::User(Slot::Skill(index)) => {
                (SectionKind::Skill, Some(skills[index].0.path.clone()), Some(skills[index].1.name.clone()))
            }
            Owner::User(_) => {
                (SectionKind::System, stack.inputs.base.as_ref().and_then(|base| base.path.clone()), None)
            }
        };
        let body = match owner {
            Owner::User(slot) if kind != SectionKind::Skill => bodies.get(&slot).cloned(),
            _ => None,
        };
        sections.push(Section { path, name, body, ..Section::new(kind, line.span.clone()) });
    }
    sections
}

fn lines<'a>(text: &'a str, mut slots: &'a [(Slot, Range<usize>)]) -> Vec<Line<'a>> {
    let (mut lines, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let break_after = |from: usize| text[from..].find('\n').map_or(text.len(), |index| from + index);
        let (mut end, mut held) = (break_after(start), 0);
        while let Some((_, span)) = slots.get(held).filter(|(_, span)| span.start <= end) {
            (end, held) = (break_after(span.end), held + 1);
        }
        let span = start..text.len().min(end + 1);
        lines.push(Line { span, text: &text[start..end], slots: &slots[..held] });
        (start, slots) = (end + 1, &slots[held..]);
    }
    lines
}

fn harness_owners<'a>(lines: &'a [Line]) -> Vec<Owner<'a>> {
    let opening = untagged_opening(lines);
    let mut open: Option<&str> = None;
    let owner = |(index, line): (usize, &'a Line)| {
        let tag = open.or(line.tag());
        open = tag.filter(|tag| line.tag().and_then(|closing| closing.strip_prefix('/')) != Some(tag));
        match tag.map(|tag| (kind_of_tag(tag), tag)) {
            Some((kind, tag)) => Owner::Harness(kind, (kind == SectionKind::Other).then_some(tag)),
            None if index < opening.len() => Owner::Harness(opening[index], None),
            None if line.has(Slot::Cwd) => Owner::Harness(SectionKind::Cwd, None),
            None => Owner::Harness(SectionKind::SkillsFrame, None),
        }
    };
    lines.iter().enumerate().map(owner).collect()
}

/// Classifies the lines before the first tag, for early releases that do not tag their own sections. Their order is:
/// the preamble (first paragraph), the tools, the rules (one paragraph), and the docs (which mention the install).
fn untagged_opening(lines: &[Line]) -> Vec<SectionKind> {
    if lines.first().is_some_and(|first| first.has(Slot::Base)) {
        return Vec::new();
    }
    let untagged = lines.iter().take_while(|line| line.tag().is_none()).count();
    let mut paragraphs: Vec<&[Line]> = lines[..untagged].split_inclusive(Line::is_blank).collect();
    let Some(docs) = paragraphs.iter().position(|paragraph| paragraph.iter().any(|line| line.has(Slot::Docs))) else {
        return vec![SectionKind::Preamble; untagged];
    };
    paragraphs.truncate(docs + 1);
    let kind = |index: usize| match docs - index {
        0 => SectionKind::Docs,
        _ if index == 0 => SectionKind::Preamble,
        1 => SectionKind::Rules,
        _ => SectionKind::Tools,
    };
    let before_cwd = |paragraph: &[Line]| paragraph.iter().take_while(|line| !line.has(Slot::Cwd)).count();
    paragraphs.iter().enumerate().flat_map(|(index, paragraph)| vec![kind(index); before_cwd(paragraph)]).collect()
}

/// Assigns lines to the user's texts. A context file or a skill also gets the tag lines before and after it.
fn claim_users_lines(lines: &[Line], owners: &mut [Owner]) {
    for (index, line) in lines.iter().enumerate() {
        for (slot, _) in line.slots {
            let margin = match slot {
                Slot::Base | Slot::Appended(_) => 0,
                Slot::Context(_) | Slot::Skill(_) => 1,
                Slot::Docs | Slot::Cwd | Slot::Foreign => continue,
            };
            let around = &mut owners[index.saturating_sub(margin)..lines.len().min(index + margin + 1)];
            around
                .iter_mut()
                .filter(|owner| !matches!(owner, Owner::User(_)))
                .for_each(|owner| *owner = Owner::User(*slot));
            owners[index] = Owner::User(*slot);
        }
    }
}

pub fn kind_of_tag(name: &str) -> SectionKind {
    match name {
        "preamble" => SectionKind::Preamble,
        "tools" => SectionKind::Tools,
        "rules" => SectionKind::Rules,
        "docs" => SectionKind::Docs,
        "addendum" => SectionKind::AppendFrame,
        "project_context" => SectionKind::ContextFrame,
        "skills" | "available_skills" => SectionKind::SkillsFrame,
        "model" => SectionKind::Model,
        "cwd" => SectionKind::Cwd,
        _ => SectionKind::Other,
    }
}
