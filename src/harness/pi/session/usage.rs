//! Counts how often each skill was read and each tool called.

use std::io::Read;

use anyhow::{Context, Result};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::replay::MAX_BYTES;
use super::store::{self, Message, Store};
use crate::harness::Loader;
use crate::harness::pi::setup::Pi;
use crate::model::{Stack, Usage};
use crate::platform::path;

const RECENT_SESSIONS: usize = 50;

/// A block of a message, or a call that a script made.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Block<'text> {
    name: Option<String>,
    arguments: Value,
    #[serde(borrow)]
    text: Option<&'text RawValue>,
}

/// pi documents nested calls in this form, but actually writes a plain list. We accept both.
#[derive(Deserialize)]
struct NestedCalls<'text> {
    #[serde(borrow)]
    calls: Vec<Block<'text>>,
}

struct Counter<'a> {
    usage: Usage,
    stack: &'a Stack,
    /// Where the current session started.
    cwd: String,
    home: Option<&'a str>,
    /// Maps each skill's path, both as written and with links resolved, to the path of the loaded skill.
    skills: FxHashMap<String, &'a String>,
}

pub fn usage(pi: &Pi, loader: &Loader, stack: &Stack) -> Result<Usage> {
    let store = Store::open(pi, loader)?;
    store.newest()?;
    let (usage, skills) = Default::default();
    let mut counter = Counter { usage, stack, cwd: stack.cwd.clone(), home: pi.home(), skills };
    for (entry, _) in stack.usable_skills() {
        counter.skills.extend([&entry.path, &loader.disk.real(&entry.path)].map(|file| (path::key(file), &entry.path)));
    }
    let here = counter.count(store.sessions().take(RECENT_SESSIONS).map(|file| (file.clone(), stack.cwd.clone())))?;
    // The newest session of each folder comes first, because they may not all fit the limit.
    let others = store.elsewhere(RECENT_SESSIONS).sorted_by_key(|session| session.newer);
    let elsewhere = counter.count(others.map(|session| (session.file, session.folder)))?;
    Ok(Usage { elsewhere: (elsewhere.sessions > 0).then(|| Box::new(elsewhere)), ..here })
}

impl Counter<'_> {
    /// Counts the uses in `sessions`. Each item has a session file and the folder where that session started.
    fn count(&mut self, sessions: impl Iterator<Item = (String, String)>) -> Result<Usage> {
        let mut bytes_left = MAX_BYTES;
        for (file, folder) in sessions {
            let (handle, size) = store::open(&file).with_context(|| format!("cannot read {file}"))?;
            // Skip a session that does not fit. Reading half of it would make the skills used later look unused.
            let Some(left) = bytes_left.checked_sub(size) else { continue };
            (bytes_left, self.cwd) = (left, folder);
            self.session(handle.take(size)).with_context(|| format!("cannot read {file}"))?;
        }
        Ok(std::mem::take(&mut self.usage))
    }

    fn session(&mut self, source: impl Read) -> Result<()> {
        let mut has_record = false;
        store::each_entry(source, |entry| {
            let Some(message) = entry.message else { return true };
            if message.role == "system" {
                has_record = true;
                self.offered(&message);
            } else {
                self.said(&message);
            }
            true
        })?;
        self.usage.sessions += 1;
        // Early releases do not record which skills and tools were available, so assume the current ones.
        if !has_record && self.cwd == self.stack.cwd {
            for (entry, _) in self.stack.usable_skills() {
                self.usage.skills.entry(entry.path.clone()).or_default();
            }
            for tool in &self.stack.inputs.tools {
                self.usage.tools.entry(tool.clone()).or_default();
            }
        }
        Ok(())
    }

    /// Records the available tools and skills, because only those can be reported as never used.
    fn offered(&mut self, message: &Message) {
        for name in message.tools_added.iter().filter_map(|tool| tool["name"].as_str()) {
            self.usage.tools.entry(name.to_owned()).or_default();
        }
        let list = message.sections.as_ref().and_then(|sections| sections.get("skills")?.as_str()).unwrap_or_default();
        for (file, _) in list.split("<location>").skip(1).filter_map(|rest| rest.split_once('<')) {
            self.count_skill(&file.replace("&apos;", "'").replace("&amp;", "&"), 0);
        }
    }

    fn said(&mut self, message: &Message) {
        if let Some(nested) = message.nested_calls.map(RawValue::get) {
            let wrapped = || serde_json::from_str(nested).map(|nested: NestedCalls| nested.calls);
            let calls: Vec<Block> = serde_json::from_str(nested).or_else(|_| wrapped()).unwrap_or_default();
            calls.iter().for_each(|call| self.call(call));
        }
        let Some(content) = message.content else { return };
        let blocks = || serde_json::from_str::<Vec<Block>>(content.get()).unwrap_or_default();
        match message.role.as_str() {
            "assistant" => blocks().iter().for_each(|block| self.call(block)),
            "user" => self.command(blocks().first().and_then(|block| block.text).unwrap_or(content)),
            _ => {}
        }
    }

    fn call(&mut self, call: &Block) {
        let Some(name) = &call.name else { return };
        *self.usage.tools.entry(name.clone()).or_default() += 1;
        match (name.as_str(), call.arguments["path"].as_str(), call.arguments["command"].as_str()) {
            ("read", Some(file), _) => self.count_skill(file.strip_prefix('@').unwrap_or(file), 1),
            ("bash" | "powershell", _, Some(command)) => {
                let quoted = command.split(['"', '\'']).filter(|text| text.contains(' '));
                let words = command.split(|letter: char| letter.is_whitespace() || "\"';|&<>()".contains(letter));
                words.chain(quoted).filter(|word| word.ends_with(".md")).for_each(|word| self.count_skill(word, 1));
            }
            _ => {}
        }
    }

    /// Counts a `/skill:name` command, which starts the user's message with a tag that contains the skill's path.
    fn command(&mut self, text: &RawValue) {
        if text.get().starts_with("\"<skill name=")
            && let Ok(text) = serde_json::from_str::<String>(text.get())
            && let Some((file, _)) = text.split_once(" location=\"").and_then(|(_, rest)| rest.split_once('"'))
        {
            self.count_skill(file, 1);
        }
    }

    fn count_skill(&mut self, written: &str, reads: usize) {
        let file = path::resolve(&self.cwd, &path::expand(written, self.home));
        if let Some(&skill) = self.skills.get(&path::key(&file)) {
            *self.usage.skills.entry(skill.clone()).or_default() += reads;
        }
    }
}
