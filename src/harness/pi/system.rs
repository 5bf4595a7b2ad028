//! Loads `SYSTEM.md`, `APPEND_SYSTEM.md`, and the flags that replace them.

use std::sync::Arc;

use super::settings::Scopes;
use super::setup::Pi;
use crate::harness::{Loader, near_miss};
use crate::model::{Cause, Document, FileKind, Location, MisreadingKind, Scope, Skip, Text};
use crate::platform::{Style, path};
use crate::source::Kind;

struct Slot {
    kind: FileKind,
    file_name: &'static str,
    flag: &'static str,
}

const BASE: Slot = Slot { kind: FileKind::System, file_name: "SYSTEM.md", flag: "--system-prompt" };
const APPENDED: Slot = Slot { kind: FileKind::Append, file_name: "APPEND_SYSTEM.md", flag: "--append-system-prompt" };

pub fn load(pi: &Pi, loader: &mut Loader, scopes: &Scopes) {
    let base = fill(loader, scopes, &BASE, pi.flags.system_prompt.as_slice()).pop();
    loader.stack.inputs.base = base.filter(|base| !base.document.text.is_empty());
    loader.stack.inputs.appended = fill(loader, scopes, &APPENDED, &pi.flags.append_system_prompt);
}

/// The flags' texts if any flag is given, else the first file that exists.
fn fill(loader: &mut Loader, scopes: &Scopes, slot: &Slot, given: &[String]) -> Vec<Text> {
    let mut texts: Vec<Text> =
        given.iter().filter(|value| !value.is_empty()).map(|value| from_flag(loader, slot, value)).collect();
    let mut replaced = (!given.is_empty()).then(|| {
        let fix = format!("Run without {0}, or pass it this file's path.", slot.flag);
        Skip::new(Cause::Replaced, format!("{} is given, and it replaces this file", slot.flag), fix)
    });
    for settings in scopes.iter() {
        near_miss::wrong_case(loader, &settings.base, &[slot.file_name], slot.kind, settings.scope);
        let file = path::join(&settings.base, slot.file_name);
        if !loader.exists(&file, slot.kind) {
            if loader.disk.is_link(&file) {
                let skip = Skip::new(Cause::Unreadable, "it is a broken link", "Replace it with a regular file.");
                loader.skip(&file, slot.kind, settings.scope, skip);
            }
        } else if let Some(skip) = replaced.clone() {
            loader.skip_with_text(&file, slot.kind, settings.scope, skip);
        } else {
            texts.push(from_file(loader, slot, &file, &file, settings.scope));
            let winner = loader.show(&file);
            let fix = format!("Copy its text into {winner}, or remove that file.");
            let reason = format!("pi reads only one {}, and the project's file replaces this one", slot.file_name);
            replaced = Some(Skip::new(Cause::Replaced, reason, fix).by(Location::file(&file)));
        }
    }
    texts
}

fn from_flag(loader: &mut Loader, slot: &Slot, value: &str) -> Text {
    let as_written = if Style::NATIVE.is_absolute(value) { value.to_owned() } else { path::join(loader.cwd, value) };
    if loader.disk.exists(&as_written) {
        return from_file(loader, slot, &path::resolve(loader.cwd, value), value, Scope::Flag);
    }
    let is_in_real_folder = value.contains('/') && loader.disk.kind(path::parent(&as_written)) == Kind::Folder;
    if looks_like_path(value) || is_in_real_folder {
        let meant =
            path::resolve(loader.cwd, &path::expand(value.trim_start_matches('@'), loader.disk.repo.home.as_deref()));
        let fix = if loader.disk.kind(&meant) == Kind::File {
            format!(
                "Give the file as {}.",
                if value.starts_with('@') && !value.contains('~') { &value[1..] } else { &meant }
            )
        } else {
            "Correct the path. It is relative to the folder where pi starts.".to_owned()
        };
        let message =
            format!("{} {value} is not an existing file, so that string itself becomes the prompt text", slot.flag);
        loader.misreading(MisreadingKind::PathAsText, vec![Location::file(&meant)], message, fix);
    }
    Text { path: None, document: Document::of_text(value) }
}

fn looks_like_path(value: &str) -> bool {
    let has_ending =
        [".md", ".txt", ".markdown", ".prompt"].iter().any(|ending| value.to_lowercase().ends_with(ending));
    let is_anchored =
        ["./", "../", "~/", ".\\"].iter().any(|start| value.starts_with(start)) || Style::NATIVE.is_absolute(value);
    let is_one_word = !value.contains(char::is_whitespace) && !value.contains("://");
    let has_folders = value.contains(['/', '\\']);
    // Chinese has no spaces, so a sentence that ends in a file name would otherwise look like a path.
    let is_sentence =
        value.contains(['，', '。', '；']) || (!value.is_ascii() && !has_folders && value.chars().count() > 16);
    if is_one_word {
        (has_ending || is_anchored || value.starts_with('@') || (has_folders && value.is_ascii())) && !is_sentence
    } else {
        has_ending && is_anchored
    }
}

fn from_file(loader: &mut Loader, slot: &Slot, file: &str, as_written: &str, scope: Scope) -> Text {
    let entry = loader.entry(file, slot.kind, scope);
    let is_folder = loader.disk.kind(file) == Kind::Folder;
    match if is_folder { loader.disk.read(file) } else { loader.read(file) } {
        Ok(document) => {
            let entry = entry.holding(Some(Arc::clone(&document)));
            loader.add(if document.text.is_empty() { entry.skipped(Skip::empty()) } else { entry });
            Text { path: Some(file.to_owned()), document }
        }
        Err(error) => {
            loader.add(entry.skipped(Skip::unreadable(&error)));
            if matches!(error, crate::source::ReadError::Failed(_)) {
                let message =
                    format!("{} cannot be read ({error}), so its path becomes the prompt text", loader.show(file));
                loader.misreading(
                    MisreadingKind::PathAsText,
                    vec![Location::file(file)],
                    message,
                    "Make it a readable file.",
                );
            }
            Text { path: None, document: Document::of_text(as_written) }
        }
    }
}
