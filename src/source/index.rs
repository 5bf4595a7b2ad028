//! Reads the names in git's index, so that a tracked file is known as such without a working git.

use std::collections::BTreeSet;
use std::io::Read;

use super::read_text;
use crate::platform::{self, path};

const MAX_INDEX_BYTES: u64 = 256 << 20;
const STAT_BYTES: usize = 40;
const EXTENDED_FLAGS: u8 = 0x40;

fn git_folder(root: &str) -> String {
    let dot_git = path::join(root, ".git");
    let pointer = read_text(&dot_git).unwrap_or_default();
    pointer.trim().strip_prefix("gitdir: ").map_or(dot_git, |named| path::resolve(root, named))
}

/// The git folder that all worktrees of the repository share.
pub fn common_folder(root: &str) -> String {
    let own = git_folder(root);
    read_text(&path::join(&own, "commondir")).map_or(own.clone(), |named| path::resolve(&own, named.trim()))
}

/// Paths from the root; none when there is no index or it cannot be understood.
pub fn tracked_paths(root: &str) -> BTreeSet<String> {
    let config = read_text(&path::join(&common_folder(root), "config")).unwrap_or_default().to_lowercase();
    let sha256 = config.lines().any(|line| line.contains("objectformat") && line.contains("sha256"));
    let mut bytes = Vec::new();
    let file = platform::open_without_blocking(&path::join(&git_folder(root), "index")).ok();
    let regular = file.filter(|file| file.metadata().is_ok_and(|metadata| metadata.is_file()));
    let read = regular.and_then(|file| file.take(MAX_INDEX_BYTES).read_to_end(&mut bytes).ok());
    read.and_then(|_| parse(&bytes, if sha256 { 32 } else { 20 })).unwrap_or_default()
}

fn parse(index: &[u8], hash_bytes: usize) -> Option<BTreeSet<String>> {
    let (version, rest) = index.strip_prefix(b"DIRC")?.split_first_chunk()?;
    let (count, mut rest) = rest.split_first_chunk()?;
    let prefix_compressed = u32::from_be_bytes(*version) == 4;
    let (mut paths, mut name) = (BTreeSet::new(), Vec::new());
    for _ in 0..u32::from_be_bytes(*count) {
        let flags = STAT_BYTES + hash_bytes;
        let mut at = flags + if rest.get(flags)? & EXTENDED_FLAGS == 0 { 2 } else { 4 };
        let dropped = if prefix_compressed { varint(rest, &mut at)? } else { name.len() };
        let length = memchr::memchr(0, rest.get(at..)?)?;
        name.truncate(name.len().checked_sub(dropped)?);
        name.extend(&rest[at..at + length]);
        if name.len() > platform::MAX_PATH {
            return None;
        }
        paths.insert(String::from_utf8_lossy(&name).into_owned());
        let end = at + length + 1;
        rest = rest.get(if prefix_compressed { end } else { end.next_multiple_of(8) }..)?;
    }
    Some(paths)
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn a_damaged_index_gives_no_more_paths_than_it_counts(
            version in 2u8..5, count in 0u8..4, body in prop::collection::vec(prop_oneof![Just(0), any::<u8>()], 0..300),
        ) {
            let index = [b"DIRC".as_slice(), &[0, 0, 0, version, 0, 0, 0, count], &body].concat();
            prop_assert!(parse(&index, 20).is_none_or(|paths| paths.len() <= usize::from(count)));
        }
    }
}
