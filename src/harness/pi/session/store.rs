//! Finds the session files of one folder, and streams the fields that we read from their entries.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};

use anyhow::{Context, Result, bail};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::harness::Loader;
use crate::harness::pi::settings::Scopes;
use crate::harness::pi::setup::Pi;
use crate::platform::{self, path};
use crate::source::Disk;

const HEADER_BYTES: u64 = 64 << 10;

pub struct Store<'a> {
    pub folder: String,
    /// The session files, newest first.
    files: Vec<String>,
    disk: &'a Disk,
    cwd: &'a str,
}

/// A session that started in another folder.
pub struct Foreign {
    pub file: String,
    pub folder: String,
    /// The number of newer sessions that started in the same folder.
    pub newer: usize,
}

impl<'a> Store<'a> {
    pub fn open(pi: &Pi, loader: &Loader<'a>) -> Result<Self> {
        let (disk, cwd) = (loader.disk, loader.cwd);
        let folder =
            folder(pi, loader).context("there is no home folder to look for sessions in; pass --session-dir")?;
        if disk.repo.supplies(&folder) {
            bail!(
                "the sessions in {folder} are not read, because they are inside the repository, which could have \
                 forged them"
            );
        }
        Ok(Self { files: newest_first(disk, &folder, ".jsonl"), folder, disk, cwd })
    }

    /// The sessions of other folders, up to `most` for each folder. Recently used folders come first.
    pub fn elsewhere(&self, most: usize) -> impl Iterator<Item = Foreign> {
        // By default, pi keeps the sessions of each project in a separate folder. A custom session folder holds them
        // all.
        let (folders, listed) = if path::name(&self.folder).starts_with("--") {
            (newest_first(self.disk, path::parent(&self.folder), "--"), most)
        } else {
            (vec![self.folder.clone()], usize::MAX)
        };
        let files = folders
            .into_iter()
            .flat_map(move |folder| newest_first(self.disk, &folder, ".jsonl").into_iter().take(listed));
        let mut counts = FxHashMap::<String, usize>::default();
        files.filter(|file| !self.disk.repo.supplies(file)).filter_map(move |file| {
            let folder = start_folder(&file, self.cwd).filter(|folder| !path::equal(folder, self.cwd))?;
            let newer = *counts.entry(folder.clone()).and_modify(|count| *count += 1).or_default();
            (newer < most).then_some(Foreign { file, folder, newer })
        })
    }

    /// This folder's sessions, newest first. A custom session folder also contains sessions of other folders.
    pub fn sessions(&self) -> impl Iterator<Item = &String> {
        let started_here =
            |file: &str| start_folder(file, self.cwd).is_some_and(|folder| path::equal(&folder, self.cwd));
        self.files.iter().filter(move |file| !self.disk.repo.supplies(file) && started_here(file))
    }

    pub fn newest(&self) -> Result<&String> {
        let missing = || {
            format!("pi has no session for this folder. Send pi one message here first. (Looked in {}.)", self.folder)
        };
        self.sessions().next().with_context(missing)
    }
}

/// The user's session folder. A project's `sessionDir` is ignored, because we do not trust the project.
fn folder(pi: &Pi, loader: &Loader) -> Option<String> {
    let variable = pi.user.as_ref()?.session_dir.clone();
    // Use a separate loader, so that errors in the settings are not reported twice.
    let global = Scopes::global(pi, &mut Loader::new(loader.disk, loader.cwd, None));
    let chosen = [pi.flags.session_dir.clone(), variable, global.get("sessionDir").and_then(|value| value.text())];
    if let Some(chosen) = chosen.into_iter().flatten().find(|chosen| !chosen.is_empty()) {
        return Some(path::resolve(loader.cwd, &path::expand(&chosen, pi.home())));
    }
    let name = loader.cwd.strip_prefix(['/', '\\']).unwrap_or(loader.cwd).replace(['/', '\\', ':'], "-");
    Some(path::join(&pi.agent_dir(loader.cwd)?, &format!("sessions/--{name}--")))
}

fn newest_first(disk: &Disk, folder: &str, ending: &str) -> Vec<String> {
    let children = disk.list(folder).unwrap_or_default();
    let named = children.iter().filter(|child| child.name.ends_with(ending));
    let mut paths: Vec<_> = named.map(|child| path::join(folder, &child.name)).collect();
    paths.sort_by_cached_key(|file| modified(file));
    paths.reverse();
    paths
}

pub fn modified(file: &str) -> Option<std::time::SystemTime> {
    std::fs::metadata(file).and_then(|metadata| metadata.modified()).ok()
}

fn start_folder(file: &str, cwd: &str) -> Option<String> {
    let header = BufReader::new(open(file).ok()?.0.take(HEADER_BYTES)).lines().next()?.ok()?;
    let recorded = serde_json::from_str::<Line>(&header).ok()?.cwd?;
    (!recorded.is_empty()).then(|| path::resolve(cwd, &recorded))
}

/// Opens a session file, and returns it with its size.
pub fn open(file: &str) -> Result<(File, u64)> {
    let handle = platform::open_without_blocking(file)?;
    let metadata = handle.metadata()?;
    if !metadata.is_file() {
        bail!("it is not a regular file");
    }
    Ok((handle, metadata.len()))
}

/// Calls `visit` on each entry until it returns false. As in pi, a line left incomplete by a crash is skipped.
pub fn each_entry(source: impl Read, mut visit: impl FnMut(Line) -> bool) -> Result<()> {
    let (mut reader, mut line) = (BufReader::with_capacity(64 << 10, source), Vec::new());
    while reader.read_until(b'\n', &mut line)? > 0 {
        if serde_json::from_slice(&line).is_ok_and(|entry| !visit(entry)) {
            break;
        }
        line.clear();
    }
    Ok(())
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Line<'text> {
    pub id: Option<String>,
    pub parent_id: Option<String>,
    /// Set only in the session's header line.
    pub cwd: Option<String>,
    #[serde(borrow)]
    pub message: Option<Message<'text>>,
    /// The checkpoint written by a compaction, which replaces all earlier system entries.
    #[serde(borrow)]
    pub system_message: Option<Message<'text>>,
    /// Set only in an entry that changes the model.
    provider: Option<String>,
    model_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Message<'text> {
    pub role: String,
    #[serde(borrow)]
    pub content: Option<&'text RawValue>,
    pub sections: Option<Map<String, Value>>,
    pub tools_added: Vec<Value>,
    pub tools_removed: Vec<Value>,
    /// In milliseconds since 1970.
    pub timestamp: Value,
    /// The tool calls that another tool made, such as those from a script.
    #[serde(borrow)]
    pub nested_calls: Option<&'text RawValue>,
    provider: Option<String>,
    model: Option<String>,
    usage: Value,
}

impl Line<'_> {
    /// The provider and id of the model that this entry selects, or that wrote this message.
    pub fn model(self) -> Option<(String, String)> {
        match self.message {
            Some(message) => message.provider.zip(message.model),
            None => self.provider.zip(self.model_id),
        }
    }
}

impl Message<'_> {
    /// The input tokens that the provider reported for this reply. `None` if the request failed.
    pub fn input_tokens(&self) -> Option<usize> {
        let parts = ["input", "cacheRead", "cacheWrite"].map(|key| self.usage[key].as_u64().unwrap_or(0));
        usize::try_from(parts.into_iter().fold(0, u64::saturating_add)).ok().filter(|&tokens| tokens > 0)
    }
}
