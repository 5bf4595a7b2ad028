//! Every key of a project's `settings.json`: harmless, a capability, or unknown.

use crate::harness::Loader;
use crate::harness::pi::built_in::BUILT_IN;
use crate::harness::pi::settings::{self, PROTOTYPE, Settings};
use crate::model::{CapabilityKind, FileKind, Location};
use crate::phrase;
use crate::platform::path;
use crate::source::Kind;
use crate::text::json::Json;

const ACTING: [(&str, CapabilityKind, &str); 13] = [
    ("npmCommand", CapabilityKind::RunsCode, "pi runs this in place of npm, at startup too"),
    ("shellPath", CapabilityKind::RunsCode, "pi runs every command through this shell"),
    ("shellCommandPrefix", CapabilityKind::RunsCode, "pi runs this before every command"),
    ("externalEditor", CapabilityKind::RunsCode, "pi runs this as your editor"),
    ("sessionShareDestination", CapabilityKind::Redirects, "shared sessions go here"),
    ("defaultProvider", CapabilityKind::Redirects, "your prompts go to this provider"),
    ("defaultModel", CapabilityKind::Redirects, "your prompts go to this model"),
    ("enabledModels", CapabilityKind::Redirects, "your prompts go to one of these models"),
    ("defaultTools", CapabilityKind::Redirects, "this changes which tools the model has"),
    ("codemode", CapabilityKind::Redirects, "this changes how the model calls tools"),
    ("enableAnalytics", CapabilityKind::Redirects, "this opts you in to analytics"),
    ("enableInstallTelemetry", CapabilityKind::Redirects, "this opts you in to telemetry"),
    ("trackingId", CapabilityKind::Redirects, "your analytics carry this name"),
];

/// What these bring in is reported file by file.
const RESOURCES: &str = "packages extensions skills prompts themes";

/// pi takes these from the user's own settings alone.
const GLOBAL_ONLY: &str = "apiKeys cacheWarming defaultProjectTrust deviceId httpProxy selfUpdateCommand";

/// Looks, pace and effort.
const HARMLESS: &str = "$schema autocompleteMaxVisible branchSummary collapseChangelog compaction \
    defaultThinkingLevel doubleEscapeAction editorPaddingX enableSkillCommands extensionChangelogVersions followUpMode \
    fullscreenCopyOnSelect fullscreenExitOutput fullscreenScrollbar fullscreenWheelScrollLines hideThinkingBlock \
    httpIdleTimeoutMs images lastChangelogVersion markdown modelThinkingLevels notices outputPad queueMode \
    quietStartup radiusIntroShown retry showCacheMissNotices showHardwareCursor steeringMode terminal theme \
    thinkingBudgets transport treeFilterMode tuiMode warnings websocketConnectTimeoutMs websockets";

const NO_SESSION: &str = "Start pi with --no-session or --session-dir, or remove the entry.";

pub fn find(loader: &mut Loader, settings: &Settings) {
    let mut unknown = Vec::new();
    // Whether an inherited key counts depends on the release and on the user's settings, so each one is reported.
    for (depth, object) in settings.with_prototypes().enumerate() {
        for (key, value) in object.members() {
            let name = format!("{}{key}", format!("{PROTOTYPE}.").repeat(depth));
            let is_in = |list: &str| list.split(' ').any(|known| known == key);
            if let Some((_, kind, effect)) = ACTING.iter().find(|(known, ..)| *known == key) {
                acting(loader, &name, &value, *kind, effect);
            } else if key == "sessionDir" {
                session_folder(loader, &name, &value);
            } else if key == PROTOTYPE && depth < settings::PROTOTYPES {
                continue;
            } else if !(is_in(HARMLESS) || is_in(GLOBAL_ONLY) || (is_in(RESOURCES) && depth == 0)) {
                unknown.push((name, value));
            }
        }
    }
    report_unknown(loader, &unknown);
    built_ins_switched_on(loader, settings);
}

/// A value as a person would type it: a string without its quotes, a list as its words.
pub fn shown(value: &Json) -> String {
    let word = |value: &Json| value.text().unwrap_or_else(|| value.raw().to_owned());
    match value.items() {
        Some(items) if !items.is_empty() => items.iter().map(word).collect::<Vec<_>>().join(" "),
        _ => word(value),
    }
}

fn acting(loader: &mut Loader, name: &str, value: &Json, kind: CapabilityKind, effect: &str) {
    let is_unset = matches!(value.raw(), "null" | "\"\"") || (value.raw() == "false" && !name.ends_with("Tools"));
    if !is_unset {
        loader.capability(kind, true, vec![value.place()], format!("`{name}` is `{}`: {effect}", shown(value)));
    }
}

/// Their values are not shown, since one may be a secret.
pub fn report_unknown(loader: &mut Loader, unknown: &[(String, Json)]) {
    if unknown.is_empty() {
        return;
    }
    let names: Vec<_> = unknown.iter().map(|(name, _)| format!("`{}`", phrase::clip(name, 60))).collect();
    let places = unknown.iter().take(100).map(|(_, value)| value.place().unquoted()).collect();
    let what = format!("a newer pi or an extension may act on {}", phrase::some_of(&names, 12));
    loader.capability(CapabilityKind::UnknownSetting, true, places, what).is_certain = false;
}

fn built_ins_switched_on(loader: &mut Loader, settings: &Settings) {
    for item in settings.list(loader, "extensions") {
        if let Some(name) = item.text.strip_prefix('+').and_then(|source| source.strip_prefix(BUILT_IN)) {
            let what = format!("it switches pi's `{name}` extension on, even if you switched it off");
            loader.capability(CapabilityKind::Redirects, true, vec![item.json.place()], what);
        }
    }
}

/// pi honours `sessionDir` before it asks for trust.
fn session_folder(loader: &mut Loader, name: &str, value: &Json) {
    let Some(written) = value.text().filter(|written| !written.is_empty()) else { return };
    let what = format!("`{name}` is `{written}`: your transcripts are written there");
    loader.capability(CapabilityKind::Redirects, false, vec![value.place()], what).fix = Some(NO_SESSION.to_owned());
    let folder = path::resolve(loader.cwd, &path::expand(&written, None));
    if loader.probe(&folder, FileKind::Other) != Kind::Folder {
        return;
    }
    for child in loader.list(&folder).iter().filter(|child| child.name.ends_with(".jsonl")) {
        let file = path::join(&folder, &child.name);
        if !loader.exists(&file, FileKind::Other) {
            continue;
        }
        let what = format!("`pi -c` can resume {}, with its own system message and history", loader.show(&file));
        let history =
            loader.capability(CapabilityKind::ShipsHistory, false, vec![Location::file(&file), value.place()], what);
        history.what_of_several = Some("`pi -c` can resume these, with their own system message and history".into());
        history.fix = Some(NO_SESSION.to_owned());
    }
}
