//! Replays a session's system entries, which contain the prompt and the tools that pi really sent.

use std::io::Read;
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde_json::{Map, Value};

use super::store::{self, Message};
use crate::platform::path;

/// Sessions with images exceed the size limit for other files, so they are streamed and have their own limit.
pub const MAX_BYTES: u64 = 512 << 20;
/// How many bytes of a session file are searched for the first reply.
const OPENING_BYTES: u64 = 4 << 20;

/// The prompt and tools that pi recorded.
pub struct Record {
    pub path: String,
    /// Each section's name and text, in prompt order.
    pub sections: Vec<(String, String)>,
    pub tools: Vec<Value>,
    /// In milliseconds since 1970.
    written_at: Option<u64>,
    pub install: Option<String>,
}

impl Record {
    pub fn new(path: &str, sections: Vec<(String, String)>, tools: Vec<Value>, written_at: Option<u64>) -> Self {
        let record = Self { path: path.to_owned(), sections, tools, written_at, install: None };
        Self { install: record.cited_install(), ..record }
    }

    /// When pi last changed the prompt or the tools. Falls back to the session file's modification time.
    pub fn time(&self) -> Option<SystemTime> {
        let written = self
            .written_at
            .and_then(|at| SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(at.saturating_add(1))));
        written.or_else(|| store::modified(&self.path))
    }

    pub fn has_tool(&self, name: &str) -> bool {
        self.tools.iter().any(|tool| tool["name"] == name)
    }

    pub fn section(&self, name: &str) -> Option<&str> {
        self.sections.iter().find(|(known, _)| known == name).map(|(_, text)| text.as_str())
    }

    /// The install folder that the prompt mentions.
    fn cited_install(&self) -> Option<String> {
        let mut files = self.section("docs")?.lines().filter_map(|line| Some(line.split_once(": ")?.1));
        files.find(|file| path::name(file) == "README.md").map(|readme| path::parent(readme).to_owned())
    }
}

/// What one system entry changes.
struct Patch {
    content: Value,
    sections: Map<String, Value>,
    tools_added: Vec<Value>,
    tools_removed: Vec<Value>,
    written_at: Option<u64>,
}

impl From<Message<'_>> for Patch {
    fn from(message: Message) -> Self {
        Self {
            content: message.content.and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default(),
            sections: message.sections.unwrap_or_default(),
            tools_added: message.tools_added,
            tools_removed: message.tools_removed,
            written_at: message.timestamp.as_u64(),
        }
    }
}

/// The prompt and tools at the end of the session.
pub fn whole(file: &str) -> Result<Record> {
    let (handle, size) = store::open(file)?;
    if size > MAX_BYTES {
        bail!("it is over the limit of {} MiB", MAX_BYTES >> 20);
    }
    // Entries form a tree. The current conversation is the branch that ends in the last entry.
    let (mut entries, mut leaf) = (FxHashMap::default(), None);
    store::each_entry(handle.take(MAX_BYTES), |entry| {
        let Some(id) = entry.id else { return true };
        let is_checkpoint = entry.system_message.is_some();
        let system = entry.system_message.or(entry.message.filter(|message| message.role == "system"));
        entries.insert(id.clone(), (entry.parent_id, system.map(|message| Box::new(message.into())), is_checkpoint));
        leaf = Some(id);
        true
    })?;
    let mut patches = Vec::new();
    while let Some((parent, patch, is_checkpoint)) = leaf.and_then(|id| entries.remove(&id)) {
        patches.extend(patch.map(|patch| *patch));
        leaf = parent.filter(|_| !is_checkpoint);
    }
    patches.reverse();
    Ok(apply(file, patches))
}

/// The first request, and the provider's token count for it. Reading stops at the first reply.
pub fn opening(file: &str) -> Result<(Record, Option<usize>)> {
    let (mut patches, mut counted) = (Vec::new(), None);
    store::each_entry(store::open(file)?.0.take(OPENING_BYTES), |entry| {
        match entry.message {
            Some(message) if message.role == "system" => patches.push(message.into()),
            Some(message) if message.role == "assistant" => {
                counted = message.input_tokens();
                return false;
            }
            _ => {}
        }
        true
    })?;
    Ok((apply(file, patches), counted))
}

fn apply(file: &str, patches: Vec<Patch>) -> Record {
    let (mut texts, mut sections, mut tools) = (Vec::new(), IndexMap::new(), IndexMap::new());
    let mut written_at = None;
    for patch in patches {
        let blocks = patch.content.as_array().into_iter().flatten().map(|block| &block["text"]);
        for text in blocks.chain([&patch.content]).filter_map(Value::as_str) {
            texts.push(("content".to_owned(), text.to_owned()));
        }
        for (name, text) in patch.sections {
            match text {
                Value::String(text) => sections.insert(name, text),
                _ => sections.shift_remove(&name),
            };
        }
        for tool in patch.tools_removed {
            tools.shift_remove(&tool["name"].to_string());
        }
        for tool in patch.tools_added {
            tools.insert(tool["name"].to_string(), tool);
        }
        written_at = patch.written_at;
    }
    texts.extend(sections);
    texts.retain(|(_, text)| !text.is_empty());
    Record::new(file, texts, tools.into_values().collect(), written_at)
}
