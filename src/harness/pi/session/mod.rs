//! Reads pi's session files. No conversation text leaves this module.

pub mod given;
mod replay;
mod store;
mod usage;

use std::io::{Read, Seek, SeekFrom};

use anyhow::{Context, Result, bail};

pub use replay::Record;
pub use store::modified;
pub use usage::usage;

use super::flags::Flags;
use super::setup::Pi;
use super::version::Feature;
use crate::harness::Loader;
use store::Store;

/// How many bytes at the end of a session file, and then at its start, are searched for the model.
const MODEL_BYTES: u64 = 256 << 10;

/// How many recent sessions are searched for the missing parts of a request, in this folder and again in others.
const RECENT: usize = 6;

pub fn last_record(pi: &Pi, loader: &Loader) -> Result<Record> {
    let store = Store::open(pi, loader)?;
    let file = store.newest()?;
    let record = replay::whole(file).with_context(|| format!("cannot read {file}"))?;
    if record.sections.is_empty() {
        bail!(
            "{file} does not contain a prompt; only pi {} and later record it, after the first message is sent",
            Feature::Sections.since()
        );
    }
    Ok(record)
}

/// The first request of the newest session, and the provider's token count for it.
pub fn first_record(pi: &Pi, loader: &Loader) -> Option<(Record, Option<usize>)> {
    let store = Store::open(pi, loader).ok()?;
    replay::opening(store.newest().ok()?).ok().filter(|(record, _)| !record.sections.is_empty())
}

/// The first requests of recent sessions, in this folder and in others, each with the folder where it started.
pub fn recent_records(pi: &Pi, loader: &Loader) -> Vec<(Record, String)> {
    let Ok(store) = Store::open(pi, loader) else { return Vec::new() };
    let here = store.sessions().take(RECENT).map(|file| (file.clone(), loader.cwd.to_owned()));
    let files = here.chain(store.elsewhere(2).take(RECENT).map(|session| (session.file, session.folder)));
    let records = files.filter_map(|(file, folder)| Some((replay::opening(&file).ok()?.0, folder)));
    records.filter(|(record, _)| !record.sections.is_empty()).collect()
}

/// The given flags that would change the request. A record cannot show how extensions would react to them.
pub fn unapplied_flags(flags: &Flags) -> Vec<&'static str> {
    let shaping = [
        ("--no-approve", flags.no_approve),
        ("--system-prompt", flags.system_prompt.is_some()),
        ("--append-system-prompt", !flags.append_system_prompt.is_empty()),
        ("--no-context-files", flags.no_context_files),
        ("--no-skills", flags.no_skills),
        ("--skill", !flags.skills.is_empty()),
        ("--tools", flags.tools.is_some()),
        ("--exclude-tools", flags.exclude_tools.is_some()),
        ("--no-tools", flags.no_tools),
        ("--no-builtin-tools", flags.no_builtin_tools),
        ("--extension", !flags.extension.is_empty()),
        ("--no-extensions", flags.no_extensions),
        ("--no-mcp", flags.no_mcp),
    ];
    shaping.into_iter().filter(|(_, is_given)| *is_given).map(|(flag, _)| flag).collect()
}

/// The provider and the id of the model that the newest session used last.
pub fn last_model(pi: &Pi, loader: &Loader) -> Option<(String, String)> {
    let store = Store::open(pi, loader).ok()?;
    let (mut handle, size) = store::open(store.newest().ok()?).ok()?;
    let mut model = None;
    for start in [size.saturating_sub(MODEL_BYTES), 0] {
        handle.seek(SeekFrom::Start(start)).ok()?;
        let keep_last = |entry: store::Line| {
            model = entry.model().or(model.take());
            true
        };
        store::each_entry((&handle).take(MODEL_BYTES), keep_last).ok()?;
        if model.is_some() {
            break;
        }
    }
    model
}
