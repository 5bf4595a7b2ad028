//! Codex's active config layers, and the lookup of a setting across them.

use super::layer::{Layer, Setting};
use super::setup::{CONFIG, Setup};
use crate::harness::Loader;
use crate::model::{Location, Scope};
use crate::platform::path;
use crate::source::Kind;

#[derive(Default)]
pub struct Config {
    /// Ordered from lowest to highest priority.
    pub layers: Vec<Layer>,
    /// Where the next project layer is inserted in `layers`: after the user's files, and before the flags.
    project_position: usize,
}

impl Config {
    /// Reads all the layers except the project's.
    pub fn of_user(setup: &Setup, loader: &mut Loader) -> Self {
        let (mut config, flags) = (Self::default(), &setup.flags);
        let in_system = |name: &str| setup.system_folder().map(|folder| path::join(folder, name));
        let mut files = Vec::from_iter(in_system(CONFIG));
        if let Some(home) = setup.codex_home(loader.disk, loader.cwd) {
            require_named_home(setup, loader, &home);
            files.extend((!flags.ignore_user_config).then(|| path::join(&home, CONFIG)));
            files.extend(flags.profile.iter().map(|name| path::join(&home, &format!("{name}.{CONFIG}"))));
        }
        config.layers.extend(files.iter().filter_map(|file| read(loader, file, Scope::Global)));
        config.project_position = config.layers.len();
        for written in &flags.overrides {
            match written.split_once('=').filter(|(key, _)| !key.trim().is_empty()) {
                Some((key, value)) => config.layers.push(Layer::of_flag(key.trim(), value.trim(), loader.cwd)),
                None => loader.refuse(None, "a -c value is not of the form KEY=VALUE", "Write it as -c KEY=VALUE."),
            }
        }
        for (features, value) in [(&flags.enable, "true"), (&flags.disable, "false")] {
            let layer = |name| Layer::of_flag(&format!("features.{name}"), value, loader.cwd);
            config.layers.extend(features.iter().map(layer));
        }
        config.layers.extend(in_system("managed_config.toml").and_then(|file| read(loader, &file, Scope::Global)));
        config
    }

    /// Adds a project layer, which overrides the project layers added before it.
    pub fn add_project(&mut self, loader: &mut Loader, file: &str) {
        if let Some(layer) = read(loader, file, Scope::Project) {
            self.layers.insert(self.project_position, layer);
            self.project_position += 1;
        }
    }

    /// The setting with the highest priority for a dotted key, such as `skills.config`.
    pub fn get(&self, key: &str) -> Option<Setting<'_>> {
        self.layers.iter().rev().find_map(|layer| layer.get(key))
    }

    /// The layers for settings that a project cannot change, from lowest to highest priority.
    pub fn users_layers(&self) -> impl DoubleEndedIterator<Item = &Layer> {
        self.layers.iter().filter(|layer| layer.scope != Scope::Project)
    }

    /// The setting, if it is `false`.
    pub fn switched_off(&self, key: &str) -> Option<Setting<'_>> {
        self.get(key).filter(|setting| setting.boolean() == Some(false))
    }

    /// The names of the tables under `key` in any layer, such as MCP servers, except those with `enabled = false`.
    pub fn enabled_in(&self, key: &str) -> Vec<&str> {
        let mut enabled = std::collections::BTreeMap::new();
        for (name, table) in self.layers.iter().filter_map(|layer| layer.get(key)).flat_map(Setting::members) {
            let state = enabled.entry(name).or_insert(true);
            *state = table.get("enabled").and_then(Setting::boolean).unwrap_or(*state);
        }
        enabled.into_iter().filter(|(_, is_on)| *is_on).map(|(name, _)| name).collect()
    }
}

fn read(loader: &mut Loader, file: &str, scope: Scope) -> Option<Layer> {
    Layer::read(loader, file, scope).unwrap_or_else(|broken| {
        loader.refuse(Some(*broken.place), broken.cause, broken.fix);
        None
    })
}

fn require_named_home(setup: &Setup, loader: &mut Loader, home: &str) {
    let is_named = setup.user.as_ref().is_some_and(|user| user.codex_home_variable.is_some());
    if is_named && !loader.disk.is_sealed() && loader.disk.kind(home) != Kind::Folder {
        let cause = "CODEX_HOME is set to this path, which is not a folder";
        loader.refuse(Some(Location::file(home)), cause, "Create the folder, or unset CODEX_HOME.");
    }
}
