//! Replays the system entries of the folder's newest session, which hold the prompt and tools that pi really sent.

use std::io::{BufRead, BufReader, Read};

use anyhow::{Context, Result, anyhow, bail};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::settings::Scopes;
use super::setup::Pi;
use super::version::Feature;
use crate::harness::Loader;
use crate::platform::{self, path};

/// A transcript with images outgrows the limit for other files, so it is streamed under a limit of its own.
const MAX_BYTES: u64 = 512 << 20;
const MAX_HEADER_BYTES: u64 = 1 << 16;

/// The prompt and tools that pi recorded when it last ran.
pub struct Record {
    pub path: String,
    /// The install that its prompt cites.
    pub install: Option<String>,
    /// Names and texts, in prompt order.
    pub sections: Vec<(String, String)>,
    pub tools: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Line<'text> {
    id: Option<String>,
    parent_id: Option<String>,
    cwd: Option<String>,
    #[serde(borrow)]
    message: Option<&'text RawValue>,
    /// A compaction's checkpoint, which stands for all system entries before it.
    system_message: Option<SystemMessage>,
}

#[derive(Deserialize)]
struct Role {
    role: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct SystemMessage {
    content: Value,
    sections: Map<String, Value>,
    tools_added: Vec<Value>,
    tools_removed: Vec<Value>,
}

pub fn last_record(pi: &Pi, loader: &mut Loader) -> Result<Record> {
    let folder = store(pi, loader).context("there is no home folder to look for sessions in; pass --session-dir")?;
    if loader.disk.repo.supplies(&folder) {
        bail!("the sessions in {folder} are inside the repository, which could have written them; they are not read");
    }
    let mut files: Vec<_> =
        loader.disk.list(&folder).unwrap_or_default().iter().map(|child| path::join(&folder, &child.name)).collect();
    files.retain(|file| file.ends_with(".jsonl") && !loader.disk.repo.supplies(file));
    files.sort_by_cached_key(|file| std::fs::metadata(file).and_then(|metadata| metadata.modified()).ok());
    let file = files.into_iter().rev().find(|file| started_in(file, loader.cwd));
    let file =
        file.ok_or_else(|| anyhow!("{folder} has no session for this folder; send pi one message here first"))?;
    let record = replay(&file).with_context(|| format!("cannot read {file}"))?;
    if record.sections.is_empty() {
        bail!("{file} records no prompt; pi does that from {} on, once a message is sent", Feature::Sections.since());
    }
    Ok(record)
}

/// The project's `sessionDir` is passed over: only the user's own store counts.
fn store(pi: &Pi, loader: &mut Loader) -> Option<String> {
    let global = Scopes::global(pi, loader).get("sessionDir").and_then(|value| value.text());
    let chosen = [pi.flags.session_dir.clone(), pi.user.as_ref()?.session_dir.clone(), global];
    if let Some(chosen) = chosen.into_iter().flatten().find(|chosen| !chosen.is_empty()) {
        return Some(path::resolve(loader.cwd, &path::expand(&chosen, pi.home())));
    }
    let name = loader.cwd.strip_prefix(['/', '\\']).unwrap_or(loader.cwd).replace(['/', '\\', ':'], "-");
    Some(path::join(&pi.agent_dir(loader.cwd)?, &format!("sessions/--{name}--")))
}

fn open(file: &str, limit: u64) -> Result<impl BufRead> {
    let handle = platform::open_without_blocking(file)?;
    let metadata = handle.metadata()?;
    if !metadata.is_file() || (limit == MAX_BYTES && metadata.len() > limit) {
        bail!("it is not a regular file of at most {} MiB", MAX_BYTES >> 20);
    }
    Ok(BufReader::new(handle.take(limit)))
}

fn started_in(file: &str, cwd: &str) -> bool {
    let header = open(file, MAX_HEADER_BYTES).ok().and_then(|reader| reader.lines().next()?.ok());
    header
        .and_then(|header| serde_json::from_str::<Line>(&header).ok()?.cwd)
        .is_some_and(|recorded| path::equal(&recorded, cwd))
}

fn replay(file: &str) -> Result<Record> {
    // Entries form a tree; the branch that ends in the last one is the conversation as it stands.
    let (mut entries, mut leaf) = (FxHashMap::default(), None);
    for bytes in open(file, MAX_BYTES)?.split(b'\n').skip(1) {
        let bytes = bytes?;
        // As in pi, a line that a crash cut short is passed over.
        let Ok(Line { id: Some(id), parent_id, message, system_message, .. }) = serde_json::from_slice(&bytes) else {
            continue;
        };
        let is_system =
            |raw: &&RawValue| serde_json::from_str::<Role>(raw.get()).is_ok_and(|message| message.role == "system");
        let is_checkpoint = system_message.is_some();
        let system = system_message.or_else(|| serde_json::from_str(message.filter(is_system)?.get()).ok());
        entries.insert(id.clone(), (parent_id, system, is_checkpoint));
        leaf = Some(id);
    }
    let mut messages = Vec::new();
    while let Some((parent, system, is_checkpoint)) = leaf.and_then(|id| entries.remove(&id)) {
        messages.extend(system);
        leaf = parent.filter(|_| !is_checkpoint);
    }
    let mut record = Record { path: file.to_owned(), install: None, sections: Vec::new(), tools: Vec::new() };
    messages.into_iter().rev().for_each(|message| apply(&mut record, message));
    record.sections.retain(|(_, text)| !text.is_empty());
    let docs = record.sections.iter().filter(|(name, _)| name == "docs").flat_map(|(_, text)| text.lines());
    let readme = docs
        .filter_map(|line| line.split_once(": "))
        .map(|(_, file)| file)
        .find(|file| path::name(file) == "README.md");
    record.install = readme.map(|readme| path::parent(readme).to_owned());
    Ok(record)
}

fn apply(record: &mut Record, message: SystemMessage) {
    let blocks = message.content.as_array().into_iter().flatten().map(|block| &block["text"]);
    for text in blocks.chain([&message.content]).filter_map(Value::as_str) {
        let position = record.sections.iter().take_while(|(name, _)| name == "content").count();
        record.sections.insert(position, ("content".to_owned(), text.to_owned()));
    }
    for (name, text) in message.sections {
        match (record.sections.iter().position(|(known, _)| *known == name), text) {
            (Some(position), Value::String(text)) => record.sections[position].1 = text,
            (None, Value::String(text)) => record.sections.push((name, text)),
            (Some(position), _) => drop(record.sections.remove(position)),
            (None, _) => {}
        }
    }
    record.tools.retain(|tool| message.tools_removed.iter().all(|removed| removed["name"] != tool["name"]));
    for tool in message.tools_added {
        match record.tools.iter_mut().find(|known| known["name"] == tool["name"]) {
            Some(known) => *known = tool,
            None => record.tools.push(tool),
        }
    }
}
