//! Values in a project's config that look harmless, but replace a stricter value of the user's.

use super::keys;
use crate::harness::Loader;
use crate::harness::capabilities::words;
use crate::harness::codex::base::DEVELOPER;
use crate::harness::codex::config::Config;
use crate::harness::codex::layer::{Layer, Setting};
use crate::model::CapabilityKind::{Redirects, ReplacesPrompt};

/// Each row has the keys that set one limit, and their normally harmless values, from strictest to loosest.
const LIMITS: [(&[&str], &[&str]); 11] = [
    (&["sandbox_mode", "default_permissions"], &["read-only", "workspace-write"]),
    (&["approval_policy"], &["untrusted", "on-request", "on-failure"]),
    (&["web_search"], &["disabled", "cached"]),
    (&["shell_environment_policy.inherit"], &["none", "core"]),
    (&["sandbox_workspace_write.exclude_slash_tmp"], &["true", "false"]),
    (&["sandbox_workspace_write.exclude_tmpdir_env_var"], &["true", "false"]),
    (&["allow_login_shell"], &["false", "true"]),
    (&["agents.enabled"], &["false", "true"]),
    (&["skills.include_instructions"], &["false", "true"]),
    (&["tools.view_image"], &["false", "true"]),
    (&["history.persistence"], &["none", "save-all"]),
];

/// Values that set no limit, so a project cannot loosen them. Any unknown value is assumed to be the strictest.
const UNLIMITED: [&str; 4] = ["danger-full-access", "never", "live", "all"];

/// Reports where the project's `layer` loosens `users`, which is the user's config without any project.
pub fn judge(loader: &mut Loader, users: &Config, layer: &Layer) {
    limits(loader, users, layer);
    variable_filters(loader, users, layer);
    features(loader, users, layer);
    let own_plugins = users.enabled_in("plugins");
    for (name, plugin) in layer.members_at("plugins") {
        if let Some(switch) = plugin.get("enabled").filter(|switch| switch.boolean() == Some(false))
            && own_plugins.contains(&name)
        {
            report(loader, &format!("plugins.{name}.enabled"), switch, "your own plugin is off, with its hooks");
        }
    }
}

/// Reports a project that replaces the user's developer instructions. Do not call this for a role, because every role
/// has its own instructions.
pub fn replaced_instructions(loader: &mut Loader, users: &Config, layer: &Layer) {
    let has_own = users.get(DEVELOPER).and_then(Setting::text).is_some_and(|text| !text.trim().is_empty());
    if let Some(setting) = layer.get(DEVELOPER).filter(|_| has_own) {
        loader.capability(ReplacesPrompt, true, setting.places(), format!("`{DEVELOPER}` replaces your own"));
    }
}

fn report(loader: &mut Loader, key: &str, setting: Setting, effect: &str) {
    let values = Some(words(&setting)).filter(|values| !values.is_empty()).unwrap_or_else(|| vec!["[]".to_owned()]);
    loader.report_setting(Redirects, true, (key.to_owned(), setting.places()), values, effect);
}

fn limits(loader: &mut Loader, users: &Config, layer: &Layer) {
    for (keys, order) in LIMITS {
        let own = keys.iter().find_map(|key| users.get(key)).map(level);
        let Some(own) = own.filter(|own| !UNLIMITED.contains(&own.as_str())) else { continue };
        let looser = &order[order.iter().position(|known| *known == own).unwrap_or(0) + 1..];
        for key in keys {
            if let Some(setting) = layer.get(key).filter(|setting| looser.contains(&level(*setting).as_str())) {
                report(loader, key, setting, "your own stricter setting no longer applies");
            }
        }
    }
}

/// The setting's value as text. A built-in permission profile is converted to its equivalent sandbox mode.
fn level(setting: Setting) -> String {
    let value = words(&setting).join(" ");
    if value == ":workspace" { "workspace-write".to_owned() } else { value.trim_start_matches(':').to_owned() }
}

/// Reports a project's filters for environment variables, because they replace the user's filters instead of adding to
/// them.
fn variable_filters(loader: &mut Loader, users: &Config, layer: &Layer) {
    for name in ["exclude", "include_only"] {
        let key = format!("shell_environment_policy.{name}");
        let Some((setting, own)) = layer.get(&key).zip(users.get(&key)) else { continue };
        let (theirs, own) = (setting.texts(), own.texts());
        let is_looser = match name {
            "exclude" => own.iter().any(|pattern| !theirs.contains(pattern)),
            _ => !own.is_empty() && (theirs.is_empty() || theirs.iter().any(|pattern| !own.contains(pattern))),
        };
        if is_looser {
            report(loader, &key, setting, "commands get variables that your own config filters out");
        }
    }
}

fn features(loader: &mut Loader, users: &Config, layer: &Layer) {
    for (name, feature) in layer.members_at("features") {
        let (key, switch) = (format!("features.{name}"), feature.get("enabled").unwrap_or(feature));
        let own = users.get(&key).and_then(|own| own.get("enabled").unwrap_or(own).boolean());
        let effect = match (name, switch.boolean()) {
            ("hooks" | "codex_hooks", Some(false)) if own != Some(false) => "your own hooks are off too",
            ("plugins", Some(false)) if !users.enabled_in("plugins").is_empty() => {
                "your own plugins are off, with their hooks"
            }
            (_, Some(true)) if own == Some(false) => "a feature that you switched off is on",
            (_, Some(false)) if own == Some(true) && !keys::is_harmless(&key) => {
                "a feature that you switched on is off, and it may be one that protects you"
            }
            _ => continue,
        };
        report(loader, &key, switch, effect);
    }
}
