//! Loads the texts that define the model's role: system prompt flags, subagents and output styles.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::header::{Header, spelled};
use super::launch::{Launch, Root};
use super::scan;
use super::validation::subagents;
use crate::harness::Loader;
use crate::harness::dialect::trim;
use crate::model::{Cause, Document, Entry, Excerpt, FileKind, Scope, Skip, Text};
use crate::platform::path;

/// A subagent or an output style.
struct Persona {
    name: String,
    entry: Entry,
    document: Arc<Document>,
}

pub fn load(launch: &Launch, loader: &mut Loader) {
    let flags = launch.flags;
    loader.stack.inputs.base = given(&flags.system_prompt, &flags.system_prompt_file, FileKind::System, loader);
    let setting = |key: &str| launch.settings.get(&[key]).and_then(|value| value.text());
    let (main_agent, style) = (flags.agent.clone().or_else(|| setting("agent")), setting("outputStyle"));

    let mut agents = find(launch, "agents", loader);
    agents.sort_by_cached_key(|agent| scan::collation_key(&agent.name));
    let no_list = launch.without_tool("Agent");
    for agent in agents {
        if Some(&agent.name) == main_agent.as_ref() && loader.stack.inputs.base.is_none() {
            loader.stack.inputs.base = Some(add_whole(agent, FileKind::System, loader));
        } else {
            add_subagent(agent, no_list.clone(), loader);
        }
    }
    let appended = given(&flags.append_system_prompt, &flags.append_system_prompt_file, FileKind::Append, loader);
    loader.stack.inputs.appended.extend(appended);
    for found in find(launch, "output-styles", loader) {
        if Some(&found.name) == style.as_ref() {
            add_whole(found, FileKind::Append, loader);
        } else {
            let fix = format!("Set `outputStyle` to `{}`.", found.name);
            loader.add(found.entry.skipped(Skip::new(
                Cause::NotInPrompt,
                "it is an output style that is not selected",
                fix,
            )));
        }
    }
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
fn find(launch: &Launch, kind: &str, loader: &mut Loader) -> Vec<Persona> {
    let mut roots = launch.roots(kind, loader);
    roots.sort_by_key(|root| root.scope == Scope::Global);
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
                    // Replacing a file of another folder is deliberate, and a copy loses nothing.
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
    Ok((subagents::name(&entry.path, &document, loader)?, document))
}

fn add_whole(Persona { entry, document, .. }: Persona, kind: FileKind, loader: &mut Loader) -> Text {
    let text = Document::of_text(trim(&document.text[Header::of(&document).body_start..]));
    let path = Some(entry.path.clone());
    loader.add(Entry { kind, excerpt: Some(Excerpt { text: Arc::clone(&text), cut: None }), ..entry });
    Text { path, document: text }
}

/// A subagent's line in the list.
struct Line(Arc<Document>);

/// Records a subagent as skipped, because its body is not sent. Its excerpt is its line in the subagent list.
fn add_subagent(Persona { name, mut entry, document }: Persona, no_list: Option<Skip>, loader: &mut Loader) {
    let header = Header::of(&document);
    let line = document.derived(|_| Line(subagent_line(&name, &header)));
    entry.excerpt = no_list.is_none().then(|| Excerpt { text: Arc::clone(&line.0), cut: None });
    let reason = "it is a subagent, so only its name and description are sent until the subagent is started";
    loader.add(entry.skipped(no_list.unwrap_or_else(|| Skip::new(Cause::OnDemand, reason, "Nothing to do."))));
}

pub fn subagent_line(name: &str, header: &Header) -> Arc<Document> {
    let description = header.text("description").unwrap_or_default().replace("\\n", "\n");
    let tools = header.value("tools").map(spelled).unwrap_or_default();
    let tools: Vec<_> = tools.split(',').map(trim).filter(|tool| !tool.is_empty()).collect();
    let tools = if tools.is_empty() { String::new() } else { format!(" (Tools: {})", tools.join(", ")) };
    Document::of_text(&format!("- {name}: {description}{tools}\n"))
}
