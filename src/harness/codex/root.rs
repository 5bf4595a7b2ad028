//! Where Codex takes the project to begin.

use super::config::Config;
use crate::platform::path;
use crate::source::{Disk, Kind};

const GIT: &str = ".git";

/// The folders from the project's root down to the working directory.
pub struct Chain<'a> {
    pub folders: Vec<&'a str>,
    /// What marks the root; `None` when nothing does, and the chain is the working directory alone.
    pub marker: Option<String>,
}

/// For instructions and `.agents/skills`, where even an empty `.git` folder marks the root.
pub fn for_instructions<'a>(disk: &Disk, config: &Config, cwd: &'a str) -> Chain<'a> {
    chain(disk, config, cwd, |_| true)
}

/// For `.codex` folders and trust.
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

/// A sealed disk stands for any clone, and a revision shows nothing of the `.git` that a clone has.
fn is_taken_for_granted(disk: &Disk, marker: &str) -> bool {
    let is_roots = path::name(marker) == GIT && path::parent(marker) == disk.repo.root;
    is_roots && (disk.is_sealed() || disk.repo.is_repository && !disk.exists(marker))
}

/// A `.git` folder that is no repository.
pub fn is_hollow_git(disk: &Disk, marker: &str) -> bool {
    path::name(marker) == GIT && disk.kind(marker) == Kind::Folder && !disk.exists(&path::join(marker, "HEAD"))
}

/// The nearest repository; for a worktree, its main checkout.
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
