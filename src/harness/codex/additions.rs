//! Loads the user's texts that Codex inserts into its own prompt: the summary of memories, and the approved commands.

use std::sync::Arc;

use itertools::Itertools;

use super::capabilities::command_rules;
use super::layer::Setting;
use super::project::Project;
use super::render;
use super::setup::Setup;
use crate::harness::Loader;
use crate::model::{Cause, Document, Entry, Excerpt, FileKind, Scope, Skip, Text};
use crate::platform::path;
use crate::source::Kind;

const MEMORY_BYTES: usize = 10_000;
const MAX_PREFIXES: usize = 100;
const MAX_PREFIX_CHARACTERS: usize = 5_000;

pub fn load_memory(loader: &mut Loader, project: &Project) {
    let Some(home) = &project.codex_home else { return };
    let file = path::resolve(home, "memories/memory_summary.md");
    if loader.probe(&file, FileKind::Append) != Kind::File {
        return;
    }
    let config = &project.config;
    let is_on = config.get("features.memories").and_then(Setting::boolean) == Some(true);
    if !is_on || config.switched_off("memories.use_memories").is_some() {
        let fix = "Set `memories = true` under `[features]`, and leave `memories.use_memories` on.";
        let skip = Skip::new(Cause::NotInPrompt, "codex's memories are off", fix);
        return loader.skip(&file, FileKind::Append, Scope::Global, skip);
    }
    let Ok(document) = loader.read(&file) else { return };
    let (entry, whole) = (loader.entry(&file, FileKind::Append, Scope::Global), document.with_bom());
    if whole.text.trim().is_empty() || document.misencoding.is_some() {
        return loader.add(entry.skipped(Skip::new(Cause::NotInPrompt, "it is empty, or not UTF-8", "Nothing to do.")));
    }
    let text = Document::of_text(&without_middle(whole.text.trim()));
    let excerpt = Some(Excerpt { text: Arc::clone(&text), cut: None });
    loader.add(Entry { excerpt, ..entry.holding(Some(Arc::clone(&document))) });
    loader.stack.inputs.extras.push((render::MEMORY, Text { path: Some(file), document: text }));
}

fn without_middle(text: &str) -> String {
    if text.len() <= MEMORY_BYTES {
        return text.to_owned();
    }
    let head = &text[..text.floor_char_boundary(MEMORY_BYTES / 2)];
    let tail = &text[text.ceil_char_boundary(text.len() - MEMORY_BYTES / 2)..];
    format!("{head}…{} tokens truncated…{tail}", (text.len() - MEMORY_BYTES).div_ceil(4))
}

/// Loads the commands that need no approval. Codex lists them only if the model can ask for approvals.
pub fn load_approved_commands(setup: &Setup, loader: &mut Loader, project: &Project) {
    let default = if project.refusal.is_some() { "untrusted" } else { "on-request" };
    let policy = project.config.get("approval_policy").map_or(default, |policy| policy.text().unwrap_or("on-request"));
    let can_ask =
        setup.flags.approval_policy.as_deref().unwrap_or(policy) == "on-request" && !setup.flags.ignores_rules;
    let mut prefixes = Vec::new();
    for (folder, scope) in project.active_folders().filter(|_| can_ask) {
        let folder = path::join(folder, "rules");
        if loader.probe(&folder, FileKind::Other) != Kind::Folder {
            continue;
        }
        for child in loader.list(&folder).iter().filter(|child| child.name.ends_with(".rules")) {
            let file = path::join(&folder, &child.name);
            let is_file = loader.follow(&file, child, FileKind::Settings) == Kind::File;
            let Some(document) = is_file.then(|| loader.peek(&file)).flatten() else { continue };
            let rules = document.derived(command_rules::approved);
            if rules.has_code {
                let file = loader.show(&file);
                loader.caveat(format!(
                    "{file} has code that pi-inspect does not run, so it may approve more commands than are shown."
                ));
            }
            prefixes.extend(rules.prefixes.iter().map(|prefix| (prefix.clone(), file.clone(), scope)));
        }
    }
    prefixes.sort_by_cached_key(|(words, ..)| (words.len(), words.concat().len(), words.clone()));
    prefixes.dedup_by(|later, earlier| later.0 == earlier.0);
    let mut room = MAX_PREFIX_CHARACTERS;
    for (index, (words, file, scope)) in prefixes.iter().take(MAX_PREFIXES).cloned().enumerate() {
        let line = format!("- [{}]\n", words.iter().map(|word| serde_json::json!(word)).join(", "));
        let mut kept: String = line.chars().take(room).collect();
        room -= kept.chars().count();
        loader.partly_sent(&file, scope, "its rules apply, but only the commands that they approve are listed");
        let is_cut = kept.len() < line.len() || index + 1 == MAX_PREFIXES && prefixes.len() > MAX_PREFIXES;
        if is_cut {
            kept = format!("{}...\n", kept.trim_end_matches('\n'));
        }
        loader
            .stack
            .inputs
            .extras
            .push((render::APPROVED, Text { path: Some(file), document: Document::of_text(&kept) }));
        if is_cut {
            break;
        }
    }
}
