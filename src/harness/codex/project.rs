//! What Codex decides before it reads any instructions: the active config, the project's root, and trust.

use super::config::Config;
use super::root::{self, Chain};
use super::setup::{CONFIG, FOLDER, Setup};
use super::trust;
use crate::harness::Loader;
use crate::model::{FileKind, Scope, Trust};
use crate::platform::path;
use crate::source::Kind;

pub struct Project<'a> {
    pub config: Config,
    pub codex_home: Option<String>,
    /// The project's `.codex` folders, trusted or not, from the root down.
    pub layer_folders: Vec<String>,
    pub trusted_folders: Vec<String>,
    /// The folders that are searched for instructions and `.agents/skills`.
    pub chain: Chain<'a>,
    pub trust: Trust,
    /// The `untrusted` entry that stops the project's instructions from loading, if there is one.
    pub refusal: Option<Trust>,
}

impl<'a> Project<'a> {
    pub fn settle(setup: &Setup, loader: &mut Loader<'a>) -> Self {
        let (disk, cwd) = (loader.disk, loader.cwd);
        let mut config = Config::of_user(setup, loader);
        let codex_home = setup.codex_home(disk, cwd);
        let assumed = loader.assumed_trust.or(setup.flags.trust.then_some(true));
        let decide = |config: &Config, folder: &str| {
            assumed.map_or_else(|| trust::of_layer(disk, config, cwd, folder), trust::assumed)
        };
        let (mut layer_folders, mut trusted_folders, mut denial) = (Vec::new(), Vec::new(), None);
        for folder in root::for_config(disk, &config, cwd).folders {
            let layer_folder = path::join(folder, FOLDER);
            if loader.probe(&layer_folder, FileKind::Other) != Kind::Folder
                || codex_home.as_ref().is_some_and(|home| disk.real(home) == disk.real(&layer_folder))
            {
                continue;
            }
            let (file, trust) = (path::join(&layer_folder, CONFIG), decide(&config, folder));
            if trust.trusted {
                config.add_project(loader, &file);
                trusted_folders.push(layer_folder.clone());
            } else if disk.exists(&file) {
                let skip = trust::withholds(&trust, "the project is not trusted");
                loader.skip(&file, FileKind::Settings, Scope::Project, skip);
                denial.get_or_insert(trust);
            }
            layer_folders.push(layer_folder);
        }
        let refusal = trust::refusal(disk, &config, cwd).filter(|_| assumed != Some(true));
        let trust = refusal.clone().or(denial).unwrap_or_else(|| decide(&config, cwd));
        Self {
            chain: root::for_instructions(disk, &config, cwd),
            config,
            codex_home,
            layer_folders,
            trusted_folders,
            trust,
            refusal,
        }
    }

    /// The folders whose hooks, rules and roles apply: Codex's home, then the project's trusted ones.
    pub fn active_folders(&self) -> impl Iterator<Item = (&String, Scope)> {
        let project = self.trusted_folders.iter().map(|folder| (folder, Scope::Project));
        self.codex_home.iter().map(|home| (home, Scope::Global)).chain(project)
    }
}
