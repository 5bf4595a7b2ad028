//! Builds the list of subagents, and applies the one that the session starts as.

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexMap;
use serde_json::Value;

use super::agent_tools::{Chosen, Tools, is_tool};
use super::header::{Header, spelled};
use super::launch::Launch;
use super::personas::{self, Persona};
use super::plugins::installed::Installed;
use super::skills::is_format;
use super::{memory, render, scan};
use crate::harness::Loader;
use crate::harness::dialect::{is_space, trim};
use crate::model::{Cause, Document, Entry, Excerpt, FileKind, Scope, Skip, Text};
use crate::text::json::Json;

const BUILT_IN: [&str; 4] = ["Explore", "Plan", "general-purpose", "statusline-setup"];

struct Subagent {
    description: String,
    tools: Tools,
    /// Where the subagent keeps its notes: `user`, `project` or `local`.
    memory: Option<String>,
    initial_prompt: Option<String>,
    source: Source,
}

enum Source {
    /// The subagent's file, and the folder of its plugin if it has one.
    File(Box<Entry>, Option<String>),
    /// The prompt that `--agents` gives.
    Flag(String),
}

pub fn load(launch: &mut Launch, loader: &mut Loader) {
    let mut all = IndexMap::<String, _>::new();
    for installed in &launch.plugins {
        add_of_plugin(installed, &mut all, loader);
    }
    for Persona { name, entry, document } in personas::find(launch, "agents", loader) {
        let is_taken = || BUILT_IN.contains(&&*name) || all.keys().any(|other| other.ends_with(&format!(":{name}")));
        if launch.is_outside_trust(&entry.path, entry.scope, loader) && is_taken() {
            let reason = format!("it is outside the trusted folder, and another subagent has the name `{name}`");
            loader.add(entry.skipped(Skip::new(Cause::Replaced, reason, "Give it another `name`.")));
            continue;
        }
        let header = Header::of(&document);
        let description = header.text("description").unwrap_or_default().replace("\\n", "\n");
        all.insert(name, Subagent::new(description, &|key| header.value(key), Source::File(entry.into(), None)));
    }
    add_given(launch, &mut all, loader);
    if memory::switched_off(launch).is_none() {
        all.values_mut().for_each(Subagent::add_memory_tools);
    }
    // Names that are not ASCII come last, in JavaScript's plain order.
    all.sort_by_cached_key(|name, _| match name.is_ascii() {
        true => (None, scan::collation_key(name)),
        false => (Some(name.encode_utf16().collect::<Vec<_>>()), Default::default()),
    });

    if let Some((name, subagent)) = wanted(launch, loader).and_then(|wanted| {
        all.get_key_value(&wanted).or_else(|| all.iter().find(|(name, _)| name.ends_with(&format!(":{wanted}"))))
    }) {
        start_as(name, subagent, launch, loader);
        launch.chosen = Some(Chosen { name: name.clone(), tools: subagent.tools.clone(), file: subagent.file() });
    }
    let no_list = launch.without_tool("Agent");
    for (name, subagent) in all {
        let unlisted = no_list.clone().or_else(|| denied(&name, launch));
        let line = unlisted.is_none().then(|| Document::of_text(&subagent.line(&name)));
        let listed = line.clone().map(|document| (render::SUBAGENTS, Text { path: subagent.file(), document }));
        loader.stack.inputs.extras.extend(listed);
        // The file is recorded as skipped, because its body is not sent. Its excerpt is the subagent's line in the
        // list.
        if let Source::File(entry, _) = subagent.source
            && loader.stack.inputs.base.as_ref().is_none_or(|base| base.path.as_ref() != Some(&entry.path))
        {
            let reason = "it is a subagent, so only its name and description are sent until the subagent is started";
            let skip = unlisted.unwrap_or_else(|| Skip::on_demand(reason));
            loader.add(Entry { excerpt: line.map(|text| Excerpt { text, cut: None }), ..entry.skipped(skip) });
        }
    }
}

fn add_of_plugin(installed: &Installed, all: &mut IndexMap<String, Subagent>, loader: &mut Loader) {
    for part in &installed.subagents {
        let Some((entry, document)) = personas::read_part(installed, part, loader) else { continue };
        let source = Source::File(entry.into(), Some(installed.plugin.root.clone()));
        let (name, subagent) = Subagent::of_plugin(&installed.plugin.name, &part.name, &document, source);
        replace(all, name, subagent, "a later file of the plugin", loader);
    }
}

/// The line that a plugin's subagent would have in the list.
pub fn line_in_plugin(plugin: &str, part: &str, document: &Document) -> Arc<Document> {
    let (name, mut subagent) = Subagent::of_plugin(plugin, part, document, Source::Flag(String::new()));
    subagent.add_memory_tools();
    Document::of_text(&subagent.line(&name))
}

fn add_given(launch: &Launch, all: &mut IndexMap<String, Subagent>, loader: &mut Loader) {
    let Some(given) = launch.flags.agents.as_ref().filter(|_| launch.flags.plain_mode().is_none()) else { return };
    let Ok(Value::Object(given)) = serde_json::from_str(given) else {
        return loader.caveat("--agents is not a JSON object, so the subagents that it adds are not shown.");
    };
    for (name, fields) in given {
        let text = |key: &str| fields.get(key).map(spelled).unwrap_or_default();
        let subagent = Subagent::new(text("description"), &|key| fields.get(key), Source::Flag(text("prompt")));
        replace(all, name, subagent, "a subagent in --agents", loader);
    }
}

fn replace(all: &mut IndexMap<String, Subagent>, name: String, subagent: Subagent, by: &str, loader: &mut Loader) {
    if let Some(Source::File(entry, _)) = all.insert(name.clone(), subagent).map(|old| old.source) {
        let reason = format!("{by} has the same name `{name}`, and takes priority");
        loader.add(entry.skipped(Skip::new(Cause::Replaced, reason, "Give it another `name`.")));
    }
}

/// The subagent that the session should start as, if a flag, a setting or a plugin names one.
fn wanted(launch: &Launch, loader: &mut Loader) -> Option<String> {
    let is_trusted = |(value, scope): &(Json, Scope)| !launch.is_outside_trust(&value.place().path, *scope, loader);
    let by_user = launch.flags.agent.clone().or_else(|| launch.settings.all(&["agent"]).find(is_trusted)?.0.text());
    by_user.or_else(|| {
        let mut plugins = launch.plugins.iter().rev().filter(|installed| installed.off.is_none());
        plugins.find_map(|installed| installed.plugin.settings(loader).iter().find_map(|table| table.text_at("agent")))
    })
}

fn start_as(name: &str, subagent: &Subagent, launch: &Launch, loader: &mut Loader) {
    if let Some(prompt) = &subagent.initial_prompt {
        let text = Text { path: subagent.file(), document: Document::of_text(prompt) };
        loader.stack.inputs.extras.push((render::INITIAL_PROMPT, text));
    }
    if loader.stack.inputs.base.is_some() {
        return;
    }
    loader.stack.inputs.base = Some(match &subagent.source {
        Source::Flag(prompt) => Text { path: None, document: Document::of_text(prompt) },
        Source::File(entry, plugin) => {
            personas::add_body((**entry).clone(), FileKind::System, plugin.as_deref(), loader)
        }
    });
    if let Some(scope) = &subagent.memory {
        memory::load_for_subagent(name, scope, launch, loader);
    }
}

fn denied(name: &str, launch: &Launch) -> Option<Skip> {
    let rules = [format!("Agent({name})"), format!("Task({name})")];
    if rules.iter().any(|rule| launch.flags.disallows(rule)) {
        return Some(Skip::new(Cause::Disabled, "--disallowedTools names it", "Take it out of --disallowedTools."));
    }
    if let Some(rule) = rules.iter().find_map(|rule| launch.deny_rule(rule)) {
        return Some(Skip::new(Cause::Disabled, "a deny rule hides this subagent", "Remove the rule.").by(rule));
    }
    let chosen = launch.chosen.as_ref()?;
    let lists = chosen.tools.allowed.iter().filter(|tool| is_tool(tool, "Agent"));
    let lists: Vec<_> = lists.filter_map(|tool| tool.split_once('(')?.1.strip_suffix(')')).collect();
    let is_allowed = lists.is_empty() || lists.iter().flat_map(|list| list.split(',')).any(|it| trim(it) == name);
    (!is_allowed).then(|| chosen.skip(Cause::Disabled, "may start only other subagents"))
}

impl Subagent {
    fn new<'a>(description: String, field: &dyn Fn(&str) -> Option<&'a Value>, source: Source) -> Self {
        let text = |key: &str| field(key).and_then(Value::as_str).filter(|text| !trim(text).is_empty());
        let memory = text("memory").filter(|scope| ["user", "project", "local"].contains(scope));
        let mut allowed = tool_names(field("tools"));
        let allows_all = field("tools").is_none() || allowed.iter().any(|tool| tool == "*");
        if allows_all {
            allowed.clear();
        }
        Self {
            description,
            tools: Tools { allowed, allows_all, denied: tool_names(field("disallowedTools")) },
            memory: memory.map(str::to_owned),
            initial_prompt: text("initialPrompt").map(str::to_owned),
            source,
        }
    }

    /// Claude Code adds the tools that the subagent needs to keep its notes.
    fn add_memory_tools(&mut self) {
        let allowed = &mut self.tools.allowed;
        for tool in ["Write", "Edit", "Read"].map(str::to_owned) {
            if self.memory.is_some() && !allowed.is_empty() && !allowed.contains(&tool) {
                allowed.push(tool);
            }
        }
    }

    /// Reads a plugin's subagent. `part` is the file's path inside the plugin's subagent folder, with colons for
    /// slashes.
    fn of_plugin(plugin: &str, part: &str, document: &Document, source: Source) -> (String, Self) {
        let header = Header::of(document);
        let text = |key: &str| header.scalar(key).filter(|text| !text.is_empty());
        let (folders, stem) = part.split_at(part.rfind(':').map_or(0, |colon| colon + 1));
        let name = format!("{plugin}:{folders}{}", text("name").as_deref().unwrap_or(stem));
        let description = text("description").or_else(|| text("when_to_use")).map(|text| without_tags(&text));
        let description = description.unwrap_or_else(|| format!("Agent from {plugin} plugin"));
        (name, Self { initial_prompt: None, ..Self::new(description, &|key| header.value(key), source) })
    }

    fn file(&self) -> Option<String> {
        if let Source::File(entry, _) = &self.source { Some(entry.path.clone()) } else { None }
    }

    fn line(&self, name: &str) -> String {
        let Tools { allowed, denied, .. } = &self.tools;
        let left: Vec<_> = allowed.iter().filter(|tool| !denied.contains(tool)).map(String::as_str).collect();
        let tools = match (allowed.is_empty(), denied.is_empty()) {
            (true, true) => Cow::Borrowed("All tools"),
            (true, false) => format!("All tools except {}", denied.join(", ")).into(),
            _ if left.is_empty() => "None".into(),
            _ => left.join(", ").into(),
        };
        format!("- {name}: {} (Tools: {tools})\n", self.description)
    }
}

/// Splits a list of tool names at commas and spaces, except inside parentheses.
fn tool_names(field: Option<&Value>) -> Vec<String> {
    let written = field.filter(|value| value.is_string() || value.is_array()).map(spelled).unwrap_or_default();
    let mut is_inside = false;
    let is_separator = |letter| {
        is_inside = letter == '(' || is_inside && letter != ')';
        !is_inside && (letter == ',' || letter == ' ')
    };
    written.split(is_separator).map(trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

/// Escapes the XML tags in a plugin's text, except tags for examples. A `<` before a number is a comparison, so it is
/// kept.
fn without_tags(text: &str) -> String {
    let text: String = text.chars().filter(|letter| !is_format(*letter)).collect();
    let mut pieces = text.split(['<', '＜']);
    let mut escaped = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let tag = piece.strip_prefix('/').unwrap_or(piece);
        let word = piece.trim_start_matches(' ').split(is_space).next().unwrap_or_default();
        let is_number = word.trim_start_matches('$').starts_with(|first: char| first.is_ascii_digit());
        let stays = tag.starts_with("example>") || tag.starts_with("commentary>") || is_number && !word.contains('>');
        escaped += if stays { "<" } else { "&lt;" };
        escaped += piece;
    }
    escaped
}
