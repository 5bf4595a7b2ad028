//! The repository being inspected, and how its paths are displayed.

use std::path::Path;

use crate::platform::{self, path};

#[derive(Clone, Debug, Default)]
pub struct Repo {
    /// The nearest folder with `.git`, unless that is the home folder or above it. Otherwise the given folder.
    pub root: String,
    pub home: Option<String>,
    /// False if `root` is the home folder or above it. The files there belong to the user, not to a project.
    pub is_project: bool,
    /// Whether `root` is the top of a git working tree.
    pub is_repository: bool,
    /// The git folder, if `GIT_DIR` sets it.
    pub git_dir: Option<String>,
}

impl Repo {
    pub fn around(folder: &str, home: Option<String>) -> Self {
        let real_home = home.as_deref().map(real);
        let is_project = |folder: &str| real_home.as_ref().is_none_or(|home| !path::contains(folder, home));
        let mut holder = path::ancestors(folder).find(|folder| Path::new(folder).join(".git").exists());
        let mut git_dir = None;
        if let Some((named, work_tree)) = named_by_variables(holder.is_some())
            && let Some(top) = path::ancestors(folder).find(|above| path::equal(above, &work_tree))
            && holder.is_none_or(|holder| holder.len() <= top.len())
            && (is_project(top) || top == folder)
        {
            (holder, git_dir) = (Some(top), Some(named));
        }
        let root = holder.filter(|holder| is_project(holder)).unwrap_or(folder);
        let is_repository = holder == Some(root);
        Self { root: root.to_owned(), is_project: is_project(root), is_repository, git_dir, home }
    }

    pub fn contains(&self, file: &str) -> bool {
        path::contains(&self.root, file)
    }

    /// Whether the inspected repository controls this path, either directly or through symlinks.
    pub fn supplies(&self, file: &str) -> bool {
        self.is_project
            && (self.contains(&path::resolve(&self.root, file)) || path::contains(&real(&self.root), &real(file)))
    }

    /// The path relative to the repository root, with forward slashes, so it is the same on every machine.
    pub fn relative(&self, file: &str) -> String {
        Some(path::relative(&self.root, file)).filter(|way| !way.is_empty()).unwrap_or_else(|| ".".to_owned())
    }

    /// The short name of a path in messages.
    pub fn show(&self, file: &str) -> String {
        if (self.is_project || self.home.is_none()) && self.contains(file) {
            self.relative(file)
        } else {
            self.show_whole(file)
        }
    }

    pub fn show_whole(&self, file: &str) -> String {
        match self.home.as_ref().filter(|home| path::contains(home, file)) {
            Some(home) => format!("~/{}", path::relative(home, file)).trim_end_matches('/').to_owned(),
            None => file.to_owned(),
        }
    }
}

/// The git folder and work tree from `GIT_DIR` and `GIT_WORK_TREE`, which git sets for hooks.
///
/// With only `GIT_DIR`, git uses the current directory as the work tree. We do that only if no `.git` was found,
/// because the hook may have changed to another directory.
fn named_by_variables(has_dot_git: bool) -> Option<(String, String)> {
    let git_dir = platform::variable("GIT_DIR")?;
    let work_tree = platform::variable("GIT_WORK_TREE").or_else(|| (!has_dot_git).then(|| ".".to_owned()))?;
    let absolute = |folder: &str| platform::working_directory(Path::new(folder)).ok();
    Some((absolute(&git_dir)?, absolute(&work_tree)?))
}

fn real(file: &str) -> String {
    platform::real_path(file).unwrap_or_else(|_| file.to_owned())
}
