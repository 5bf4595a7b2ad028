//! Repository lookups for the rules that report missing files.

use super::{Disk, Kind, ReadError, names};
use crate::platform::{MAX_PATH, path};

impl Disk {
    /// Whether the working tree's ignore rules match a path, as a file or as a folder. It need not exist.
    pub fn git_ignores(&self, file: &str) -> Result<bool, ReadError> {
        let file = self.below_real_root(file);
        if !self.is_inside(&file) || file == self.real_root || file.len() > MAX_PATH {
            return Ok(false);
        }
        let rules = self.team_ignores.rules(path::parent(&file))?;
        Ok(self.team_ignores.match_path(&rules, &file, false)? || self.team_ignores.match_path(&rules, &file, true)?)
    }

    /// Whether a missing path may exist on another machine: it is ignored by git, is in `node_modules`, or is in a
    /// submodule (which looks like an empty folder).
    pub fn may_lie_unseen(&self, file: &str) -> bool {
        let inside = || path::ancestors(file).take_while(|above| above.len() > self.repo.root.len());
        let nearest = inside().find(|above| self.kind(above) != Kind::Missing);
        let is_empty = |folder| self.kind(folder) != Kind::File && self.list(folder).unwrap_or_default().is_empty();
        inside().any(|above| path::name(above) == "node_modules")
            || nearest.is_some_and(is_empty)
            // `logs/*` ignores every file in the folder, so a clone does not have the folder.
            || [file, &path::join(file, "any")].iter().any(|file| self.git_ignores(file).unwrap_or(true))
    }

    /// The broken symlink in this path, if any, and its target.
    pub fn dangling_link<'a>(&self, file: &'a str) -> Option<(&'a str, String)> {
        let is_lost = |path: &&str| self.resolve(path).is_lost_behind_link();
        let link = path::ancestors(file).take_while(is_lost).last().filter(|link| self.is_link(link))?;
        Some((link, names::lossy(self.resolve(link).real.clone())))
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::repo::Repo;

    #[test]
    fn ignored_paths_are_known_whether_or_not_they_exist() {
        let folder = tempfile::tempdir().unwrap();
        let root = path::from_os(&folder.path().canonicalize().unwrap());
        let ignore_files = [(".gitignore", "dist/\n*.log\n"), ("src/.gitignore", "!kept.log\n/made.rs\n")];
        for (name, text) in ignore_files {
            let file = path::join(&root, name);
            fs::create_dir_all(path::parent(&file)).unwrap();
            fs::write(file, text).unwrap();
        }
        let repo = Repo::around(&root, None);
        for disk in [Disk::open(&repo), Disk::shared(&repo)] {
            let ignores = |name: &str| disk.git_ignores(&path::join(&root, name)).unwrap();
            assert_eq!(["web/dist", "dist/deep/b.js", "gone/b.log", "src/made.rs"].map(ignores), [true; 4]);
            assert_eq!(["src/gone.rs", "src/kept.log", "src/deep/made.rs", "../b.log"].map(ignores), [false; 4]);
        }
    }
}
