//! The user's `skills.config` setting, which enables and disables single skills.

use crate::harness::Loader;
use crate::harness::codex::config::Config;
use crate::harness::codex::layer::Setting;
use crate::model::{Cause, MisreadingKind, Skip};
use crate::source::Kind;

pub struct Switches<'a>(Vec<Switch<'a>>);

struct Switch<'a> {
    name: Option<&'a str>,
    real_path: Option<String>,
    setting: Setting<'a>,
}

impl<'a> Switches<'a> {
    /// Unlike other lists, the entries of all config layers are combined.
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

    /// The last entry that matches decides.
    pub fn hides(&self, name: &str, real_path: &str) -> Option<Skip> {
        let matches = |switch: &&Switch| switch.name == Some(name) || switch.real_path.as_deref() == Some(real_path);
        let enabled = self.0.iter().rfind(matches)?.setting.get("enabled")?;
        (enabled.boolean() == Some(false)).then(|| {
            let skip = Skip::new(Cause::Disabled, "`skills.config` disables it", "Remove that entry.");
            Skip { decided_by: enabled.place(), ..skip }
        })
    }
}
