//! Reads the file names in git's index, so that `check` knows which files are tracked even if git is not installed.
//!
//! `gix-index` is not used. It blocks if the index is a pipe, and does not limit how far a malicious index expands. The
//! tests cover both cases.

use super::real::{self, Real};
use super::{Layer, ReadError, names, read_text};
use crate::limits;
use crate::platform::path;
use crate::repo::Repo;

const STAT_BYTES: usize = 40;
const EXTENDED_FLAGS: u8 = 0x40;

/// The limit on bytes of file names per byte of the index, since version 4 compresses the names. A real entry takes at
/// least 64 bytes.
const NAME_BYTES_PER_BYTE: usize = 8;

/// This worktree's git folder.
fn git_folder(repo: &Repo) -> String {
    let dot_git = repo.git_dir.clone().unwrap_or_else(|| path::join(&repo.root, ".git"));
    let pointer = read_text(&dot_git).unwrap_or_default();
    let named = pointer.trim().strip_prefix("gitdir: ").map(|named| path::resolve(path::parent(&dot_git), named));
    named.unwrap_or(dot_git)
}

/// The git folder that all worktrees of the repository share.
pub fn common_folder(repo: &Repo) -> String {
    let own = git_folder(repo);
    read_text(&path::join(&own, "commondir")).map_or(own.clone(), |named| path::resolve(&own, named.trim()))
}

/// The tracked paths, sorted and relative to the root. A sparse index lists a folder that is not checked out as
/// `folder/`.
pub fn tracked_paths(repo: &Repo) -> Result<Vec<String>, ReadError> {
    let config = read_text(&path::join(&common_folder(repo), "config")).unwrap_or_default().to_lowercase();
    let sha256 = config.lines().any(|line| line.contains("objectformat") && line.contains("sha256"));
    let (folder, hash_bytes) = (git_folder(repo), if sha256 { 32 } else { 20 });
    let file = path::join(&folder, "index");
    // Git creates no index until the first file is added.
    if Real.node(&file) == Ok(None) {
        return Ok(Vec::new());
    }
    let mut index = read(&file, hash_bytes)?;
    if let Some(split) = &index.split {
        let shared = read(&path::join(&folder, &format!("sharedindex.{}", split.shared)), hash_bytes)?.paths;
        let deleted = set_bits(&split.deleted, shared.len()).ok_or_else(damaged)?;
        index.paths.extend(shared.into_iter().zip(deleted).filter(|(_, deleted)| !deleted).map(|(name, _)| name));
    }
    // In a split index, an entry that replaces a shared one has no name of its own.
    index.paths.retain(|name| !name.is_empty());
    index.paths.sort();
    Ok(index.paths)
}

fn damaged() -> ReadError {
    ReadError::Index("it is damaged, has an unknown format, or would unpack to far more than its size".to_owned())
}

fn read(file: &str, hash_bytes: usize) -> Result<Index, ReadError> {
    let bytes = real::read(file, limits::INDEX_BYTES).map_err(|error| match error {
        ReadError::TooLarge => format!("it is over the limit of {} MiB", limits::INDEX_BYTES >> 20),
        _ => format!("{}: {error}", path::name(file)),
    });
    parse(&bytes.map_err(ReadError::Index)?, hash_bytes).ok_or_else(damaged)
}

pub struct Index {
    pub paths: Vec<String>,
    split: Option<Split>,
}

/// The link from a split index to its shared index. A split index holds only the changes to the shared one.
struct Split {
    /// The HASH in `sharedindex.HASH`, the file that holds the shared index.
    shared: String,
    /// A bitmap of the shared entries that are gone.
    deleted: Vec<u8>,
}

pub fn parse(index: &[u8], hash_bytes: usize) -> Option<Index> {
    let mut rest = index.get(..index.len().checked_sub(hash_bytes)?)?.strip_prefix(b"DIRC")?;
    let version = take_number(&mut rest).filter(|version| (2..=4).contains(version))?;
    let mut name_bytes_left = (index.len() * NAME_BYTES_PER_BYTE).clamp(1 << 20, limits::INDEX_BYTES as usize);
    let (mut paths, mut name) = (Vec::new(), Vec::new());
    for _ in 0..take_number(&mut rest)? {
        let flags = STAT_BYTES + hash_bytes;
        let mut at = flags + if rest.get(flags)? & EXTENDED_FLAGS == 0 { 2 } else { 4 };
        let dropped = if version == 4 { varint(rest, &mut at)? } else { name.len() };
        let length = memchr::memchr(0, rest.get(at..)?)?;
        name.truncate(name.len().checked_sub(dropped)?);
        name.extend(&rest[at..at + length]);
        name_bytes_left = name_bytes_left.checked_sub(name.len())?;
        paths.push(names::from_bytes(&name));
        let end = at + length + 1;
        rest = rest.get(if version == 4 { end } else { end.next_multiple_of(8) }..)?;
    }
    let mut split = None;
    while let Some(signature) = rest.split_off(..4) {
        let length = take_number(&mut rest)?;
        let data = rest.split_off(..length)?;
        match signature {
            b"link" => {
                let (hash, bitmaps) = data.split_at_checked(hash_bytes)?;
                let shared = hash.iter().map(|byte| format!("{byte:02x}")).collect();
                split = hash.iter().any(|&byte| byte != 0).then(|| Split { shared, deleted: bitmaps.to_vec() });
            }
            // Extensions whose name starts with a capital are optional. `sdir` only marks a sparse index.
            [b'A'..=b'Z', ..] | b"sdir" => {}
            _ => return None,
        }
    }
    Some(Index { paths, split })
}

fn take_number(rest: &mut &[u8]) -> Option<usize> {
    Some(u32::from_be_bytes(rest.split_off(..4)?.try_into().ok()?) as usize)
}

fn varint(bytes: &[u8], at: &mut usize) -> Option<usize> {
    let mut value = 0usize;
    loop {
        let byte = *bytes.get(*at)?;
        *at += 1;
        value |= usize::from(byte & 0x7F);
        if byte & 0x80 == 0 {
            return Some(value);
        }
        value = value.checked_add(1)?.checked_mul(0x80)?;
    }
}

/// The first `count` bits of an EWAH bitmap. Each marker word gives a run of equal words, then a number of literal ones.
pub fn set_bits(mut bitmap: &[u8], count: usize) -> Option<Vec<bool>> {
    let mut bits = Vec::new();
    if !bitmap.is_empty() {
        let (_bit_count, word_count) = (take_number(&mut bitmap)?, take_number(&mut bitmap)?);
        let mut words = bitmap.as_chunks().0.get(..word_count)?.iter().map(|word| u64::from_be_bytes(*word));
        while bits.len() < count
            && let Some(marker) = words.next()
        {
            let (run_bit, run_words, literal_words) = (marker & 1 == 1, (marker >> 1) as u32 as usize, marker >> 33);
            bits.resize(bits.len() + run_words.saturating_mul(64).min(count), run_bit);
            for word in words.by_ref().take(literal_words as usize) {
                bits.extend((0..64).map(|bit| word >> bit & 1 == 1));
            }
        }
    }
    bits.resize(count, false);
    Some(bits)
}
