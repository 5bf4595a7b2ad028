//! Builds Claude Code's first request: the user's exact text, with placeholder lines for Claude Code's own text.

use super::memory;
use super::profile::{PROFILE, skill_line};
use crate::harness::outline::fold_uncounted;
use crate::model::{Entry, FileKind, Request, Role, SectionKind, Stack};

const LEFT_OUT: &str = "Claude Code's own wording, its tool definitions, and its bundled skills and subagents";

pub fn request(stack: &Stack) -> Request {
    let mut request = Request { left_out: Some(LEFT_OUT), ..Request::default() };
    push_system(&mut request, stack);
    if stack.loaded_of(FileKind::Context).next().is_some() {
        request.start_message(Role::User);
        push_instructions(&mut request, stack);
    }
    // This message comes after the user's first message.
    request.start_message(Role::System);
    fold(&mut request, SectionKind::Other, "notes on the environment");
    for (style, _) in stack.loaded_of(FileKind::Append).filter(|(entry, _)| entry.excerpt.is_some()) {
        request.push_text(SectionKind::Append, Some(&style.path), ["\n", sent(style), "\n\n"]);
    }
    push_lists(&mut request, stack);
    request
}

fn fold(request: &mut Request, kind: SectionKind, what: &str) {
    fold_uncounted(request, PROFILE.name, kind, what);
}

fn sent(entry: &Entry) -> &str {
    entry.sent().map_or("", |document| &document.text)
}

fn push_system(request: &mut Request, stack: &Stack) {
    let inputs = &stack.inputs;
    fold(request, SectionKind::Preamble, if inputs.base.is_some() { "opening line" } else { "system prompt" });
    let base = inputs.base.iter().map(|text| (SectionKind::System, text));
    for (kind, text) in base.chain(inputs.appended.iter().map(|text| (SectionKind::Append, text))) {
        request.push_text(kind, text.path.as_ref(), ["", &text.document.text, "\n\n"]);
    }
}

fn push_instructions(request: &mut Request, stack: &Stack) {
    fold(request, SectionKind::ContextFrame, "words around each file");
    for (entry, _) in stack.loaded_of(FileKind::Context) {
        // Claude Code's text around each file includes the file's path.
        request.push_text(
            SectionKind::Context,
            Some(&entry.path),
            [&format!("\n{}:\n\n", entry.path), sent(entry), "\n"],
        );
        if memory::is_index(entry) && entry.cut().is_some() {
            fold(request, SectionKind::ContextFrame, "warning that the index is cut");
        }
    }
    request.separate("\n");
}

fn push_lists(request: &mut Request, stack: &Stack) {
    let subagents = stack.files.iter().filter(|entry| entry.kind == FileKind::Template && entry.excerpt.is_some());
    for (index, entry) in subagents.enumerate() {
        if index == 0 {
            fold(request, SectionKind::Other, "own subagents");
        }
        let section = request.push(SectionKind::Other, sent(entry));
        (section.path, section.name) = (Some(entry.path.clone()), Some("subagent list".to_owned()));
    }
    if stack.listed_skills().next().is_none() {
        return;
    }
    fold(request, SectionKind::SkillsFrame, "words before the skill list");
    for (entry, skill) in stack.listed_skills() {
        let line = if entry.excerpt.is_some() { sent(entry).to_owned() } else { skill_line(skill, None) };
        let section = request.push(SectionKind::Skill, &line);
        (section.path, section.name) = (Some(entry.path.clone()), Some(skill.name.clone()));
    }
    fold(request, SectionKind::SkillsFrame, "bundled skills");
}
