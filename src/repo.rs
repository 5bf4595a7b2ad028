//! The repository under inspection, and how its paths are named to people.

use std::path::Path;

use crate::platform::{self, path};

#[derive(Clone, Debug)]
pub struct Repo {
    /// The nearest folder with `.git` that is below the home folder or beside it; otherwise the folder given.
    pub root: String,
    pub home: Option<String>,
    /// False when `root` is the home folder or above it, so that what it holds is the user's own.
    pub is_project: bool,
    /// Whether `root` has a `.git`.
    pub is_repository: bool,
}

impl Repo {
    pub fn around(folder: &str, home: Option<String>) -> Self {
        let real_home = home.as_deref().map(real);
        let is_project = |folder: &str| real_home.as_ref().is_none_or(|home| !path::contains(folder, home));
        let holder = path::ancestors(folder).find(|folder| Path::new(folder).join(".git").exists());
        let root = holder.filter(|holder| is_project(holder)).unwrap_or(folder);
        Self { root: root.to_owned(), is_project: is_project(root), is_repository: holder == Some(root), home }
    }

    pub fn contains(&self, file: &str) -> bool {
        path::contains(&self.root, file)
    }

    /// Whether the inspected tree decides what stands at this path, by its spelling or through links.
    pub fn supplies(&self, file: &str) -> bool {
        self.is_project
            && (self.contains(&path::resolve(&self.root, file)) || path::contains(&real(&self.root), &real(file)))
    }

    /// From the repository's root with forward slashes, which reads the same on every machine.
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

fn real(file: &str) -> String {
    platform::real_path(file).unwrap_or_else(|_| file.to_owned())
}
