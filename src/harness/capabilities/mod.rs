//! The parts of an audit that agents have in common: hooks, MCP servers, variables and unknown keys.

pub mod files;
pub mod hooks;
pub mod mcp;
pub mod plugin_files;
pub mod unknown_files;
pub mod variables;

use std::sync::Arc;

use super::Loader;
use crate::limits;
use crate::model::{Capability, CapabilityKind, Document, FileKind, Location, Purpose, Scope, Trigger};
use crate::text::is_one_of;
use crate::text::json::Json;

/// A value in a settings file of any format.
pub trait Value: Clone {
    /// The keys and values of a table. Empty if this value is not a table.
    fn members(&self) -> Vec<(String, Self)>;
    fn items(&self) -> Option<Vec<Self>>;
    /// A string, a number or a boolean, as text.
    fn scalar(&self) -> Option<String>;
    fn places(&self) -> Vec<Location>;

    fn get(&self, key: &str) -> Option<Self> {
        self.members().into_iter().find(|(name, _)| name == key).map(|(_, value)| value)
    }
}

impl Value for Json {
    fn members(&self) -> Vec<(String, Self)> {
        self.members()
    }

    fn items(&self) -> Option<Vec<Self>> {
        self.items()
    }

    fn scalar(&self) -> Option<String> {
        self.text().or_else(|| (!self.raw().starts_with(['{', '[', 'n'])).then(|| self.raw().to_owned()))
    }

    fn places(&self) -> Vec<Location> {
        vec![self.place()]
    }
}

/// Returns a scalar or the items of a list as strings. For a table it returns only the keys, because the values may be
/// secrets.
pub fn words(value: &impl Value) -> Vec<String> {
    match value.items() {
        Some(items) => items.iter().map(|item| item.scalar().unwrap_or_else(|| "…".to_owned())).collect(),
        None => value.scalar().into_iter().chain(value.members().into_iter().map(|(key, _)| key)).collect(),
    }
}

/// The words of a table's `command` and `args`.
pub fn command_line(table: &impl Value) -> Vec<String> {
    ["command", "args"].iter().filter_map(|key| table.get(key)).flat_map(|value| words(&value)).collect()
}

/// Whether this is a key that people use for a comment, since JSON has none.
pub fn is_comment(key: &str) -> bool {
    let word = key.trim_start_matches(['_', '$']);
    key.starts_with("//") || is_one_of("comment description", key) || (word != key && word.starts_with("comment"))
}

/// A key, a rule or a name, with its place.
pub type Named = (String, Vec<Location>);

pub fn named(name: impl Into<String>, value: &impl Value) -> Named {
    (name.into(), value.places())
}

impl Loader<'_> {
    /// Reads a settings file that does not affect the prompt, and records that it was read.
    pub fn read_side_file(&mut self, file: &str) -> Option<Arc<Document>> {
        if !self.exists(file, FileKind::Settings) {
            return None;
        }
        self.consult(file, Purpose::Settings);
        self.peek(file)
    }

    /// Reports a setting with its value. If the setting runs code, the value is the command.
    pub fn report_setting(
        &mut self,
        kind: CapabilityKind,
        gated: bool,
        (key, places): Named,
        words: Vec<String>,
        effect: &str,
    ) -> &mut Capability {
        let capability = self.capability(kind, gated, places, "").started_by(Trigger::Setting, &key);
        if kind == CapabilityKind::RunsCode {
            (capability.commands, capability.condition) = (vec![words], effect.to_owned());
        } else {
            (capability.values, capability.what) = (words, effect.to_owned());
        }
        capability
    }

    /// Reports one capability that lists all the members. Does nothing if there are none.
    pub fn report_list(
        &mut self,
        kind: CapabilityKind,
        gated: bool,
        members: Vec<Named>,
        what: &str,
    ) -> Option<&mut Capability> {
        if members.is_empty() {
            return None;
        }
        let (values, places): (_, Vec<_>) = members.into_iter().unzip();
        let places = places.into_iter().flatten().take(limits::FINDINGS_PER_FILE).collect();
        let capability = self.capability(kind, gated, places, what);
        capability.values = values;
        Some(capability)
    }

    /// Reports unknown keys, because they may not be harmless. Their values are not shown, because they may be secrets.
    pub fn report_unknown(&mut self, gated: bool, keys: Vec<Named>) {
        let what = "pi-inspect cannot tell what these settings do";
        if let Some(capability) = self.report_list(CapabilityKind::UnknownSetting, gated, keys, what) {
            capability.is_uncertain = true;
        }
    }

    /// Reports a setting whose text is sent to a model, and records that text so that the lint rules check it.
    pub fn report_text(&mut self, gated: bool, value: &impl Value, what: &str) -> &mut Capability {
        let (places, text) = (value.places(), Document::of_text(&words(value).join(" ")));
        let entry = places.first().map(|at| self.entry(&at.path, FileKind::Other, Scope::Project).holding(Some(text)));
        let capability = self.capability(CapabilityKind::Provides, gated, places, what);
        capability.prompt_text = entry.map(Box::new);
        capability
    }
}
