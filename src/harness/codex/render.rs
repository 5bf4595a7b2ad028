//! Builds Codex's request: the user's exact text, with a placeholder line for each part that Codex writes itself.

use crate::harness::outline::fold_uncounted;
use crate::model::{Entry, FileKind, Request, Role, Scope, SectionKind, Stack};

const NAME: &str = "codex";

pub fn render(stack: &Stack) -> Request {
    let left_out = "codex's own wording, its bundled skills and its tool definitions";
    let mut request = Request { left_out: Some(left_out), ..Request::default() };
    request.start_message(Role::Developer);
    match &stack.inputs.base {
        Some(base) => request.push_text(SectionKind::System, base.path.as_ref(), ["", &base.document.text, "\n"]),
        None => fold_uncounted(&mut request, NAME, SectionKind::Preamble, "base prompt"),
    }
    request.start_message(Role::Developer);
    for text in &stack.inputs.appended {
        request.push_text(SectionKind::Append, text.path.as_ref(), ["", &text.document.text, "\n"]);
    }
    skills(&mut request, stack);
    fold_uncounted(&mut request, NAME, SectionKind::Rules, "permissions and other built-in blocks");
    request.start_message(Role::User);
    instructions(&mut request, stack);
    fold_uncounted(&mut request, NAME, SectionKind::Cwd, "environment block");
    request
}

fn sent(entry: &Entry) -> &str {
    entry.sent().map_or("", |document| &document.text)
}

fn skills(request: &mut Request, stack: &Stack) {
    let Some(roots) = &stack.inputs.skills_preface else { return };
    request.push(SectionKind::SkillsFrame, "<skills_instructions>\n");
    fold_uncounted(request, NAME, SectionKind::SkillsFrame, "instructions about skills, and any bundled skills");
    if !roots.is_empty() {
        request.push(SectionKind::SkillsFrame, roots);
    }
    for (entry, skill) in stack.listed_skills() {
        let section = request.push(SectionKind::Skill, sent(entry));
        (section.path, section.name) = (Some(entry.path.clone()), Some(skill.name.clone()));
    }
    request.push(SectionKind::SkillsFrame, "</skills_instructions>\n");
}

fn instructions(request: &mut Request, stack: &Stack) {
    let mut previous = None;
    for (entry, _) in stack.loaded_of(FileKind::Context) {
        match previous.replace(entry.scope) {
            None => {
                fold_uncounted(request, NAME, SectionKind::ContextFrame, "heading");
                request.push(SectionKind::ContextFrame, "<INSTRUCTIONS>\n");
            }
            Some(Scope::Global) => {
                request.separate("\n\n");
                request.push(SectionKind::ContextFrame, "--- project-doc ---\n\n");
            }
            Some(_) => request.separate("\n\n"),
        }
        request.push_text(SectionKind::Context, Some(&entry.path), ["", sent(entry), ""]);
    }
    if previous.is_some() {
        request.separate("\n");
        request.push(SectionKind::ContextFrame, "</INSTRUCTIONS>\n");
    }
}
