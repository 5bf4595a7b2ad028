//! The settings whose values Claude Code sends to the model: `attribution` and `language`.

use super::launch::Launch;
use super::render;
use crate::harness::Loader;
use crate::model::{Document, Scope, Text};

pub fn load(launch: &Launch, loader: &mut Loader) {
    if launch.flags.plain_mode() == Some("--bare") {
        return;
    }
    // `attribution` is about commits, so it is sent only if the model has the Bash tool.
    if launch.without_tool("Bash").is_none() {
        for key in ["commit", "pr"] {
            let escape = |text: &str| text.replace("</system-reminder", "&lt;/system-reminder");
            add(render::ATTRIBUTION, &["attribution", key], escape, launch, loader);
        }
    }
    add(render::LANGUAGE, &["language"], |text| text.replace('<', "&lt;").replace('>', "&gt;"), launch, loader);
}

fn add(part: &'static str, keys: &[&str], escape: fn(&str) -> String, launch: &Launch, loader: &mut Loader) {
    let Some((value, scope)) = launch.settings.all(keys).next() else { return };
    let Some(text) = value.text().filter(|text| !text.is_empty()) else { return };
    let path = Some(value.place().path).filter(|file| scope != Scope::Flag || loader.disk.exists(file));
    if let Some(file) = &path {
        loader.partly_sent(
            file,
            scope,
            "its settings apply, but only the text of `attribution` and `language` is sent",
        );
    }
    loader.stack.inputs.extras.push((part, Text { path, document: Document::of_text(&escape(&text)) }));
}
