//! The layout of the vocabulary's hash table, shared with the build script that fills it.
//!
//! A slot holds a token's rank in its low bits and a tag from its hash above them.

pub const COUNT: usize = 1 << 19;
pub const EMPTY: u32 = u32::MAX;
pub const RANK_MASK: u32 = (1 << 18) - 1;

/// The first slot to try for these bytes, and their tag.
pub fn locate(bytes: &[u8]) -> (usize, u32) {
    let hash = bytes
        .iter()
        .fold(1, |hash: u64, &byte| (hash.rotate_left(23) ^ u64::from(byte)).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    ((hash >> 45) as usize, (hash >> 13) as u32 & !RANK_MASK)
}
