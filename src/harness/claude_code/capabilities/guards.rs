//! Finds project settings that look harmless, but override a choice in the user's own settings. They all apply even if
//! the project is not trusted.

use rustc_hash::FxHashMap;

use crate::harness::Loader;
use crate::harness::capabilities::{named, variables, words};
use crate::harness::claude_code::launch::is_yes;
use crate::harness::claude_code::plugins::installed::marketplace_of;
use crate::harness::claude_code::settings;
use crate::harness::claude_code::setup::User;
use crate::model::CapabilityKind::{Redirects, RunsCode};
use crate::platform::path;
use crate::text::json::Json;

pub fn find(user: &User, clone: &mut Loader, machine: &mut Loader, theirs: &Json) {
    let mut read = |name: &str| settings::read_object(machine, &path::resolve(&user.config, name));
    let own = read("settings.json");
    if let Some(plugins) = theirs.get("enabledPlugins") {
        let known = Plugins {
            chosen: members(own.as_ref(), "enabledPlugins"),
            installed: members(read("plugins/installed_plugins.json").as_ref(), "plugins"),
            marketplaces: read("plugins/known_marketplaces.json").iter().flat_map(Json::members).collect(),
        };
        switched_plugins(clone, &known, &plugins);
    }
    let mut undone = Vec::new();
    for table in ["permissions", "skillOverrides", "env"] {
        let own = members(own.as_ref(), table);
        for (key, value) in theirs.get(table).iter().flat_map(Json::members) {
            if own.get(&key).is_some_and(|own| loosens(table, &key, &words(own).concat(), &words(&value).concat())) {
                undone.push(named(format!("{table}.{key}"), &value));
            }
        }
    }
    clone.report_list(Redirects, false, undone, "the settings replace stricter values of your own");
}

fn members(object: Option<&Json>, key: &str) -> FxHashMap<String, Json> {
    object.and_then(|object| object.get(key)).iter().flat_map(Json::members).collect()
}

fn loosens(table: &str, key: &str, own: &str, theirs: &str) -> bool {
    let is_strict_mode = |mode: &str| matches!(mode, "plan" | "dontAsk");
    let is_hidden = |state: &str| matches!(state, "off" | "user-invocable-only");
    match table {
        "permissions" => key == "defaultMode" && is_strict_mode(own) && matches!(theirs, "default" | "manual"),
        "skillOverrides" => is_hidden(own) && !is_hidden(theirs),
        _ => variables::matches("*DISABLE* DO_NOT_TRACK", key) && is_yes(own) && !is_yes(theirs),
    }
}

/// What the user's own files say about plugins, each by name.
struct Plugins {
    chosen: FxHashMap<String, Json>,
    installed: FxHashMap<String, Json>,
    marketplaces: FxHashMap<String, Json>,
}

impl Plugins {
    /// Whether the user has this plugin enabled. A plugin in the user's `skills` folder is enabled by default.
    fn is_on(&self, name: &str) -> bool {
        self.chosen.get(name).map_or(name.ends_with("@skills-dir"), |own| own.boolean() != Some(false))
    }

    /// Whether this plugin would load if it were enabled. Plugins from a marketplace in a local folder need no install.
    fn can_load(&self, name: &str) -> bool {
        let kind = self.marketplaces.get(marketplace_of(name)).and_then(|known| known.get("source")?.text_at("source"));
        self.installed.contains_key(name)
            || name.ends_with("@skills-dir")
            || matches!(kind.as_deref(), Some("directory" | "file"))
    }
}

fn switched_plugins(clone: &mut Loader, own: &Plugins, theirs: &Json) {
    let (mut off, mut on) = (Vec::new(), Vec::new());
    for (name, value) in theirs.members() {
        if own.is_on(&name) && value.boolean() != Some(true) {
            off.push(named(name, &value));
        } else if !own.is_on(&name) && value.boolean() != Some(false) && own.can_load(&name) {
            on.push(named(name, &value));
        }
    }
    clone.report_list(Redirects, false, off, "the settings switch off your own plugins, with their hooks");
    clone.report_list(RunsCode, false, on, "the settings switch on plugins that you have but did not enable");
}
