//! A plugin that the user has, with the parts that Claude Code takes from it.

use indexmap::IndexMap;

use super::{Part, Plugin, faults};
use crate::harness::Loader;
use crate::model::{Cause, MisreadingKind, Scope, Skip};
use crate::platform::path;
use crate::text::json::Json;

pub const SETTING: &str = "enabledPlugins";

/// The marketplace part of a plugin's id, for a plugin from `--plugin-dir` and for a plugin in a `skills` folder.
pub const GIVEN: &str = "inline";
pub const AMONG_SKILLS: &str = "skills-dir";

/// The value that `enabledPlugins` gives each id, with the scope of its file.
pub type Switches = IndexMap<String, (Json, Scope)>;

pub struct Installed {
    /// `NAME@MARKETPLACE`, as `enabledPlugins` spells it.
    pub id: String,
    pub plugin: Plugin,
    pub scope: Scope,
    /// Why the plugin does not load, or `None` if it loads.
    pub off: Option<Skip>,
    pub skills: Vec<Part>,
    pub commands: Vec<Part>,
    pub workflows: Vec<Part>,
    pub subagents: Vec<Part>,
    pub styles: Vec<Part>,
}

impl Installed {
    pub fn new(id: String, plugin: Plugin, scope: Scope, switches: &Switches, loader: &mut Loader) -> Self {
        let off = switched_off(&id, &plugin, switches).or_else(|| {
            let (place, cause, fix) = faults::find(&plugin, loader)?;
            let message = format!("claude-code does not load the plugin {id}, because {cause}");
            loader.misreading(MisreadingKind::BrokenSettings, vec![place.unquoted()], &message, fix);
            Some(Skip::new(Cause::Disabled, message, fix))
        });
        // Claude Code follows links to a plugin's skills, but not links to its other parts.
        let real_root = loader.disk.real(&plugin.root);
        let is_in_place = |part: &Part, loader: &Loader| {
            let expected = path::resolve(&real_root, &path::relative(&plugin.root, &part.file));
            path::contains(&plugin.root, &part.file) && path::equal(&loader.disk.real(&part.file), &expected)
        };
        let [commands, workflows, subagents, styles] =
            [Plugin::commands, Plugin::workflows, Plugin::subagents, Plugin::output_styles].map(|find| {
                let mut parts = find(&plugin, loader);
                parts.retain(|part| is_in_place(part, loader));
                parts
            });
        let mut skills = if plugin.shares_folder() { plugin.declared_skills(loader) } else { plugin.skills(loader) };
        skills.retain(|skill| path::contains(&plugin.root, &skill.file));
        Self { id, plugin, scope, off, skills, commands, workflows, subagents, styles }
    }

    /// The NAME in the plugin's id `NAME@MARKETPLACE`. It can differ from the prefix of the plugin's skills.
    pub fn name(&self) -> &str {
        self.id.rsplit_once('@').map_or(&self.id, |(name, _)| name)
    }

    pub fn has_marketplace(&self) -> bool {
        !matches!(marketplace_of(&self.id), GIVEN | AMONG_SKILLS)
    }

    pub fn prefixed(&self, name: &str) -> String {
        format!("{}:{name}", self.plugin.name)
    }

    /// If a setting disables the plugin in `folder`, returns the reason. The `SKILL.md` at the top of that folder is
    /// then not listed as an ordinary skill either.
    pub fn switches_off(&self, folder: &str) -> Option<Skip> {
        // The plugin's own `defaultEnabled` does not count.
        let is_chosen = |skip: &Skip| skip.decided_by.as_ref().is_some_and(|by| !path::contains(folder, &by.path));
        self.off.clone().filter(|skip| is_chosen(skip) && self.plugin.root == folder)
    }
}

pub fn marketplace_of(plugin: &str) -> &str {
    plugin.rsplit('@').next().unwrap_or_default()
}

fn switched_off(id: &str, plugin: &Plugin, switches: &Switches) -> Option<Skip> {
    let fix = format!("Set `{id}` to true under `{SETTING}`.");
    let Some((value, _)) = switches.get(id) else {
        let default = plugin.declared("defaultEnabled").into_iter().find(|value| value.boolean() == Some(false))?;
        let skip = Skip::new(Cause::Disabled, format!("its plugin {id} is off until you enable it"), fix);
        return Some(skip.by(default.place().unquoted()));
    };
    let skip = Skip::new(Cause::Disabled, format!("`{SETTING}` disables its plugin {id}"), fix);
    (value.boolean() != Some(true)).then(|| skip.by(value.place().unquoted()))
}
