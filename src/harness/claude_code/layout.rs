//! Finds the project's git root and main checkout as Claude Code does.

use crate::harness::Loader;
use crate::platform::path;
use crate::source::Kind;

pub const FOLDER: &str = ".claude";

pub struct Layout {
    /// The nearest folder with `.git`.
    pub git_root: Option<String>,
    /// The main checkout of a linked worktree, or else the git root. Without git, it is the working directory.
    pub main: String,
}

impl Layout {
    pub fn around(loader: &Loader) -> Self {
        let (disk, repo) = (loader.disk, &loader.disk.repo);
        // When we read a git revision, its tree has no `.git` entry.
        let is_root =
            |folder: &&str| (repo.is_repository && *folder == repo.root) || disk.exists(&path::join(folder, ".git"));
        let git_root = path::ancestors(loader.cwd).find(is_root).map(str::to_owned);
        let main = git_root.as_ref().map(|root| main_checkout(loader, root).unwrap_or_else(|| root.clone()));
        Self { main: main.unwrap_or_else(|| loader.cwd.to_owned()), git_root }
    }

    /// The root of a linked worktree.
    pub fn worktree(&self) -> Option<&str> {
        self.git_root.as_deref().filter(|root| *root != self.main)
    }

    /// Whether a folder belongs to the main checkout, above a worktree that lies inside it.
    pub fn is_around_worktree(&self, folder: &str) -> bool {
        self.worktree().is_some_and(|root| path::contains(&self.main, folder) && !path::contains(root, folder))
    }
}

fn main_checkout(loader: &Loader, root: &str) -> Option<String> {
    let disk = loader.disk;
    let line =
        |file: &str| (disk.kind(file) == Kind::File).then(|| Some(disk.read(file).ok()?.text.trim().to_owned()))?;
    let store = path::resolve(root, line(&path::join(root, ".git"))?.strip_prefix("gitdir:")?.trim());
    let common = path::resolve(&store, &line(&path::join(&store, "commondir"))?);
    // The worktree's git folder must link back to it. Otherwise any folder could claim another project's trust.
    let back = path::resolve(&store, &line(&path::join(&store, "gitdir"))?);
    let is_linked = path::parent(&store) == path::join(&common, "worktrees")
        && path::equal(&disk.real(&back), &path::join(root, ".git"));
    is_linked.then(|| if path::name(&common) == ".git" { path::parent(&common).to_owned() } else { common.clone() })
}

/// Returns `folder/.claude/rest`.
pub fn inside(folder: &str, rest: &str) -> String {
    path::join(&path::join(folder, FOLDER), rest)
}
