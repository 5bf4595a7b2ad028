//! Decides which settings and subagents Claude Code accepts, and reports the others.

mod hooks;
pub mod permissions;
mod schema;
pub mod subagents;
mod tools;

use crate::harness::Loader;
use crate::harness::dropped::shape::Shape::Table;
use crate::harness::dropped::shape::{self, Fields};
use crate::harness::dropped::{Fault, meant, quoted};
use crate::model::MisreadingKind;
use crate::text::is_one_of;
use crate::text::json::Json;

/// Keys that people put at the top of a settings file, where they do nothing, each with the fix.
const MISPLACED_KEYS: [(&str, &str); 6] = [
    ("allow ask deny defaultMode additionalDirectories disableBypassPermissionsMode", "Move it into `permissions`."),
    ("allowedTools", "Move its rules to `permissions.allow`."),
    ("disallowedTools deniedTools blockedTools", "Move its rules to `permissions.deny`."),
    ("mcpServers", "Move the servers to .mcp.json, beside the .claude folder."),
    ("agents", "Put each subagent in a Markdown file of its own, in .claude/agents."),
    (hooks::EVENTS, "Move it into `hooks`."),
];

/// Reports the faults of one settings file, and returns whether Claude Code uses the file.
pub fn check_settings(settings: &Json, loader: &mut Loader) -> bool {
    let hooks = settings.get("hooks").map(|hooks| hooks::Faults::of(&hooks)).unwrap_or_default();
    let mut fatal: Vec<_> = Table(schema::SETTINGS).mismatches(settings).into_iter().map(|found| found.fault).collect();
    fatal.extend(hooks.fatal.into_iter().chain(hooks::outside(settings)));
    if !fatal.is_empty() {
        let voided = fatal.into_iter().map(|fault| fault.with_effect("claude-code ignores this whole file"));
        loader.report_faults(MisreadingKind::VoidSettings, voided);
        return false;
    }
    loader.report_faults(MisreadingKind::IgnoredSetting, hooks.skipped);
    report_unknown_keys(settings, schema::SETTINGS, &MISPLACED_KEYS, loader);
    if let Some(permissions) = settings.get("permissions") {
        permissions::report(&permissions, loader);
        report_unknown_keys(&permissions, schema::PERMISSIONS, &MISPLACED_KEYS[1..3], loader);
    }
    true
}

/// Reports only keys that are clearly mistakes, because we do not know every key that Claude Code has.
fn report_unknown_keys(object: &Json, fields: Fields, misplaced: &[(&str, &str)], loader: &mut Loader) {
    let (known, mut faults) = (shape::names(fields), Vec::new());
    for (key, value) in object.members() {
        let is_empty = value.raw().chars().all(|letter| "[]{}".contains(letter) || letter.is_whitespace());
        // People comment out a key by starting it with a character such as `_` or `#`.
        if is_empty || is_one_of(&known, &key) || !key.starts_with(char::is_alphabetic) {
            continue;
        }
        let moved = misplaced.iter().find(|(keys, _)| is_one_of(keys, &key)).map(|(_, fix)| (*fix).to_owned());
        if let Some(fix) = moved.or_else(|| Some(format!("Rename it to `{}`.", meant(&key, &known)?))) {
            faults.push(Fault::new(&value, format!("claude-code ignores the key {} here", quoted(&key)), fix));
        }
    }
    loader.report_faults(MisreadingKind::IgnoredSetting, faults);
}
