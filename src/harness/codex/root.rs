//! Finds the project's root as Codex does.

use super::config::Config;
use crate::platform::path;
use crate::source::{Disk, Kind};

const GIT: &str = ".git";

/// The folders from the project's root down to the working directory.
pub struct Chain<'a> {
    pub folders: Vec<&'a str>,
    /// The path that marks the root, such as `.git`. If `None`, the chain has only the working directory.
    pub marker: Option<String>,
}

/// The chain for instructions and `.agents/skills`. Here even an empty `.git` folder marks the root.
pub fn for_instructions<'a>(disk: &Disk, config: &Config, cwd: &'a str) -> Chain<'a> {
    chain(disk, config, cwd, |_| true)
}

/// The chain for `.codex` folders and trust. Here a `.git` folder must be a real repository.
pub fn for_config<'a>(disk: &Disk, config: &Config, cwd: &'a str) -> Chain<'a> {
    chain(disk, config, cwd, |marker| !is_hollow_git(disk, marker))
}

fn chain<'a>(disk: &Disk, config: &Config, cwd: &'a str, counts: impl Fn(&str) -> bool) -> Chain<'a> {
    let configured = config.users_layers().rev().find_map(|layer| layer.get("project_root_markers"));
    let names = configured.map_or_else(|| vec![GIT], |setting| setting.texts());
    let mut folders = Vec::new();
    for folder in path::ancestors(cwd) {
        folders.push(folder);
        let mut markers = names.iter().map(|name| path::join(folder, name));
        if let Some(marker) =
            markers.find(|marker| is_taken_for_granted(disk, marker) || disk.exists(marker) && counts(marker))
        {
            folders.reverse();
            return Chain { folders, marker: Some(marker) };
        }
    }
    Chain { folders: vec![cwd], marker: None }
}

/// Whether to assume that the root's `.git` exists. Every clone has one, but a sealed disk or a revision may hide it.
fn is_taken_for_granted(disk: &Disk, marker: &str) -> bool {
    let is_roots = path::name(marker) == GIT && path::parent(marker) == disk.repo.root;
    is_roots && (disk.is_sealed() || disk.repo.is_repository && !disk.exists(marker))
}

/// Whether `marker` is a `.git` folder that is not a repository.
pub fn is_hollow_git(disk: &Disk, marker: &str) -> bool {
    path::name(marker) == GIT && disk.kind(marker) == Kind::Folder && !disk.exists(&path::join(marker, "HEAD"))
}

/// The root of the nearest git repository. For a worktree, this is its main checkout.
pub fn of_git(disk: &Disk, cwd: &str) -> Option<String> {
    let mut markers = path::ancestors(cwd).map(|folder| path::join(folder, GIT));
    let marker = markers.find(|marker| disk.exists(marker) && !is_hollow_git(disk, marker))?;
    if disk.kind(&marker) == Kind::Folder {
        return Some(path::parent(&marker).to_owned());
    }
    let target = |file: &str, prefix: &str| {
        let document = disk.read(file).ok()?;
        Some(path::resolve(path::parent(file), document.text.trim().strip_prefix(prefix)?.trim()))
    };
    let record = target(&marker, "gitdir:")?;
    let (worktrees, common) = (path::parent(&record), path::parent(path::parent(&record)));
    let leads_to = |name: &str, wanted: &str| {
        target(&path::join(&record, name), "").is_some_and(|found| disk.real(&found) == disk.real(wanted))
    };
    let agrees = path::name(worktrees) == "worktrees" && leads_to("gitdir", &marker) && leads_to("commondir", common);
    agrees.then(|| path::parent(common).to_owned())
}
