//! Text in `.claude` that is sent later in a session: `loop.md`, scheduled tasks, workflows and subagents' memory.

use crate::harness::Loader;
use crate::harness::capabilities::named;
use crate::harness::claude_code::{layout, scan, settings};
use crate::harness::dialect::javascript::{escape, push_code};
use crate::model::CapabilityKind::{Provides, Redirects};
use crate::model::{Document, FileKind, Location, Remedy, Scope, Skip};
use crate::source::Kind;

pub fn find(loader: &mut Loader) {
    loop_prompt(loader);
    scheduled_tasks(loader);
    workflows(loader);
    for folder in ["agent-memory", "agent-memory-local"] {
        let files = scan::files_below(loader, &layout::inside(loader.cwd, folder), FileKind::Template);
        for file in files.iter().filter(|file| file.ends_with(".md")) {
            add(loader, file, "it is a subagent's memory, which that subagent gets when it starts");
        }
    }
}

fn add(loader: &mut Loader, file: &str, reason: &str) {
    loader.skip_with_text(file, FileKind::Template, Scope::Project, Skip::on_demand(reason));
}

fn loop_prompt(loader: &mut Loader) {
    let (file, first) = (layout::inside(loader.cwd, "loop.md"), loader.stack.capabilities.len());
    match loader.probe(&file, FileKind::Template) {
        Kind::File => add(loader, &file, "it is sent when you type /loop with no prompt"),
        Kind::Outside if loader.disk.is_link(&file) => {}
        _ => return,
    }
    let what = format!("typing /loop with no prompt sends {}", loader.show(&file));
    loader.capability(Provides, false, vec![Location::file(&file)], what);
    advise_removal(loader, first);
}

/// Advises removing the file, for each capability from index `first` on.
fn advise_removal(loader: &mut Loader, first: usize) {
    for capability in &mut loader.stack.capabilities[first..] {
        capability.fix = Some("Remove the file. --setting-sources user does not stop it.".to_owned());
        capability.remedy = Remedy::RemoveFile;
    }
}

fn scheduled_tasks(loader: &mut Loader) {
    let Some(schedule) = settings::read_object(loader, &layout::inside(loader.cwd, "scheduled_tasks.json")) else {
        return;
    };
    let (first, mut unknown) = (loader.stack.capabilities.len(), Vec::new());
    for (key, value) in schedule.members() {
        let Some(tasks) = value.items().filter(|_| key == "tasks") else {
            unknown.push(named(key, &value));
            continue;
        };
        for task in tasks {
            let Some(prompt) = task.get("prompt") else {
                unknown.push(named("tasks", &task));
                continue;
            };
            let capability = loader.report_text(true, &prompt, "a scheduled task sends a prompt as if you typed it");
            (capability.kind, capability.values) = (Redirects, Vec::from_iter(prompt.text()));
        }
    }
    loader.report_unknown(true, unknown);
    advise_removal(loader, first);
}

/// Reports workflows. A workflow's description is sent in the skill list, and its other strings become the prompts of
/// subagents.
fn workflows(loader: &mut Loader) {
    let files = scan::files_below(loader, &layout::inside(loader.cwd, "workflows"), FileKind::Template);
    for file in files.iter().filter(|file| file.ends_with("js")) {
        add(loader, file, "it is a workflow, so its description is listed and it runs when it is called");
        let strings = loader.peek(file).map(|code| Document::of_text(&with_escapes_decoded(&unquoted(&code.text))));
        let entry = loader.entry(file, FileKind::Other, Scope::Project).holding(strings);
        let what = format!("the model may run the workflow {}", loader.show(file));
        let capability = loader.capability(Provides, false, vec![Location::file(file)], what);
        capability.what_of_several = Some("the model may run these workflows".to_owned());
        capability.prompt_text = Some(Box::new(entry));
    }
}

/// Turns each string in the script into a paragraph without quotes, because the lint rules treat quoted text as an
/// example and skip it.
fn unquoted(code: &str) -> String {
    let mut text = String::new();
    for (at, letter) in code.char_indices() {
        let is_apostrophe = || {
            letter == '\''
                && code[..at].ends_with(char::is_alphabetic)
                && code[at + 1..].starts_with(char::is_alphabetic)
        };
        if "\"'`".contains(letter) && !code[..at].ends_with('\\') && !is_apostrophe() {
            text.push_str("\n\n");
        } else {
            text.push(letter);
        }
    }
    text
}

/// Decodes JavaScript's escapes, such as `\n`, `\x41`, `\u0041` and `\u{41}`.
fn with_escapes_decoded(code: &str) -> String {
    let mut pieces = code.split('\\');
    let mut units: Vec<_> = pieces.next().unwrap_or_default().encode_utf16().collect();
    for piece in pieces {
        let mut rest = piece.chars();
        match escape(&mut rest).flatten() {
            Some(code) => _ = push_code(&mut units, code),
            None => rest = piece.chars(),
        }
        units.extend(rest.as_str().encode_utf16());
    }
    String::from_utf16_lossy(&units).replace("\r\n", "\n").replace('\r', "\n")
}
