//! The prompt that a session recorded, cut as finely as our own reconstruction allows.

use std::ops::Range;

use crate::harness::pi::session::Record;
use crate::harness::script::kind_of_tag;
use crate::model::{Request, Section, SectionKind};

/// A recorded section that equals a run of `expected`'s sections takes over their files and skills.
pub fn from_record(record: &Record, expected: &Request) -> Request {
    let tools = record.tools.iter().filter_map(|tool| serde_json::from_value(tool.clone()).ok()).collect();
    let mut prompt = Request { tools, ..Request::default() };
    for (name, text) in &record.sections {
        prompt.separate("\n\n");
        let offset = prompt.text.len();
        if let Some(known) = matching_run(expected, text) {
            let start = known[0].span.start;
            let moved = |span: &Range<usize>| span.start - start + offset..(span.end - start).min(text.len()) + offset;
            prompt.extend(
                text,
                known.iter().map(|section| Section {
                    span: moved(&section.span),
                    body: section.body.as_ref().map(moved),
                    ..section.clone()
                }),
            );
        } else {
            let kind = match kind_of_tag(name) {
                SectionKind::AppendFrame => SectionKind::Append,
                SectionKind::ContextFrame => SectionKind::Context,
                SectionKind::SkillsFrame => SectionKind::Skill,
                kind => kind,
            };
            prompt.push(kind, text).name = (kind == SectionKind::Other || kind.is_users()).then(|| format!("<{name}>"));
        }
    }
    prompt
}

fn matching_run<'a>(expected: &'a Request, text: &str) -> Option<&'a [Section]> {
    let sections = &expected.sections;
    let first = sections.iter().position(|section| expected.text[section.span.start..].starts_with(text))?;
    let end = sections[first].span.start + text.len();
    let run = &sections[first..sections.partition_point(|section| section.span.start < end)];
    expected.text[end..run.last()?.span.end].trim().is_empty().then_some(run)
}
