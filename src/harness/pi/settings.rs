//! `settings.json`, global and per project.

use super::setup::Pi;
use super::version::Feature;
use crate::harness::Loader;
use crate::model::{FileKind, Location, MisreadingKind, Purpose, Scope};
use crate::platform::{self, path};
use crate::source::Kind;
use crate::text::json::{Json, SyntaxError};

/// When pi merges a project's settings, assigning this key sets the JavaScript prototype of the result.
pub const PROTOTYPE: &str = "__proto__";

/// How many nested `__proto__` objects take effect. pi's merge also copies the first one, which sets a second
/// prototype.
pub const PROTOTYPES: usize = 2;

pub struct Settings {
    pub scope: Scope,
    /// The folder that contains the file. Relative paths in the file start here.
    pub base: String,
    json: Option<Json>,
    /// Whether this file stops the merged settings from inheriting keys through `__proto__`.
    ends_inheritance: bool,
}

/// The active settings. The project's settings are included only if it is trusted.
pub struct Scopes {
    pub global: Option<Settings>,
    pub project: Option<Settings>,
}

/// One string from a list, with its location in the file.
#[derive(Clone)]
pub struct Item {
    pub text: String,
    pub json: Json,
}

impl Scopes {
    pub fn global(pi: &Pi, loader: &mut Loader) -> Self {
        Self {
            global: pi.agent_dir(loader.cwd).map(|base| Settings::read(pi, loader, Scope::Global, base)),
            project: None,
        }
    }

    pub fn add_project(&mut self, pi: &Pi, loader: &mut Loader) {
        self.project = Some(Settings::read(pi, loader, Scope::Project, pi.project_dir(loader.cwd)));
    }

    /// The project's settings, then the global settings.
    pub fn iter(&self) -> impl Iterator<Item = &Settings> {
        self.project.iter().chain(&self.global)
    }

    /// The value of a key in the merged settings.
    pub fn get(&self, key: &str) -> Option<Json> {
        if let Some(own) = self.iter().find_map(|settings| settings.get(key)) {
            return Some(own);
        }
        let project = self.project.as_ref().filter(|_| !self.iter().any(|settings| settings.ends_inheritance))?;
        project.with_prototypes().find_map(|object| object.get(key))
    }
}

impl Settings {
    fn read(pi: &Pi, loader: &mut Loader, scope: Scope, base: String) -> Self {
        let file = path::join(&base, "settings.json");
        let json = read_object(loader, &file).filter(|_| {
            let lockable =
                loader.disk.is_sealed() || !std::path::Path::new(&base).exists() || platform::is_writable(&base);
            if !lockable {
                let message =
                    "pi ignores this whole file, because it cannot create a lock file in this read-only folder";
                loader.misreading(
                    MisreadingKind::BrokenSettings,
                    vec![Location::file(&file)],
                    message,
                    "Make the folder writable.",
                );
            }
            lockable
        });
        let has = |key: &str| json.as_ref().is_some_and(|json| json.get(key).is_some());
        // Two things prevent inheritance. A global `__proto__` becomes a plain key, so the project's only overwrites
        // it. And to merge `defaultTools`, pi copies the result without its prototype.
        let ends_inheritance = (scope == Scope::Global && has(PROTOTYPE))
            || (pi.has(Feature::DefaultToolModifiers) && has("defaultTools"));
        Self { scope, base, json, ends_inheritance }
    }

    /// The file's top-level object, then the nested `__proto__` objects that the merged settings inherit from.
    pub fn with_prototypes(&self) -> impl Iterator<Item = Json> {
        std::iter::successors(self.json.clone(), |object| object.get(PROTOTYPE)).take(1 + PROTOTYPES)
    }

    pub fn get(&self, key: &str) -> Option<Json> {
        let value = self.json.as_ref()?.get(key)?;
        if key == "skills" && value.is_object() {
            // Early releases used an object here, which pi still converts.
            return value.get("customDirectories").filter(|folders| folders.items().is_some());
        }
        Some(value)
    }

    pub fn list(&self, loader: &mut Loader, key: &str) -> Vec<Item> {
        let Some(value) = self.get(key).filter(|value| !value.is_null()) else { return Vec::new() };
        if value.text().is_some_and(|text| text.contains('/')) {
            let cause = format!(
                "`{key}` is a string instead of a list, so pi treats each character as a path, and `/` makes it \
                 search the whole disk"
            );
            loader.over_limit(value.place(), cause, "Put the string in square brackets.");
            return Vec::new();
        }
        strings(loader, key, &value)
    }
}

/// pi reads `sessionDir` from the project's settings before it asks for trust, so a named pipe there always hangs it.
pub fn read_before_trust(pi: &Pi, loader: &mut Loader) {
    let file = path::join(&pi.project_dir(loader.cwd), "settings.json");
    if loader.disk.kind(&file) == Kind::Special {
        // The loader records the failure.
        let _ = loader.read(&file);
    }
}

/// A config file's top-level object. If pi would ignore the file, records why and returns `None`.
pub fn read_object(loader: &mut Loader, file: &str) -> Option<Json> {
    if matches!(loader.probe(file, FileKind::Settings), Kind::Missing | Kind::Outside) {
        return None;
    }
    loader.consult(file, Purpose::Settings);
    let document = loader.read(file).ok().filter(|document| !document.text.is_empty())?;
    let SyntaxError { cause, place } = match Json::parse_object(file, &document) {
        Ok(json) => return Some(json),
        Err(error) => error,
    };
    // The line may contain a server's access token, so do not quote it.
    let (kind, place) = match path::name(file) {
        "mcp.json" => (MisreadingKind::BrokenSettings, place.unquoted()),
        _ => (MisreadingKind::VoidSettings, place),
    };
    let fix = "Save it as one strict JSON object in UTF-8, without comments or trailing commas.";
    loader.misreading(kind, vec![place], format!("pi ignores this whole file: {cause}"), fix);
    None
}

/// Reads a list as pi does, without type checks: a string yields its characters, and other values stop pi.
pub fn strings(loader: &mut Loader, key: &str, value: &Json) -> Vec<Item> {
    if let Some(text) = value.text() {
        let message = format!("`{key}` is a string instead of a list, so pi treats each character as an entry");
        loader.misreading(
            MisreadingKind::BrokenSettings,
            vec![value.place()],
            message,
            "Put the string in square brackets.",
        );
        let mut seen = rustc_hash::FxHashSet::default();
        return text
            .chars()
            .filter(|letter| seen.insert(*letter))
            .map(|letter| Item { text: letter.into(), json: value.clone() })
            .collect();
    }
    let items =
        value.items().and_then(|items| items.into_iter().map(|json| Some(Item { text: json.text()?, json })).collect());
    items.unwrap_or_else(|| {
        refuse_type(loader, key, value);
        Vec::new()
    })
}

pub fn refuse_type(loader: &mut Loader, key: &str, value: &Json) {
    loader.refuse(Some(value.place()), format!("`{key}` is not a list of strings"), "Write it as [\"one\", \"two\"].");
}
