//! Loads the texts that define the model's role: system prompt flags, subagents and output styles.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::header::Header;
use super::launch::{Launch, Root, is_yes};
use super::plugins::Part;
use super::plugins::installed::Installed;
use super::{render, scan, validation};
use crate::harness::Loader;
use crate::harness::dialect::trim;
use crate::model::{Cause, Document, Entry, FileKind, Scope, Skip, Text};
use crate::platform::path;

/// A subagent or an output style.
pub struct Persona {
    pub name: String,
    pub entry: Entry,
    pub document: Arc<Document>,
}

pub fn load_given_prompt(launch: &Launch, loader: &mut Loader) {
    let flags = launch.flags;
    loader.stack.inputs.base = given(&flags.system_prompt, &flags.system_prompt_file, FileKind::System, loader);
}

pub fn load_additions(launch: &Launch, loader: &mut Loader) {
    let flags = launch.flags;
    let appended = given(&flags.append_system_prompt, &flags.append_system_prompt_file, FileKind::Append, loader);
    loader.stack.inputs.appended.extend(appended);
    load_style(launch, loader);
}

/// Loads the output style: the first one that a plugin forces, or else the one that `outputStyle` names.
fn load_style(launch: &Launch, loader: &mut Loader) {
    let (mut styles, mut forced) = (find(launch, "output-styles", loader), Vec::new());
    for installed in &launch.plugins {
        for part in &installed.styles {
            let Some((entry, document)) = read_part(installed, part, loader) else { continue };
            let header = Header::of(&document);
            let name =
                header.text("name").unwrap_or_else(|| part.name.rsplit(':').next().unwrap_or_default().to_owned());
            let name = installed.prefixed(&name);
            // Two marketplaces can have plugins with the same name. The later plugin's style replaces the earlier one.
            forced.retain(|(index, _): &(usize, _)| styles[*index].name != name);
            if header.text("force-for-plugin").is_some_and(|word| is_yes(&word)) {
                forced.push((styles.len(), &installed.id));
            }
            styles.push(Persona { name, entry, document });
        }
    }
    let forced = forced.first().copied();
    let setting = launch.settings.get(&["outputStyle"]).and_then(|value| value.text());
    let chosen = styles.iter().rposition(|style| Some(&style.name) == setting.as_ref());
    for (index, Persona { name, entry, .. }) in styles.into_iter().enumerate() {
        if Some(index) == forced.map(|(index, _)| index).or(chosen) {
            let text = add_body(entry, FileKind::Append, None, loader);
            loader.stack.inputs.extras.push((render::STYLE, text));
        } else if let Some((_, plugin)) = forced {
            let reason = format!("the plugin {plugin} forces its own output style");
            let cause = if Some(index) == chosen { Cause::Replaced } else { Cause::NotInPrompt };
            loader.add(entry.skipped(Skip::new(cause, reason, "Set that plugin to false under `enabledPlugins`.")));
        } else {
            let fix = format!("Set `outputStyle` to `{name}`.");
            loader.add(entry.skipped(Skip::new(Cause::NotInPrompt, "it is an output style that is not selected", fix)));
        }
    }
}

/// Reads a plugin's subagent or output style, or records why it does not load.
pub fn read_part(installed: &Installed, part: &Part, loader: &mut Loader) -> Option<(Entry, Arc<Document>)> {
    let entry = loader.entry(&part.file, FileKind::Template, installed.scope);
    let read = |loader: &mut Loader| loader.read(&part.file).map_err(|error| Skip::unreadable(&error));
    match installed.off.clone().map_or_else(|| read(loader), Err) {
        Ok(document) => return Some((entry.holding(Some(Arc::clone(&document))), document)),
        Err(skip) => loader.add(entry.skipped(skip)),
    }
    None
}

fn given(text: &Option<String>, file: &Option<String>, kind: FileKind, loader: &mut Loader) -> Option<Text> {
    let Some(written) = file else {
        return text.as_deref().map(|text| Text { path: None, document: Document::of_text(text) });
    };
    let file = path::resolve(loader.cwd, written);
    let unreadable = |error| format!("{written} cannot be read: {error}");
    let document = loader
        .read(&file)
        .map_err(|error| loader.refuse(None, unreadable(error), "Give the path of a readable file."))
        .ok()?;
    loader.add(loader.entry(&file, kind, Scope::Flag).holding(Some(Arc::clone(&document))));
    Some(Text { path: Some(file), document })
}

/// Finds subagents or output styles. For each name, the nearest project file wins over the user's file.
pub fn find(launch: &Launch, kind: &str, loader: &mut Loader) -> Vec<Persona> {
    let mut roots = launch.roots(kind, loader);
    // An added folder gives subagents, but no output styles.
    roots.retain(|root| kind == "agents" || root.scope != Scope::Flag);
    // A subagent from outside the trusted folder cannot replace the user's.
    let is_last = |root: &Root| kind == "agents" && launch.is_outside_trust(&root.folder, root.scope, loader);
    roots.sort_by_key(|root| (is_last(root), root.scope == Scope::Global));
    let (mut found, mut names) = (Vec::new(), FxHashSet::default());
    for root in &roots {
        let first_of_root = found.len();
        for file in
            scan::files_below(loader, &root.folder, FileKind::Template).iter().filter(|file| file.ends_with(".md"))
        {
            let mut entry = loader.entry(file, FileKind::Template, root.scope);
            match read(&mut entry, root, kind == "agents", loader) {
                Ok((name, document)) if names.insert(name.clone()) => found.push(Persona { name, entry, document }),
                Ok((name, document)) => {
                    let reason = format!("another file has the same name `{name}`, and takes priority");
                    let skip = Skip::new(Cause::Replaced, reason, "Give it another `name`.");
                    // Overriding a file from another folder is usually deliberate, and overriding an identical file
                    // loses nothing.
                    let is_rival = |first: &Persona| first.name == name && first.document.text != document.text;
                    loader.add(entry.skipped(Skip { is_lost: found[first_of_root..].iter().any(is_rival), ..skip }));
                }
                Err(skip) => loader.add(entry.skipped(skip)),
            }
        }
    }
    found
}

fn read(entry: &mut Entry, root: &Root, is_agent: bool, loader: &mut Loader) -> Result<(String, Arc<Document>), Skip> {
    if let Some(off) = &root.off {
        return Err(off.clone());
    }
    let document = loader.read(&entry.path).map_err(|error| Skip::unreadable(&error))?;
    entry.document = Some(Arc::clone(&document));
    let header = Header::of(&document);
    let name = header.text("name");
    if !is_agent {
        return Ok((name.unwrap_or_else(|| path::name(&entry.path).trim_end_matches(".md").to_owned()), document));
    }
    Ok((validation::subagents::name(&entry.path, &document, loader)?, document))
}

/// Records that the text after the frontmatter is sent. `plugin` is the folder of the file's plugin, which the text can
/// refer to through a variable.
pub fn add_body(entry: Entry, kind: FileKind, plugin: Option<&str>, loader: &mut Loader) -> Text {
    let body = entry.document.as_ref().map_or("", |document| trim(&document.text[Header::of(document).body_start..]));
    let text = match plugin {
        Some(folder) => Document::of_text(&body.replace("${CLAUDE_PLUGIN_ROOT}", &path::forward_slashes(folder))),
        None => Document::of_text(body),
    };
    let path = Some(entry.path.clone());
    loader.add(Entry { kind, ..entry }.sent_as(Arc::clone(&text)));
    Text { path, document: text }
}
