//! Builds Codex's request: the user's exact text, with a placeholder line for each part that Codex writes itself.

use crate::harness::outline::{fold_uncounted, push_extras, push_skills};
use crate::model::{FileKind, Origin, Origins, Request, Role, Scope, SectionKind, Stack, Tool};

const NAME: &str = "codex";

/// The parts of the request that hold the user's other texts.
pub const MEMORY: &str = "memory";
pub const APPROVED: &str = "approved commands";
pub const ROLES: &str = "roles";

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
    for summary in stack.inputs.extra(MEMORY) {
        fold_uncounted(&mut request, NAME, SectionKind::AppendFrame, "instructions about memories");
        request.push_text(SectionKind::Append, summary.path.as_ref(), ["", &summary.document.text, "\n"]);
    }
    skills(&mut request, stack);
    fold_uncounted(&mut request, NAME, SectionKind::Rules, "permissions and other built-in blocks");
    push_extras(&mut request, stack, APPROVED);
    request.start_message(Role::User);
    instructions(&mut request, stack);
    fold_uncounted(&mut request, NAME, SectionKind::Cwd, "environment block");
    request.tools = roles(stack);
    request
}

/// Returns each role as a tool, because roles are sent inside a tool's definition. Any output may show tools, so a role
/// from a private file has only a size and no text.
fn roles(stack: &Stack) -> Vec<Tool> {
    let origins = Origins::of(&stack.files);
    let mut tools = Vec::new();
    for text in stack.inputs.extra(ROLES) {
        let is_private = text.path.as_ref().is_some_and(|file| origins.get(file) == Some(Origin::Private));
        let shown = if is_private { "" } else { &text.document.text };
        let name = shown.split_once(": {\n").map_or("from a private file", |(name, _)| name);
        let (name, description) = (format!("spawn_agent (role {name})"), shown.to_owned());
        tools.push(Tool {
            name,
            description,
            part: Some(text.document.clone()),
            path: text.path.clone(),
            ..Tool::default()
        });
    }
    tools
}

fn skills(request: &mut Request, stack: &Stack) {
    let Some(roots) = &stack.inputs.skills_preface else { return };
    request.push(SectionKind::SkillsFrame, "<skills_instructions>\n");
    fold_uncounted(request, NAME, SectionKind::SkillsFrame, "instructions about skills, and any bundled skills");
    if !roots.is_empty() {
        request.push(SectionKind::SkillsFrame, roots);
    }
    push_skills(request, stack, |entry, _| entry.sent_text().to_owned());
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
        request.push_text(SectionKind::Context, Some(&entry.path), ["", entry.sent_text(), ""]);
    }
    if previous.is_some() {
        request.separate("\n");
        request.push(SectionKind::ContextFrame, "</INSTRUCTIONS>\n");
    }
}
