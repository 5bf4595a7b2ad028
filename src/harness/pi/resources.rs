//! Collects the files of one kind of resource from packages, settings and the default folders, in pi's order.

use rustc_hash::{FxHashMap, FxHashSet};

use super::package_files;
use super::packages::Package;
use super::patterns::{self, Patterns};
use super::resource_kind::{Resource, files_at};
use super::scan::{Want, scan};
use super::settings::{self, Item, Scopes, Settings};
use super::setup::Pi;
use crate::harness::Loader;
use crate::model::{Location, MisreadingKind, Scope, Skip};
use crate::platform::path;
use crate::source::Kind;

/// Where a resource came from, highest priority first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    ProjectListed,
    ProjectFound,
    GlobalListed,
    GlobalFound,
    Package,
}

pub struct Candidate {
    pub path: String,
    pub scope: Scope,
    pub rank: Rank,
    pub off: Option<Skip>,
    /// The settings entry that adds it.
    pub named_at: Option<Location>,
}

/// All candidates from settings and folders in load order, including disabled ones.
pub fn discover(
    pi: &Pi,
    loader: &mut Loader,
    scopes: &Scopes,
    packages: &[Package],
    resource: Resource,
) -> Vec<Candidate> {
    let mut candidates =
        from_packages(pi, loader, packages.iter().filter(|package| package.scope != Scope::Flag), resource);
    let (mut found, mut skill_patterns) = (Vec::new(), Vec::new());
    for settings in scopes.iter() {
        let is_pattern = |item: &Item| patterns::has_sign(&item.text) || patterns::has_wildcard(&item.text);
        let (written, paths): (Vec<_>, Vec<_>) =
            settings.list(loader, resource.key()).into_iter().partition(is_pattern);
        let mut patterns = Patterns::new(pi, loader, written);
        let mut all_visible = true;
        for item in &paths {
            all_visible &= listed(pi, loader, settings, resource, item, &mut patterns, &mut candidates);
        }
        found.extend(found_by_itself(pi, loader, settings, resource, &mut patterns));
        if resource == Resource::Skills && all_visible {
            skill_patterns.push((settings.scope, patterns));
        }
    }
    candidates.extend(found);
    let candidates = settle(loader, candidates);
    let is_users = |candidate: &&Candidate| matches!(candidate.rank, Rank::GlobalListed | Rank::GlobalFound);
    let users_skills: Vec<_> = candidates
        .iter()
        .filter(is_users)
        .filter(|skill| skill.off.is_none())
        .map(|skill| skill.path.as_str())
        .collect();
    for (scope, mut patterns) in skill_patterns {
        if scope == Scope::Project {
            patterns.report_out_of_reach(loader, &users_skills);
        }
        patterns.report_unmatched(loader);
    }
    candidates
}

pub fn from_flags(pi: &Pi, loader: &mut Loader, packages: &[Package], resource: Resource) -> Vec<Candidate> {
    let candidates =
        from_packages(pi, loader, packages.iter().filter(|package| package.scope == Scope::Flag), resource);
    settle(loader, candidates)
}

fn from_packages<'a>(
    pi: &Pi,
    loader: &mut Loader,
    packages: impl Iterator<Item = &'a Package>,
    resource: Resource,
) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for package in packages {
        let files = package_files::collect(pi, loader, package, resource).into_iter();
        let (scope, named_at) = (package.scope, package.place());
        candidates.extend(files.map(|(path, off)| Candidate {
            path,
            scope,
            rank: Rank::Package,
            off,
            named_at: named_at.clone(),
        }));
    }
    candidates
}

/// Adds the files at one path from the settings. Returns false if a sealed disk hides that path.
fn listed(
    pi: &Pi,
    loader: &mut Loader,
    settings: &Settings,
    resource: Resource,
    item: &Item,
    patterns: &mut Patterns,
    candidates: &mut Vec<Candidate>,
) -> bool {
    let target = pi.locate(&settings.base, &item.text);
    if loader.is_out_of_sight(&item.text, &target) {
        super::manifest::report_outside(loader, resource.key(), item);
        return false;
    }
    let is_whole_entry = item.json.text().as_ref() == Some(&item.text);
    if resource == Resource::Skills && is_whole_entry && loader.disk.kind(&target) == Kind::Missing {
        report_missing(loader, settings, item, &target);
    }
    let rank = if settings.scope == Scope::Project { Rank::ProjectListed } else { Rank::GlobalListed };
    for path in files_at(loader, &target, resource, settings.scope) {
        let off = patterns.judge_listed(loader, &path, &settings.base).into_skip();
        candidates.push(Candidate { path, scope: settings.scope, rank, off, named_at: Some(item.json.place()) });
    }
    true
}

pub fn report_missing(loader: &mut Loader, settings: &Settings, item: &Item, target: &str) {
    let message = format!("the path \"{}\" was not found: {} does not exist", item.text, loader.show(target));
    let fix = format!("Correct or remove it. A relative path starts at {}.", loader.show(&settings.base));
    loader.misreading(MisreadingKind::UnmatchedPattern, vec![item.json.place()], message, fix);
}

fn found_by_itself(
    pi: &Pi,
    loader: &mut Loader,
    settings: &Settings,
    resource: Resource,
    patterns: &mut Patterns,
) -> Vec<Candidate> {
    let scope = settings.scope;
    let mut roots = vec![(path::join(&settings.base, resource.key()), resource.want(false))];
    if resource == Resource::Skills {
        let shared = if scope == Scope::Project {
            project_shared_skills(pi, loader)
        } else {
            Vec::from_iter(pi.shared_skills())
        };
        roots.extend(shared.into_iter().map(|root| (root, Want::SharedSkills)));
    }
    let rank = if scope == Scope::Project { Rank::ProjectFound } else { Rank::GlobalFound };
    let mut candidates = Vec::new();
    for (root, want) in roots {
        for path in scan(loader, &root, want, scope) {
            let off = patterns.judge_found(loader, &path, path::parent(&root)).into_skip();
            candidates.push(Candidate { path, scope, rank, off, named_at: None });
        }
    }
    // pi accepts a string instead of a list only while it has found no file to test against it.
    if let Some(value) = settings.get(resource.key()).filter(|value| value.text().is_some() && !candidates.is_empty()) {
        settings::refuse_type(loader, resource.key(), &value);
    }
    candidates
}

/// The nearest folder that has a `.git` file or folder. The search for `.agents/skills` ends there.
pub fn git_root<'disk>(loader: &Loader<'disk>) -> Option<&'disk str> {
    path::ancestors(loader.cwd).find(|folder| loader.disk.exists(&path::join(folder, ".git")))
}

fn project_shared_skills(pi: &Pi, loader: &Loader) -> Vec<String> {
    let (top, own) = (git_root(loader), pi.shared_skills());
    let folders = path::ancestors(loader.cwd).take_while(|folder| top.is_none_or(|top| path::contains(top, folder)));
    let roots = folders.map(|folder| path::join(folder, ".agents/skills"));
    roots.filter(|root| !own.as_ref().is_some_and(|own| path::equal(own, root))).collect()
}

/// Removes duplicates. A path keeps its first rank, and the first path to a file wins, even if it is disabled.
fn settle(loader: &Loader, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    let mut mentioned = FxHashSet::default();
    candidates.retain(|candidate| mentioned.insert(candidate.path.clone()));
    candidates.sort_by_key(|candidate| candidate.rank);
    let mut firsts = FxHashMap::default();
    for index in 0..candidates.len() {
        let first = *firsts.entry(path::key(&loader.disk.real(&candidates[index].path))).or_insert(index);
        if first != index {
            let Candidate { path, off, .. } = &candidates[first];
            candidates[index].off = Some(off.clone().unwrap_or_else(|| loader.reached_twice(path)));
        }
    }
    candidates
}
