//! Loads `CLAUDE.md`, `CLAUDE.local.md` and rules: the organisation's, the user's, then each folder's from the top.

mod agents_md;
pub mod body;
pub mod excludes;
mod imports;
pub mod on_read;
pub mod pass;

use super::launch::Launch;
use super::layout::{self, FOLDER};
use crate::harness::{Loader, near_miss};
use crate::model::{Cause, FileKind, Scope, Skip};
use crate::platform::path;
use crate::source::Kind;
use crate::text::json::Json;
use body::Body;
use excludes::Excludes;
use pass::{Pass, Waiting};

pub const SHARED: &str = "CLAUDE.md";
const LOCAL: &str = "CLAUDE.local.md";
pub const SWITCH: &str = "CLAUDE_CODE_DISABLE_CLAUDE_MDS";

/// State from the start of the session that affects which files load later.
pub struct Start {
    excludes: Excludes,
    waiting: Vec<Waiting>,
    project_off: Option<Skip>,
    local_off: Option<Skip>,
    agents_off: Option<Skip>,
    /// The files that stop `AGENTS.md` from loading, unless `reads_both` is set.
    hiders: Vec<String>,
    reads_both: bool,
}

pub fn load(launch: &Launch, loader: &mut Loader) -> Start {
    let (excludes, mode) = (Excludes::read(launch, loader), Mode::read(launch));
    let off = |source: &str| {
        launch.off_by_variable(SWITCH).or_else(|| mode.skip_if("managed-only")).or_else(|| launch.off_by_source(source))
    };
    let (project_off, local_off) = (off("project"), off("local"));
    let mut first = Pass::new(launch, &excludes);
    if let Some(user) = launch.user {
        let managed_off = launch.off_by_variable(SWITCH).or_else(|| launch.off_by_mode());
        first.file(&path::join(user.managed, SHARED), Scope::Global, managed_off.as_ref(), loader);
        first.file(&path::join(&user.config, SHARED), Scope::Global, off("user").as_ref(), loader);
        first.rules(&path::join(&user.config, "rules"), Scope::Global, off("user").as_ref(), loader);
    }

    let folders = folders_from_top(loader);
    let mut hiders = Vec::new();
    for folder in &folders {
        near_miss::wrong_case(loader, folder, &[SHARED, LOCAL], FileKind::Context, Scope::Project);
        let shared_off = around_worktree(folder, launch).or_else(|| project_off.clone());
        hiders.extend(visit_folder(&mut first, folder, Scope::Project, [&shared_off, &local_off], loader));
        if local_off.is_some() {
            let file = path::join(folder, LOCAL);
            hiders.extend(would_load(&file, &excludes, loader).then_some(file));
        }
    }
    if launch.is_set("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD") {
        for folder in &launch.added_folders {
            visit_folder(&mut first, folder, Scope::Flag, [&project_off, &local_off], loader);
        }
    }

    let Pass { mut found, waiting, .. } = first;
    let agents_off = project_off.clone().or_else(|| mode.skip_if("claude-md"));
    let reads_both = mode.is("claude-md-and-agents-md");
    if hiders.is_empty() || agents_off.is_some() || reads_both {
        let mut second = Pass::new(launch, &excludes);
        for folder in &folders {
            let off = around_worktree(folder, launch).or_else(|| agents_off.clone());
            for file in agents_md::files(folder) {
                second.file(&file, Scope::Project, off.as_ref(), loader);
            }
        }
        agents_md::merge(second, &mut found, launch, loader);
    } else {
        agents_md::hide(&folders, &hiders, &found, loader);
    }
    loader.stack.files.extend(found.into_iter().map(|found| found.entry));
    imports::report_lost(loader);
    Start { excludes, waiting, project_off, local_off, agents_off, hiders, reads_both }
}

/// The folders to search, from the top down. Claude Code looks in every ancestor, even above the git root and the home
/// folder. When reads are limited to the repository (a sealed disk), only its folders are returned.
fn folders_from_top<'disk>(loader: &Loader<'disk>) -> Vec<&'disk str> {
    let mut folders =
        if loader.disk.is_sealed() { loader.folders_in_repository() } else { path::ancestors(loader.cwd).collect() };
    folders.reverse();
    folders
}

/// Visits a folder's instruction files and rules, and returns the `CLAUDE*.md` files that load.
fn visit_folder(
    pass: &mut Pass,
    folder: &str,
    scope: Scope,
    [shared_off, local_off]: [&Option<Skip>; 2],
    loader: &mut Loader,
) -> Vec<String> {
    let mut loaded = vec![path::join(folder, SHARED), layout::inside(folder, SHARED)];
    loaded.retain(|file| pass.file(file, scope, shared_off.as_ref(), loader));
    pass.rules(&path::join(&path::join(folder, FOLDER), "rules"), scope, shared_off.as_ref(), loader);
    let local = path::join(folder, LOCAL);
    loaded.extend(pass.file(&local, scope, local_off.as_ref(), loader).then_some(local));
    loaded
}

fn around_worktree(folder: &str, launch: &Launch) -> Option<Skip> {
    let reason = "it belongs to the main checkout, but claude starts in a worktree inside that checkout";
    let fix = "Put the rules that you need into the worktree's own copy.";
    launch.layout.is_around_worktree(folder).then(|| Skip::new(Cause::Worktree, reason, fix))
}

/// Whether the file would load without `--setting-sources`. Such a file still stops `AGENTS.md` from loading.
fn would_load(file: &str, excludes: &Excludes, loader: &mut Loader) -> bool {
    loader.disk.kind(file) == Kind::File
        && excludes.skip(file, loader).is_none()
        && loader.peek(file).is_some_and(|document| !Body::of(&document).text.text.is_empty())
}

/// The `instructionFiles` setting. Claude Code ignores it in a project's settings.
struct Mode(Option<Json>);

impl Mode {
    fn read(launch: &Launch) -> Self {
        let mut values = launch.settings.all(&["pluginConfigs", "agents-md@builtin", "options", "instructionFiles"]);
        Self(values.find(|(_, scope)| *scope != Scope::Project).map(|(value, _)| value))
    }

    fn is(&self, name: &str) -> bool {
        self.0.as_ref().and_then(|value| value.text()).as_deref() == Some(name)
    }

    fn skip_if(&self, name: &str) -> Option<Skip> {
        let value = self.0.as_ref().filter(|_| self.is(name))?;
        let skip = Skip::new(Cause::SwitchedOff, format!("`instructionFiles` is `{name}`"), "Remove that setting.");
        Some(skip.by(value.place().unquoted()))
    }
}
