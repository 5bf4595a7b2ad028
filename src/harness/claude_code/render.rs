//! Builds Claude Code's first request: the user's exact text, with placeholder lines for Claude Code's own text.

use super::memory;
use super::profile::{PROFILE, skill_line};
use crate::harness::outline::{self, fold_uncounted, push_extras};
use crate::model::{FileKind, Request, Role, SectionKind, Stack};

const LEFT_OUT: &str = "Claude Code's own wording, its tool definitions, and its bundled skills and subagents";

/// The parts of the request that hold the user's other texts.
pub const ATTRIBUTION: &str = "attribution";
pub const INITIAL_PROMPT: &str = "subagent's first message";
pub const STYLE: &str = "output style";
pub const LANGUAGE: &str = "language";
pub const SUBAGENTS: &str = "subagent list";

pub fn request(stack: &Stack) -> Request {
    let mut request = Request { left_out: Some(LEFT_OUT), ..Request::default() };
    push_system(&mut request, stack);
    let has = |part| stack.inputs.extra(part).next().is_some();
    let has_instructions = stack.loaded_of(FileKind::Context).next().is_some();
    if has_instructions || has(ATTRIBUTION) || has(INITIAL_PROMPT) {
        request.start_message(Role::User);
    }
    if has_instructions {
        push_instructions(&mut request, stack);
    }
    push_part(&mut request, stack, ATTRIBUTION, "words around the attribution of commits");
    push_extras(&mut request, stack, INITIAL_PROMPT);
    // This message comes after the user's first message.
    request.start_message(Role::System);
    fold(&mut request, SectionKind::Other, "notes on the environment");
    for style in stack.inputs.extra(STYLE) {
        request.push_text(SectionKind::Append, style.path.as_ref(), ["\n", &style.document.text, "\n\n"]);
    }
    push_part(&mut request, stack, LANGUAGE, "words around the language");
    push_part(&mut request, stack, SUBAGENTS, "own subagents");
    push_skills(&mut request, stack);
    request
}

fn fold(request: &mut Request, kind: SectionKind, what: &str) {
    fold_uncounted(request, PROFILE.name, kind, what);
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
            [&format!("\n{}:\n\n", entry.path), entry.sent_text(), "\n"],
        );
        if memory::is_index(entry) && entry.cut().is_some() {
            fold(request, SectionKind::ContextFrame, "warning that the index is cut");
        }
    }
    request.separate("\n");
}

fn push_part(request: &mut Request, stack: &Stack, part: &str, folded: &str) {
    if stack.inputs.extra(part).next().is_some() {
        fold(request, SectionKind::Other, folded);
        push_extras(request, stack, part);
    }
}

fn push_skills(request: &mut Request, stack: &Stack) {
    if stack.listed_skills().next().is_none() {
        return;
    }
    fold(request, SectionKind::SkillsFrame, "words before the skill list");
    outline::push_skills(request, stack, |entry, skill| {
        entry.excerpt.as_ref().map_or_else(|| skill_line(skill, None), |line| line.text.text.clone())
    });
    fold(request, SectionKind::SkillsFrame, "bundled skills");
}
