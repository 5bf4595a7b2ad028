//! The folders in which Codex looks for skills.

use std::path::Path;

use crate::harness::codex::plugins::Plugin;
use crate::harness::codex::project::Project;
use crate::harness::codex::setup::Setup;
use crate::model::Scope;
use crate::platform::path;

/// The order of skills in the list. The user's own come last, so they are dropped first when the list is full.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Bundled,
    Admin,
    Project,
    User,
}

pub struct Root<'a> {
    pub folder: String,
    pub rank: Rank,
    pub plugin: Option<&'a Plugin>,
}

impl Root<'_> {
    pub fn scope(&self) -> Scope {
        if self.rank == Rank::Project { Scope::Project } else { Scope::Global }
    }
}

/// The assumed Codex home, for the paths of bundled skills when the result must not depend on the user.
const ANY_CODEX_HOME: &str = "/home/user/.codex";

/// Lists the root folders in order. A skill that is in several of them belongs to the first.
pub fn find<'a>(setup: &Setup, project: &Project, plugins: &'a [Plugin]) -> Vec<Root<'a>> {
    let root = |folder: &str, below: &str, rank| Root { folder: path::join(folder, below), rank, plugin: None };
    let codex_home = project.codex_home.as_deref();
    let mut roots = Vec::new();
    roots.extend(project.layer_folders.iter().rev().map(|folder| root(folder, "skills", Rank::Project)));
    roots.extend(codex_home.map(|folder| root(folder, "skills", Rank::User)));
    roots.extend(setup.home().map(|folder| root(folder, ".agents/skills", Rank::User)));
    if project.config.switched_off("skills.bundled.enabled").is_none() {
        roots.push(root(codex_home.unwrap_or(ANY_CODEX_HOME), "skills/.system", Rank::Bundled));
    }
    roots.extend(setup.system_folder().map(|folder| root(folder, "skills", Rank::Admin)));
    let first = roots.len();
    for plugin in plugins {
        let root = |folder| Root { folder, rank: Rank::User, plugin: Some(plugin) };
        roots.extend(plugin.skill_folders().into_iter().map(root));
    }
    roots[first..].sort_by(|left, right| Path::new(&left.folder).cmp(Path::new(&right.folder)));
    roots.extend(project.chain.folders.iter().map(|folder| root(folder, ".agents/skills", Rank::Project)));
    roots
}
