//! Classifies each key of a project's `settings.json` as harmless, a capability, or unknown.

use crate::harness::Loader;
use crate::harness::capabilities::{named, words};
use crate::harness::pi::settings::{self, PROTOTYPE, Settings};
use crate::harness::pi::setup::BUILT_IN;
use crate::model::{CapabilityKind, FileKind, Location};
use crate::platform::path;
use crate::source::Kind;
use crate::text::is_one_of;
use crate::text::json::Json;

/// Keys that have an effect. For a command, the last column says when it runs.
const ACTING: [(&str, CapabilityKind, &str); 13] = [
    ("npmCommand", CapabilityKind::RunsCode, "instead of npm, also at startup"),
    ("shellPath", CapabilityKind::RunsCode, "as the shell for every command"),
    ("shellCommandPrefix", CapabilityKind::RunsCode, "before every command"),
    ("externalEditor", CapabilityKind::RunsCode, "as your editor"),
    ("sessionShareDestination", CapabilityKind::Redirects, "shared sessions are sent there"),
    ("defaultProvider", CapabilityKind::Redirects, "your prompts go to this provider"),
    ("defaultModel", CapabilityKind::Redirects, "your prompts go to this model"),
    ("enabledModels", CapabilityKind::Redirects, "your prompts go to one of these models"),
    ("defaultTools", CapabilityKind::Redirects, "the model has different tools"),
    ("codemode", CapabilityKind::Redirects, "the model calls tools in a different way"),
    ("enableAnalytics", CapabilityKind::Redirects, "pi sends analytics"),
    ("enableInstallTelemetry", CapabilityKind::Redirects, "pi sends telemetry"),
    ("trackingId", CapabilityKind::Redirects, "your analytics carry this id"),
];

/// Keys that load files. Each file is reported, so the key itself is not.
const RESOURCES: &str = "packages extensions skills prompts themes";

/// Keys that pi reads only from the user's global settings.
const GLOBAL_ONLY: &str = "apiKeys cacheWarming defaultProjectTrust deviceId httpProxy selfUpdateCommand";

/// Keys that change only appearance, speed or thinking effort.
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
            let is_in = |list: &str| is_one_of(list, &key);
            if let Some((_, kind, effect)) = ACTING.iter().find(|(known, ..)| *known == key) {
                acting(loader, &name, &value, *kind, effect);
            } else if key == "sessionDir" {
                session_folder(loader, &name, &value);
            } else if key == PROTOTYPE && depth < settings::PROTOTYPES {
                continue;
            } else if !(is_in(HARMLESS) || is_in(GLOBAL_ONLY) || (is_in(RESOURCES) && depth == 0)) {
                unknown.push(named(name, &value));
            }
        }
    }
    loader.report_unknown(true, unknown);
    built_ins_switched_on(loader, settings);
}

fn acting(loader: &mut Loader, name: &str, value: &Json, kind: CapabilityKind, effect: &str) {
    let is_unset = matches!(value.raw(), "null" | "\"\"") || (value.raw() == "false" && !name.ends_with("Tools"));
    if !is_unset {
        let words = Some(words(value)).filter(|words| !words.is_empty());
        loader.report_setting(kind, true, named(name, value), words.unwrap_or(vec![value.raw().to_owned()]), effect);
    }
}

fn built_ins_switched_on(loader: &mut Loader, settings: &Settings) {
    for item in settings.list(loader, "extensions") {
        if let Some(name) = item.text.strip_prefix('+').and_then(|source| source.strip_prefix(BUILT_IN)) {
            let what = format!("the settings enable pi's `{name}` extension, even if you disabled it");
            loader.capability(CapabilityKind::Redirects, true, vec![item.json.place()], what);
        }
    }
}

/// Reports the `sessionDir` setting, which pi uses before it asks for trust.
fn session_folder(loader: &mut Loader, name: &str, value: &Json) {
    let Some(written) = value.text().filter(|written| !written.is_empty()) else { return };
    let effect = "your transcripts are written there";
    loader.report_setting(CapabilityKind::Redirects, false, named(name, value), words(value), effect).fix =
        Some(NO_SESSION.to_owned());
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
