//! A git tree or the index, to be read in place of the working tree. Nothing is checked out.

use std::collections::BTreeSet;

use anyhow::Result;
use itertools::Itertools;

use super::git::{Git, Mode, Tracked};
use super::names;
use crate::repo::Repo;

pub struct Revision {
    pub(super) git: Git,
    pub(super) tracked: Vec<Tracked>,
}

impl Revision {
    pub fn named(repo: &Repo, revision: &str) -> Result<Self> {
        let git = Git::new(repo)?;
        Ok(Self { tracked: git.tree(revision)?, git })
    }

    /// Like [`Self::named`], but `HEAD` before the first commit is an empty tree.
    pub fn baseline(repo: &Repo, revision: &str) -> Result<Self> {
        let git = Git::new(repo)?;
        if revision == "HEAD" && git.is_unborn() {
            Ok(Self { git, tracked: Vec::new() })
        } else {
            Self::named(repo, revision)
        }
    }

    pub fn staged(repo: &Repo) -> Result<Self> {
        let git = Git::new(repo)?;
        Ok(Self { tracked: git.index()?, git })
    }

    /// The files, from the root, that have the same content in this revision and in the index.
    pub fn unchanged_files(&self) -> Result<BTreeSet<String>> {
        let staged: BTreeSet<_> = self.git.index()?.into_iter().map(|entry| (entry.path, entry.object)).collect();
        let files = self.tracked.iter().map(|entry| (entry.path.clone(), entry.object.clone()));
        Ok(files.filter(|file| staged.contains(file)).map(|(path, _)| names::lossy(path)).collect())
    }

    /// The paths of the submodules whose commit differs between this revision and the index.
    pub fn moved_submodules(&self) -> Result<Vec<String>> {
        let staged = self.git.index()?;
        let (then, now) = (submodules(&self.tracked), submodules(&staged));
        Ok(then.symmetric_difference(&now).map(|&(path, _)| names::lossy(path.to_owned())).dedup().collect())
    }
}

/// The path and commit of each submodule.
fn submodules(tracked: &[Tracked]) -> BTreeSet<(&str, &str)> {
    let submodules = tracked.iter().filter(|entry| entry.mode == Mode::Submodule);
    submodules.map(|entry| (entry.path.as_str(), entry.object.as_str())).collect()
}
