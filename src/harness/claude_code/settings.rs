//! Reads Claude Code's settings files, from lowest to highest priority.

use std::sync::Arc;

use super::flags::Flags;
use super::layout::{self, Layout};
use super::setup::User;
use super::validation;
use crate::harness::Loader;
use crate::model::{Document, FileKind, Location, MisreadingKind, Purpose, Scope};
use crate::platform::path;
use crate::source::Kind;
use crate::text::json::{Json, SyntaxError};

const FLAG: &str = "--settings";

/// Reading this many bytes costs one step of the work limit. The settings are read again for each folder.
const BYTES_PER_STEP: usize = 64;

#[derive(Default)]
pub struct Settings {
    /// The top-level keys of all valid settings files, each with its value and the scope of its file.
    members: Vec<(String, Json, Scope)>,
}

impl Settings {
    pub fn read(flags: &Flags, user: Option<&User>, layout: &Layout, loader: &mut Loader) -> Self {
        let mut settings = Self::default();
        let own = user.map(|user| path::join(&user.config, "settings.json")).filter(|_| flags.has_source("user"));
        let project = project_files(loader.cwd, layout).filter(|(_, source)| flags.has_source(source));
        let project = project.map(|(file, _)| (file, Scope::Project)).filter(|(file, _)| Some(file) != own.as_ref());
        for (file, scope) in own.iter().map(|file| (file.clone(), Scope::Global)).chain(project) {
            settings.add(read_object(loader, &file), scope, loader);
        }
        if let Some(given) = &flags.settings {
            settings.add(read_flag(loader, given), Scope::Flag, loader);
        }
        if let Some(user) = user {
            let managed = read_object(loader, &path::join(user.managed, "managed-settings.json"));
            settings.add(managed, Scope::Global, loader);
        }
        settings
    }

    fn add(&mut self, json: Option<Json>, scope: Scope, loader: &mut Loader) {
        let members =
            json.filter(|json| validation::check_settings(json, loader)).map(|json| json.members()).unwrap_or_default();
        self.members.extend(members.into_iter().map(|(key, value)| (key, value, scope)));
    }

    /// The value at this key path in each settings file, highest priority first.
    pub fn all(&self, keys: &[&str]) -> impl Iterator<Item = (Json, Scope)> {
        let found = self.members.iter().rev().filter(|(key, ..)| key == keys[0]);
        found.filter_map(|(_, top, scope)| {
            Some((keys[1..].iter().try_fold(top.clone(), |at, key| at.get(key))?, *scope))
        })
    }

    pub fn get(&self, keys: &[&str]) -> Option<Json> {
        self.all(keys).next().map(|(value, _)| value)
    }

    /// The items of the list at this key path, from all settings files.
    pub fn items(&self, keys: &[&str]) -> Vec<Json> {
        self.all(keys).flat_map(|(list, _)| list.items().unwrap_or_default()).collect()
    }

    pub fn number(&self, key: &str) -> Option<f64> {
        self.get(&[key])?.raw().parse().ok()
    }
}

/// The project's settings files when starting in `cwd`, each with its name in `--setting-sources`.
pub fn project_files(cwd: &str, layout: &Layout) -> impl Iterator<Item = (String, &'static str)> + use<> {
    let local = |folder: &str| (layout::inside(folder, "settings.local.json"), "local");
    let shared = (layout::inside(cwd, "settings.json"), "project");
    [shared, local(cwd)].into_iter().chain((layout.main != cwd).then(|| local(&layout.main)))
}

/// Reads a file that contains a JSON object. It may contain secrets, so its lines are never quoted.
pub fn read_object(loader: &mut Loader, file: &str) -> Option<Json> {
    if matches!(loader.probe(file, FileKind::Settings), Kind::Missing | Kind::Outside) {
        return None;
    }
    let mut document = loader.read(file).ok()?;
    // Settings may also be UTF-16LE, as PowerShell writes it.
    if let Some(bytes @ [0xFF, 0xFE, ..]) = document.undecoded.as_deref().filter(|_| path::name(file) != ".mcp.json") {
        document = Arc::new(Document::decode_by_mark(bytes));
    }
    loader.consult(file, Purpose::Settings);
    if document.text.trim().is_empty() || !loader.spend(document.text.len() / BYTES_PER_STEP, || Location::file(file)) {
        return None;
    }
    let report = |SyntaxError { cause, place }| {
        let message = format!("claude-code ignores this whole file, because {cause}");
        let fix = "Make it one strict JSON object, saved as UTF-8.";
        let is_settings = path::name(file).contains("settings");
        let kind = if is_settings { MisreadingKind::VoidSettings } else { MisreadingKind::BrokenSettings };
        loader.misreading(kind, vec![place.unquoted()], message, fix);
    };
    Json::parse_object(file, &document).map_err(report).ok()
}

fn read_flag(loader: &mut Loader, given: &str) -> Option<Json> {
    let (file, fix) = (path::resolve(loader.cwd, given), "Give a JSON object, or a file that contains one.");
    if given.trim_start().starts_with('{') {
        let parsed = Json::parse(FLAG, &Document::of_text(given));
        return parsed.map_err(|error| loader.refuse(None, format!("in {FLAG}, {}", error.cause), fix)).ok();
    }
    if !loader.disk.exists(&file) {
        loader.refuse(None, format!("{FLAG} names {given}, which does not exist"), fix);
    }
    read_object(loader, &file)
}
