//! The `AGENTS.md` files: the user's own, then one from each folder of the project, within a shared size.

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

/// The names that count in a project's folder, the strongest first.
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
            let message = format!("codex ignores `{name}` in `{FALLBACKS}`, which takes no folders");
            let fix = "Give a file's name alone, or link AGENTS.md to that file.";
            loader.misreading(MisreadingKind::BrokenSettings, item.places(), message, fix);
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
        Some(trust::withholds(trust, "the project is marked untrusted, which keeps out its instructions"))
    } else if max_bytes == 0 {
        Some(Skip {
            decided_by,
            ..Skip::new(Cause::SwitchedOff, format!("`{MAX_BYTES}` is 0"), "Remove that setting.")
        })
    } else {
        failed.map(|file| {
            let reason =
                format!("{} cannot be opened, and then codex drops all the project's instructions", loader.show(&file));
            Skip::new(Cause::Unreadable, reason, "Mend or remove that file.").by(Location::file(&file))
        })
    };
    match all_skipped {
        Some(skip) => entries.into_iter().for_each(|entry| loader.add(entry.skipped(skip.clone()))),
        None => share_bytes(loader, entries, max_bytes, limit.and_then(Setting::place)),
    }
}

/// Unlike a project's, a blank one gives way to the next, and it is trimmed and never cut.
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
                Entry { excerpt: Some(Excerpt { text, cut: None }), ..entry.holding(Some(document)) }
            }
        };
        loader.add(entry);
    }
}

/// The first regular file of a folder, even a blank one. `failed` gets a file that cannot be opened, such as a loop.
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
            // Codex passes over a pipe, but the loader should note that we did not read it.
            Kind::Special => loader.peek(&file).and(None),
        };
        if matches!(error, Some(ReadError::Failed(_))) {
            failed.get_or_insert(file.clone());
        }
        let skip = match error {
            Some(error) => Skip::unreadable(&error),
            None if kind != Kind::Missing => Skip::unreadable(&"it is no regular file"),
            None if loader.disk.is_link(&file) => Skip::unreadable(&"it is a link to nothing"),
            None => continue,
        };
        loader.skip(&file, FileKind::Context, Scope::Project, skip);
    }
    winner
}

fn shadowed_by(winner: &str) -> Skip {
    let name = path::name(winner);
    let cause = if name == OVERRIDE { Cause::Overridden } else { Cause::Shadowed };
    let reason = format!("codex takes one file from a folder, and {name} comes first");
    Skip::new(cause, reason, format!("Move its rules into {name}, or remove that file.")).by(Location::file(winner))
}

fn is_blank(document: &Document) -> bool {
    !document.had_bom && document.text.trim().is_empty()
}

fn bom(document: &Document) -> &'static str {
    if document.had_bom { "\u{feff}" } else { "" }
}

/// The file after its byte order mark. Codex counts and cuts before it decodes.
fn body(document: &Document) -> &[u8] {
    document.undecoded.as_deref().unwrap_or(document.text.as_bytes())
}

fn size(document: &Document) -> usize {
    bom(document).len() + body(document).len()
}

/// The root's file is served first, so the files nearest to the work are the ones that lose.
fn share_bytes(loader: &mut Loader, entries: Vec<Entry>, max_bytes: usize, decided_by: Option<Location>) {
    // The wording names no total, so that a cut is one finding however many folders share the file.
    let limit = format!("the project's instruction files share {} bytes (`{MAX_BYTES}`)", phrase::number(max_bytes));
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
            "Take {} bytes out of {}{}, or put `{MAX_BYTES} = {}` at the top of {}.",
            phrase::number(needed - max_bytes),
            loader.show(&entry.path),
            if used > 0 { " and the files above it" } else { "" },
            needed.next_multiple_of(16 << 10),
            decided_by.as_ref().map_or("the root's .codex/config.toml, which needs trust".to_owned(), |place| loader
                .show(&place.path)),
        );
        let kept: Vec<u8> = bom(&document).as_bytes().iter().chain(body(&document)).take(left).copied().collect();
        let text = String::from_utf8_lossy(&kept);
        if text.trim().is_empty() {
            let skip = Skip::new(Cause::OverBudget, format!("{limit}, and those above it leave no room"), fix);
            loader.add(entry.skipped(skip));
            continue;
        }
        let reason =
            format!("{limit}, which leaves it {} of its {}", phrase::number(left), phrase::number(size(&document)));
        // A character that is cut in two is lost too.
        let at = text.trim_end_matches('\u{fffd}').len().saturating_sub(bom(&document).len());
        let cut = Some(excerpt::cut(&entry.path, &document, at, reason, fix));
        loader.add(Entry { excerpt: Some(Excerpt { text: Document::of_text(&text), cut }), ..entry });
        used = needed;
    }
}
