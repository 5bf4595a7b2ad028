//! Loads the `AGENTS.md` files: the user's own, then one per project folder. The project's files share a size limit.

use itertools::Itertools;

use super::config::Config;
use super::layer::Setting;
use super::project::Project;
use super::trust;
use crate::harness::{Loader, excerpt, near_miss};
use crate::model::{Cause, Document, Entry, Excerpt, FileKind, Location, MisreadingKind, Scope, Skip};
use crate::phrase;
use crate::platform::path;
use crate::source::{Kind, ReadError};

pub const OVERRIDE: &str = "AGENTS.override.md";
pub const USUAL: &str = "AGENTS.md";
pub const FALLBACKS: &str = "project_doc_fallback_filenames";

const MAX_BYTES: &str = "project_doc_max_bytes";
const DEFAULT_MAX_BYTES: usize = 32 << 10;

/// The instruction file names that Codex tries in each project folder, in order.
pub fn names(config: &Config) -> Vec<&str> {
    let fallbacks = config.get(FALLBACKS).map(Setting::texts).unwrap_or_default();
    let fallbacks = fallbacks.into_iter().map(str::trim).filter(|name| !name.is_empty() && !has_folder(name));
    [OVERRIDE, USUAL].into_iter().chain(fallbacks).unique().collect()
}

fn has_folder(name: &str) -> bool {
    name.contains(std::path::is_separator)
}

pub fn load(loader: &mut Loader, project: &Project) {
    if let Some(home) = &project.codex_home {
        load_global(loader, home);
    }
    for item in project.config.get(FALLBACKS).map(Setting::items).unwrap_or_default() {
        if let Some(name) = item.text().filter(|name| has_folder(name) && item.layer.file.is_some()) {
            let message =
                format!("codex ignores `{name}` in `{FALLBACKS}`, because it accepts only file names, not paths");
            let fix = "Use a file name without folders, or make AGENTS.md a link to that file.";
            loader.misreading(MisreadingKind::BrokenSettings, item.places(), message, fix);
        }
    }
    for item in project.config.get(FALLBACKS).map(Setting::items).unwrap_or_default() {
        if let (Some(name), Some(place), Scope::Project) = (item.text(), item.place(), item.layer.scope) {
            loader.note_credentials("setting", || place, &path::resolve(&loader.disk.repo.root, name.trim()));
        }
    }
    let (names, mut failed, mut entries) = (names(&project.config), None, Vec::new());
    for folder in &project.chain.folders {
        if loader.spend(names.len(), || Location::file(folder)) {
            entries.extend(choose(loader, folder, &names, &mut failed));
        }
    }
    let limit = project.config.get(MAX_BYTES);
    let max_bytes = limit.and_then(Setting::count).unwrap_or(DEFAULT_MAX_BYTES);
    let decided_by = limit.and_then(Setting::place);
    let all_skipped = if let Some(trust) = &project.refusal {
        Some(trust::withholds(trust, "the project is marked untrusted, so codex does not load its instructions"))
    } else if max_bytes == 0 {
        Some(Skip::new(Cause::SwitchedOff, format!("`{MAX_BYTES}` is 0"), "Remove that setting.").by(decided_by))
    } else {
        failed.map(|file| {
            let reason =
                format!("{} cannot be opened, so codex drops all the project's instructions", loader.show(&file));
            Skip::new(Cause::Unreadable, reason, "Fix or remove that file.").by(Location::file(&file))
        })
    };
    match all_skipped {
        Some(skip) => entries.into_iter().for_each(|entry| loader.add(entry.skipped(skip.clone()))),
        None => share_bytes(loader, entries, max_bytes, limit.and_then(Setting::place)),
    }
}

/// Loads the user's own file. Unlike in a project, a blank file is skipped, and the text is trimmed but never cut.
fn load_global(loader: &mut Loader, home: &str) {
    near_miss::wrong_case(loader, home, &[OVERRIDE, USUAL], FileKind::Context, Scope::Global);
    let mut winner: Option<String> = None;
    for file in [OVERRIDE, USUAL].map(|name| path::join(home, name)) {
        if loader.probe(&file, FileKind::Context) != Kind::File {
            continue;
        }
        if let Some(winner) = &winner {
            loader.skip_with_text(&file, FileKind::Context, Scope::Global, shadowed_by(winner));
            continue;
        }
        let entry = loader.entry(&file, FileKind::Context, Scope::Global);
        let entry = match loader.read(&file) {
            Err(error) => entry.skipped(Skip::unreadable(&error)),
            Ok(document) if is_blank(&document) => entry.skipped(Skip::empty()),
            Ok(document) => {
                winner = Some(file);
                let text = Document::of_text(document.with_bom().text.trim());
                entry.holding(Some(document)).sent_as(text)
            }
        };
        loader.add(entry);
    }
}

/// Picks a folder's first regular file, even if blank. Sets `failed` if a file cannot be opened, as in a link loop.
fn choose(loader: &mut Loader, folder: &str, names: &[&str], failed: &mut Option<String>) -> Option<Entry> {
    near_miss::wrong_case(loader, folder, &[OVERRIDE, USUAL], FileKind::Context, Scope::Project);
    let mut winner: Option<Entry> = None;
    for file in names.iter().map(|name| path::join(folder, name)) {
        let kind = loader.probe(&file, FileKind::Context);
        if let Some(winner) = &winner {
            if kind == Kind::File {
                loader.skip_with_text(&file, FileKind::Context, Scope::Project, shadowed_by(&winner.path));
            }
            continue;
        }
        let error = match kind {
            Kind::Outside => continue,
            Kind::File => match loader.read(&file) {
                Ok(document) => {
                    winner = Some(loader.entry(&file, FileKind::Context, Scope::Project).holding(Some(document)));
                    continue;
                }
                Err(error) => Some(error),
            },
            Kind::Missing => loader.disk.failure(&file),
            Kind::Folder => None,
            // Codex skips a named pipe, but the loader must record that we did not read it.
            Kind::Special => loader.peek(&file).and(None),
        };
        if matches!(error, Some(ReadError::Failed(_))) {
            failed.get_or_insert(file.clone());
        }
        let skip = match error {
            Some(error) => Skip::unreadable(&error),
            None if kind != Kind::Missing => Skip::unreadable(&"it is not a regular file"),
            None if loader.disk.is_link(&file) => Skip::unreadable(&"it is a broken link"),
            None => continue,
        };
        loader.skip(&file, FileKind::Context, Scope::Project, skip);
    }
    winner
}

fn shadowed_by(winner: &str) -> Skip {
    let name = path::name(winner);
    let cause = if name == OVERRIDE { Cause::Overridden } else { Cause::Shadowed };
    let reason = format!("codex reads only one instruction file per folder, and prefers {name}");
    Skip::new(cause, reason, format!("Move its rules into {name}, or remove {name}.")).by(Location::file(winner))
}

fn is_blank(document: &Document) -> bool {
    !document.had_bom && document.text.trim().is_empty()
}

fn bom(document: &Document) -> &'static str {
    if document.had_bom { "\u{feff}" } else { "" }
}

/// The file's raw bytes after the BOM. Codex measures and truncates the file before it decodes it.
fn body(document: &Document) -> &[u8] {
    document.undecoded.as_deref().unwrap_or(document.text.as_bytes())
}

fn size(document: &Document) -> usize {
    bom(document).len() + body(document).len()
}

/// Applies the shared size limit from the root down, so the files nearest to the working directory are cut first.
fn share_bytes(loader: &mut Loader, entries: Vec<Entry>, max_bytes: usize, decided_by: Option<Location>) {
    // The message leaves out the total size. That way, a file that is cut for several working directories is reported
    // only once.
    let limit =
        format!("the project's instruction files share a limit of {} bytes (`{MAX_BYTES}`)", phrase::number(max_bytes));
    let mut used = 0;
    for entry in entries {
        let Some(document) = entry.document.clone().filter(|document| !is_blank(document)) else {
            loader.add(entry.skipped(Skip::empty()));
            continue;
        };
        let (left, needed) = (max_bytes - used.min(max_bytes), used + size(&document));
        if needed <= max_bytes {
            let excerpt = document.had_bom.then(|| Excerpt { text: document.with_bom(), cut: None });
            loader.add(Entry { excerpt, ..entry });
            used = needed;
            continue;
        }
        let fix = format!(
            "Remove {} bytes from {}{}, or put `{MAX_BYTES} = {}` at the top of {}.",
            phrase::number(needed - max_bytes),
            loader.show(&entry.path),
            if used > 0 { " and the files above it" } else { "" },
            needed.next_multiple_of(16 << 10),
            decided_by
                .as_ref()
                .map_or("the root's .codex/config.toml (read only if the project is trusted)".to_owned(), |place| {
                    loader.show(&place.path)
                }),
        );
        let kept: Vec<u8> = bom(&document).as_bytes().iter().chain(body(&document)).take(left).copied().collect();
        let text = String::from_utf8_lossy(&kept);
        if text.trim().is_empty() {
            let skip =
                Skip::new(Cause::OverBudget, format!("{limit}, and the files in the folders above use all of it"), fix);
            loader.add(entry.skipped(skip));
            continue;
        }
        let reason = format!(
            "{limit}, so only {} of this file's {} bytes fit",
            phrase::number(left),
            phrase::number(size(&document))
        );
        // A character that is cut in two is lost too.
        let at = text.trim_end_matches('\u{fffd}').len().saturating_sub(bom(&document).len());
        let cut = Some(excerpt::cut(&entry.path, &document, at, reason, fix));
        loader.add(Entry { excerpt: Some(Excerpt { text: Document::of_text(&text), cut }), ..entry });
        used = needed;
    }
}
