//! Decides the origin of a file from its real path and from who asked for it.

use super::{Disk, Kind, Node};
use crate::model::Origin;
use crate::platform::path;
use crate::text::credentials::is_credentials_file;

/// Who chose the path that is read.
#[derive(Clone, Copy, PartialEq)]
pub enum Chooser {
    /// The user chose the path, or the agent looks there by default.
    User,
    /// The path comes from an import or a setting in the repository, or from a file that one of those loads.
    Repository,
}

impl Disk {
    pub fn origin(&self, file: &str, chooser: Chooser) -> Origin {
        self.answers.origins[chooser as usize].get(file, || self.decide_origin(file, chooser))
    }

    fn decide_origin(&self, file: &str, chooser: Chooser) -> Origin {
        let resolved = self.resolve(file);
        let real = &self.written(&resolved.real);
        if self.holds_credentials(file) || self.holds_credentials(real) {
            return Origin::Private;
        }
        if !self.repo.is_project && self.repo.home.is_some() {
            return Origin::Personal;
        }
        if resolved.escape.is_some() {
            return Origin::Private;
        }
        if !self.is_inside(real) {
            return if chooser == Chooser::Repository { Origin::Private } else { Origin::Personal };
        }
        // A finding may point at `.git` itself, which holds no text.
        if *real != self.real_root && self.is_in_git_folder(path::parent(real)) {
            return Origin::Private;
        }
        let is_spelled_inside = self.repo.contains(file) || self.is_inside(file);
        let is_ignored = self.is_ignored(real, resolved.kind);
        let is_linked = self.repo.contains(file) && *real != self.below_real_root(file);
        if is_ignored
            && resolved.kind != Kind::Folder
            && !is_markdown(real)
            && (chooser == Chooser::Repository || is_linked)
        {
            return Origin::Private;
        }
        let is_local = is_local_file(real) || is_local_file(file);
        let is_personal = match self.sealed {
            // Only an untracked file can be personal here, because everyone who clones gets the tracked files. Without
            // a git index, every file counts as tracked.
            true => (is_ignored || is_local) && self.ignores.is_untracked(real),
            false => is_ignored || is_local,
        };
        if is_personal || !is_spelled_inside { Origin::Personal } else { Origin::Team }
    }

    /// Who chooses the paths that this file names, given who chose the file.
    pub fn chooser_in(&self, file: &str, chooser: Chooser) -> Chooser {
        let is_users = self.origin(file, chooser) == Origin::Personal && !self.is_shipped(file);
        if is_users { chooser } else { Chooser::Repository }
    }

    /// Whether the file may have come with the repository, whatever its name and the ignore rules say.
    pub fn is_shipped(&self, file: &str) -> bool {
        let is_shipped = |file: &str| self.is_inside(file) && !self.ignores.is_untracked(file);
        self.repo.is_project && (is_shipped(&self.resolve(file).real) || is_shipped(&self.below_real_root(file)))
    }

    /// Whether git's index lists a file in this folder.
    pub fn has_tracked_files(&self, folder: &str) -> bool {
        self.ignores.tracks(&self.below_real_root(folder)) == Ok(true)
    }

    /// Whether a private file is prose, which the user's own screens may quote.
    pub fn is_prose(&self, file: &str) -> bool {
        let real = &self.resolve(file).real;
        is_markdown(real) && !self.holds_credentials(real)
    }

    /// The credentials file that this path leads to, whether or not it exists.
    pub fn credentials_at(&self, file: &str) -> Option<String> {
        let real = &self.resolve(file).real;
        self.holds_credentials(real).then(|| super::names::lossy(real.clone()))
    }

    /// Whether the path names a credentials file. Ignores the names of the folders above the repository, because a
    /// repository may be stored anywhere.
    fn holds_credentials(&self, file: &str) -> bool {
        let below_root = file.strip_prefix(&self.real_root).filter(|_| self.is_inside(file));
        is_credentials_file(below_root.unwrap_or(file))
    }

    /// Whether git ignores the file. Also true if the ignore rules cannot be read.
    fn is_ignored(&self, real: &str, kind: Kind) -> bool {
        let node = if kind == Kind::Folder { Node::Folder } else { Node::File };
        real != self.real_root && real.len() <= crate::platform::MAX_PATH && self.ignores.hide(real, node) != Ok(false)
    }
}

pub(super) fn is_local_file(file: &str) -> bool {
    file.ends_with(".local.md")
}

pub fn is_markdown(file: &str) -> bool {
    let ending = path::name(file).rsplit_once('.').map_or("", |(_, ending)| ending);
    ["md", "mdx", "mdc", "markdown"].iter().any(|known| ending.eq_ignore_ascii_case(known))
}
