//! Unpacks a tar archive that may be hostile. All entries are checked before the first one is written.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use flate2::bufread::MultiGzDecoder;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use tar::{Archive, EntryType};

use crate::{limits, phrase, platform};

const DAMAGED: &str = "it is damaged, or it is not a tar archive";
const HOSTILE: &str = "No honest package needs that, so do not install it.";

struct Item {
    kind: EntryType,
    /// The components of the entry's path. None of them is `.` or `..`.
    parts: Vec<String>,
    /// Where a link leads, as written.
    target: String,
}

impl Item {
    fn of(entry: &tar::Entry<impl Read>) -> Result<Self> {
        let written = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let parts =
            parts(&written).ok_or_else(|| anyhow!("its entry {written} leads outside the archive. {HOSTILE}"))?;
        let target = entry.link_name_bytes().map(|name| String::from_utf8_lossy(&name).into_owned());
        let is_folder = written.ends_with('/') && entry.header().entry_type().is_file();
        let kind = if is_folder { EntryType::Directory } else { entry.header().entry_type() };
        Ok(Self { kind, parts, target: target.unwrap_or_default() })
    }

    fn is_link(&self) -> bool {
        self.kind.is_symlink() || self.kind.is_hard_link()
    }

    /// Whether the entry must be unpacked. Folders are created when needed, and a tar global header is not a file.
    fn has_content(&self) -> bool {
        !self.kind.is_dir() && !self.kind.is_pax_global_extensions() && !self.parts.is_empty()
    }

    /// Where a link leads, once the first `stripped` folders are removed.
    fn destination(&self, stripped: usize) -> Result<Vec<String>> {
        let destination = if self.kind.is_hard_link() {
            parts(&self.target).filter(|parts| parts.len() > stripped).map(|parts| parts[stripped..].to_vec())
        } else {
            follow(self.parts.get(stripped..self.parts.len() - 1).unwrap_or_default(), &self.target)
        };
        let (link, target) = (self.parts.join("/"), &self.target);
        destination.ok_or_else(|| anyhow!("its entry {link} is a link to {target}, outside the package. {HOSTILE}"))
    }
}

/// Splits an entry's path. Returns `None` if it could lead outside on any system.
fn parts(written: &str) -> Option<Vec<String>> {
    follow(&[], written).filter(|_| !written.split(['/', '\\']).contains(&".."))
}

/// Follows a relative path from a folder. Returns `None` if it is absolute or climbs above the top.
fn follow(folder: &[String], way: &str) -> Option<Vec<String>> {
    if way.starts_with(['/', '\\']) {
        return None;
    }
    let mut parts = folder.to_vec();
    for part in way.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            // A drive letter.
            _ if part.get(1..2) == Some(":") => return None,
            _ => parts.push(part.to_owned()),
        }
    }
    Some(parts)
}

/// Fails once more than the limit has been read, so that a small archive cannot expand without end.
struct Limited {
    inner: Box<dyn Read>,
    bytes: u64,
}

impl Read for Limited {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.bytes += count as u64;
        if self.bytes > limits::ARCHIVE_BYTES { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(count) }
    }
}

fn too_large() -> anyhow::Error {
    let limit = limits::ARCHIVE_BYTES >> 20;
    anyhow!("unpacked, it is larger than the limit of {limit} MiB. If you expect that, unpack it and audit the folder.")
}

/// Replaces the tar library's error message, which would print raw bytes from the archive.
fn unreadable(error: io::Error) -> anyhow::Error {
    if error.kind() == io::ErrorKind::FileTooLarge { too_large() } else { anyhow!(DAMAGED) }
}

fn open(file: &Path) -> Result<Archive<Limited>> {
    ensure!(file.exists(), "the file does not exist");
    ensure!(file.is_file(), "it is not a regular file");
    let mut reader = BufReader::new(File::open(file)?);
    let is_gzip = reader.fill_buf()?.starts_with(b"\x1f\x8b");
    let inner: Box<dyn Read> = if is_gzip { Box::new(MultiGzDecoder::new(reader)) } else { Box::new(reader) };
    let mut archive = Archive::new(Limited { inner, bytes: 0 });
    // npm keeps reading after an empty block, so we must too, or entries could hide there.
    archive.set_ignore_zeros(true);
    Ok(archive)
}

fn list(file: &Path) -> Result<Vec<Item>> {
    let (mut items, mut bytes, mut folders) = (Vec::new(), 0u64, FxHashSet::default());
    for entry in open(file)?.entries().map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        ensure!(entry.path_bytes().len() <= platform::MAX_PATH, "it has a path that is longer than the system allows");
        let item = Item::of(&entry)?;
        ensure!(item.parts.len() <= limits::DEPTH, "it is nested deeper than the limit of {} folders", limits::DEPTH);
        let is_special = item.kind.is_fifo() || item.kind.is_block_special() || item.kind.is_character_special();
        ensure!(!is_special, "its entry {} is a device or a pipe. {HOSTILE}", item.parts.join("/"));
        ensure!(
            item.parts.iter().all(|part| platform::Style::NATIVE.allows_name(part)),
            "its entry {} has a name that Windows does not allow. Audit it on Linux, macOS or WSL.",
            item.parts.join("/")
        );
        // A sparse file is larger than the bytes that the archive holds for it.
        bytes = bytes.saturating_add(entry.size());
        ensure!(bytes <= limits::ARCHIVE_BYTES, too_large());
        folders.extend((1..item.parts.len()).map(|depth| item.parts[..depth].join("/")));
        items.push(item);
        if items.len() + folders.len() > limits::ARCHIVE_ENTRIES {
            bail!("it has more files and folders than the limit of {}", phrase::number(limits::ARCHIVE_ENTRIES));
        }
    }
    items.retain(Item::has_content);
    ensure!(!items.is_empty(), "it holds no file");
    Ok(items)
}

/// Whether the files are wrapped in a folder. npm removes the first folder of every path, even if they differ.
fn is_wrapped(items: &[Item]) -> bool {
    let has = |folder: &str, name: &str| items.iter().any(|item| item.parts == [folder, name]);
    let is_manifest = |item: &&Item| item.parts.len() == 2 && item.parts[1] == "package.json";
    let manifest = items.iter().find(is_manifest).map(|item| item.parts[0].as_str());
    // macOS adds a `._NAME` file beside each entry.
    let tops = items.iter().filter(|item| !item.parts[0].starts_with("._"));
    has("package", "package.json")
        || matches!(tops.map(|item| item.parts.get(1).map(|_| &item.parts[0])).all_equal_value(), Ok(Some(_)))
        || manifest.is_some_and(|folder| !has(folder, "SKILL.md") && items.iter().all(|item| item.parts.len() > 1))
}

/// Creates the folder `root`, with the archive's files in it.
pub fn unpack(file: &Path, root: &Path, is_from_npm: bool) -> Result<()> {
    let items = list(file)?;
    let stripped = usize::from(is_from_npm || is_wrapped(&items));
    for link in items.iter().filter(|item| item.is_link()) {
        link.destination(stripped)?;
    }
    fs::create_dir(root)?;
    let mut symlinks = Vec::new();
    for entry in open(file)?.entries().map_err(unreadable)? {
        let mut entry = entry.map_err(unreadable)?;
        let item = Item::of(&entry)?;
        if !item.has_content() || item.parts.len() <= stripped {
            continue;
        }
        let (name, place) = (item.parts.join("/"), root.join(item.parts[stripped..].join("/")));
        let failed = || format!("its entry {name} cannot be unpacked");
        fs::create_dir_all(place.parent().unwrap_or(root)).with_context(failed)?;
        if item.kind.is_symlink() {
            symlinks.push((name, place, item.target));
            continue;
        }
        // If two entries have the same name, the last one wins. Remove the old file first, because overwriting it would
        // also change its hard links.
        let _ = fs::remove_file(&place);
        if item.kind.is_hard_link() {
            fs::hard_link(root.join(item.destination(stripped)?.join("/")), &place).with_context(failed)?;
        } else {
            File::create(&place).and_then(|mut file| io::copy(&mut entry, &mut file)).with_context(failed)?;
        }
    }
    // Create links last, when their folders already exist, so that nothing is ever written through a link.
    for (name, place, target) in symlinks {
        platform::make_link(&target, &place).with_context(|| format!("its link {name} cannot be unpacked"))?;
    }
    Ok(())
}
