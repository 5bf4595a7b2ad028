//! Loads Codex's skills and builds its skill list. Skills load even if the project is not trusted.

mod header;
mod list;
pub mod policy;
mod roots;
mod scan;
mod yaml;

use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use list::line;
pub use scan::Scans;

use super::config::Config;
use super::layer::Setting;
use super::plugins::{self, Plugin};
use super::project::Project;
use super::setup::Setup;
use crate::harness::Loader;
use crate::model::{Cause, Location, MisreadingKind, Skill, Skip};
use crate::platform::path;
use crate::source::Kind;
use list::Candidate;
use roots::{Rank, Root};

/// The skills bundled with Codex, each with the size of its description in bytes. They count against the budget.
const BUNDLED: [(&str, usize); 4] =
    [("imagegen", 570), ("openai-docs", 624), ("skill-creator", 106), ("skill-installer", 225)];

pub fn load(setup: &Setup, scans: &Scans, loader: &mut Loader, project: &Project, plugins: &[Plugin]) {
    let roots = roots::find(setup, project, plugins);
    let scan = |root: &Root| if root.rank == Rank::Bundled { None } else { scans.get(loader, root) };
    let scans: Vec<_> = roots.iter().map(scan).collect();
    let switches = Switches::read(loader, &project.config, setup.home());
    let list_off = project.config.switched_off("skills.include_instructions").map(|setting| {
        let reason = "`skills.include_instructions` is false, so no skill is listed";
        Skip::new(Cause::ManualOnly, reason, "Remove that setting.").by(setting.place())
    });
    let (mut candidates, mut first_paths) = (Vec::new(), FxHashMap::default());
    for (root, scan) in roots.iter().zip(&scans) {
        if root.rank == Rank::Bundled && list_off.is_none() {
            candidates.extend(bundled(loader, root).filter(|own| switches.hides(&own.skill.name, &own.real).is_none()));
        }
        for found in scan.iter().flat_map(|scan| &scan.found) {
            let entry = &found.entry;
            if let Some(&first) = first_paths.get(&found.real) {
                loader.add(entry.clone().skipped(loader.reached_twice(first)));
                continue;
            }
            first_paths.insert(&found.real, entry.path.as_str());
            let Some(skill) = entry.skill.clone() else {
                loader.add(entry.clone());
                continue;
            };
            match switches.hides(&skill.name, &found.real).or_else(|| entry.skip.clone()).or_else(|| list_off.clone()) {
                Some(skip) => loader.add(entry.clone().skipped(skip)),
                None => {
                    let (real, walked) = (found.real.as_str().into(), found.walked.as_str().into());
                    candidates.push(Candidate { entry: Some(entry), skill, root, real, walked });
                }
            }
        }
    }
    for plugin in plugins {
        let own = candidates.iter().filter(|candidate| candidate.root.plugin.is_some_and(|it| it.id == plugin.id));
        let files = own.filter_map(|candidate| Some(candidate.entry?.path.clone()));
        loader.stack.inputs.plugins.push(plugin.owner(files, &project.config, loader));
    }
    note_shared_names(loader, &candidates);
    list::build(loader, &project.config, candidates);
}

/// Records the skills in a folder of the repository, without the user's switches and the list's size limit.
pub fn add_all_in(scans: &Scans, loader: &mut Loader, folder: String) {
    let scan = scans.get(loader, &Root { folder, rank: Rank::Project, plugin: None });
    loader.stack.files.extend(scan.iter().flat_map(|scan| &scan.found).map(|found| found.entry.clone()));
}

fn bundled<'a>(loader: &mut Loader, root: &'a Root) -> impl Iterator<Item = Candidate<'a>> + use<'a> {
    // The folder may not exist yet, so resolve links only in the part of its path that exists.
    let existing = path::ancestors(&root.folder).find(|folder| !loader.disk.is_sealed() && loader.disk.exists(folder));
    let real = |above| path::resolve(&loader.disk.real(above), &path::relative(above, &root.folder));
    let folder = existing.map_or_else(|| root.folder.clone(), real);
    // If a folder above the bundled skills has a plugin manifest, they get that plugin's prefix and their lines grow.
    let plugin = existing.and_then(|_| path::ancestors(&folder).find_map(|above| plugins::name_at(loader, above)));
    let prefix = plugin.map(|name| format!("{name}:")).unwrap_or_default();
    BUNDLED.into_iter().map(move |(name, bytes)| {
        let file = path::join(&folder, &format!("{name}/SKILL.md"));
        let skill = Arc::new(Skill { name: format!("{prefix}{name}"), description: "x".repeat(bytes), packaged: true });
        Candidate { entry: None, skill, root, real: file.clone().into(), walked: file.into() }
    })
}

fn note_shared_names(loader: &mut Loader, candidates: &[Candidate]) {
    let mut firsts = FxHashMap::default();
    for candidate in candidates {
        let (Some(entry), name) = (candidate.entry, &candidate.skill.name) else { continue };
        let first = *firsts.entry(name).or_insert(&entry.path);
        if *first != entry.path {
            let message = format!("two skills are named `{name}`, and codex lists both");
            let places = vec![Location::file(&entry.path), Location::file(first).labelled("the other skill")];
            loader.misreading(
                MisreadingKind::SharedSkillName,
                places,
                message,
                "Remove one, or give it another `name`.",
            );
        }
    }
}

pub struct Switches<'a>(Vec<Switch<'a>>);

struct Switch<'a> {
    name: Option<&'a str>,
    real_path: Option<String>,
    setting: Setting<'a>,
}

impl<'a> Switches<'a> {
    /// Reads `skills.config`. Unlike other lists, its entries from all config layers are combined.
    pub fn read(loader: &mut Loader, config: &'a Config, home: Option<&str>) -> Self {
        let mut switches = Vec::new();
        for setting in config.users_layers().filter_map(|layer| layer.get("skills.config")).flat_map(Setting::items) {
            let name = setting.get("name").and_then(Setting::text).map(str::trim);
            let real_path = setting.get("path").and_then(|path| path.path(home)).map(|file| loader.disk.real(&file));
            let fault = match (name, &real_path) {
                (Some(_), Some(_)) => Some(("has both `name` and `path`", "Remove either `name` or `path`.")),
                (None, Some(file)) if loader.disk.kind(file) == Kind::Folder => {
                    Some(("has a `path` that is a folder", "End the path with /SKILL.md."))
                }
                _ => None,
            };
            match fault {
                None => switches.push(Switch { name, real_path, setting }),
                Some((cause, fix)) => {
                    let message = format!("an entry of `skills.config` {cause}, so it matches no skill");
                    loader.misreading(MisreadingKind::UnmatchedPattern, setting.places(), message, fix);
                }
            }
        }
        Self(switches)
    }

    /// Why `skills.config` disables this skill, if it does. The last entry that matches the skill decides.
    pub fn hides(&self, name: &str, real_path: &str) -> Option<Skip> {
        let matches = |switch: &&Switch| switch.name == Some(name) || switch.real_path.as_deref() == Some(real_path);
        let enabled = self.0.iter().rfind(matches)?.setting.get("enabled")?;
        (enabled.boolean() == Some(false)).then(|| {
            Skip::new(Cause::Disabled, "`skills.config` disables it", "Remove that entry.").by(enabled.place())
        })
    }
}
