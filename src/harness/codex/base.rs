//! Loads the texts that come from settings: the base prompt, and the developer instructions that follow it.

use std::sync::Arc;

use super::config::Config;
use super::layer::Setting;
use super::setup::Setup;
use crate::harness::Loader;
use crate::model::{Document, Entry, FileKind, Scope, Text};
use crate::source::{Chooser, Kind, ReadError};

pub const FILE: &str = "model_instructions_file";
pub const INLINE: &str = "instructions";
pub const DEVELOPER: &str = "developer_instructions";

pub fn load(setup: &Setup, loader: &mut Loader, config: &Config) {
    loader.stack.inputs.base = match config.get(FILE) {
        Some(setting) => from_file(setup, loader, setting),
        None => config.get(INLINE).and_then(|setting| inline(loader, INLINE, setting, FileKind::System)),
    };
    let developer = config.get(DEVELOPER).filter(|setting| setting.text() != Some(""));
    let developer = developer.and_then(|setting| inline(loader, DEVELOPER, setting, FileKind::Append));
    loader.stack.inputs.appended.extend(developer);
}

fn from_file(setup: &Setup, loader: &mut Loader, setting: Setting) -> Option<Text> {
    let file = setting.path(setup.home())?;
    if let Some(place) = setting.place().filter(|_| setting.layer.scope == Scope::Project) {
        loader.note_credentials("setting", || place, &file);
    }
    if loader.is_out_of_sight(setting.text()?, &file) || loader.probe(&file, FileKind::System) == Kind::Outside {
        return None;
    }
    let read = if loader.disk.exists(&file) { loader.read(&file) } else { loader.disk.read(&file) };
    let fault = match read {
        Err(ReadError::Failed(cause)) => cause,
        Err(_) => return None,
        Ok(document) => match (document.misencoding, document.with_bom().text.trim()) {
            (Some(misencoding), _) => format!("it is {misencoding}"),
            (None, "") => "it is empty".to_owned(),
            (None, text) => {
                let text = Document::of_text(text);
                let entry = loader.entry(&file, FileKind::System, setting.layer.scope).holding(Some(document));
                let origin = loader.disk.origin(&file, chooser(loader, setting));
                loader.add(Entry { origin, ..entry }.sent_as(Arc::clone(&text)));
                return Some(Text { path: Some(file), document: text });
            }
        },
    };
    let cause = format!("`{FILE}` is set to {}, but {fault}", loader.show(&file));
    loader.refuse(
        setting.place(),
        cause,
        "Use a non-empty UTF-8 file. A relative path starts at the config file's folder.",
    );
    None
}

fn chooser(loader: &Loader, setting: Setting) -> Chooser {
    setting.layer.file.as_ref().map_or(Chooser::User, |(config, _)| loader.disk.chooser_in(config, Chooser::User))
}

fn inline(loader: &mut Loader, key: &str, setting: Setting, kind: FileKind) -> Option<Text> {
    let text = Document::of_text(setting.text()?);
    let path = setting.layer.file.as_ref().map(|(file, _)| file.clone());
    if let Some(file) = &path {
        let entry = loader.entry(file, kind, setting.layer.scope).holding(in_place(key, setting));
        let origin = loader.disk.origin(file, Chooser::User);
        loader.add(Entry { origin, ..entry }.sent_as(Arc::clone(&text)));
    }
    Some(Text { path, document: text })
}

/// The text of `instructions` and of `developer_instructions` in one config file.
struct InPlace([(&'static str, Option<Arc<Document>>); 2]);

/// A setting's text, padded to keep its line numbers. The rest of the file is left out, as it may contain secrets.
pub fn in_place(key: &str, setting: Setting) -> Option<Arc<Document>> {
    let (_, file) = setting.layer.file.as_ref()?;
    let padded = |key: &str| {
        let setting = setting.layer.get(key)?;
        let line = file.line_at(setting.node.span.start);
        // TOML drops a line break that directly follows the opening quotes of a multi-line string.
        let opening = file.text[file.line_span(line)].trim_end();
        let starts_below =
            (opening.ends_with("\"\"\"") || opening.ends_with("'''")) && file.line_at(setting.node.span.end) > line;
        Some(Document::of_text(&("\n".repeat(line - usize::from(!starts_below)) + setting.text()?)))
    };
    let texts = file.derived(|_| InPlace([INLINE, DEVELOPER].map(|key| (key, padded(key)))));
    texts.0.iter().find(|(known, _)| *known == key)?.1.clone()
}
