//! The layout of the vocabulary's hash table, shared with the build script that fills it.
//!
//! A slot holds the offset of a token's entry in its low bits, and a tag from its hash above them. An entry has the
//! rank in three bytes, the length in one, and the token, so that a lookup misses the cache twice at most.

pub const COUNT: usize = 1 << 19;
pub const EMPTY: u32 = u32::MAX;
pub const OFFSET_MASK: u32 = (1 << 22) - 1;

/// Hashes a token. Returns the first slot to try in the table, and a tag: more hash bits, which rule out most wrong
/// slots.
pub fn locate(bytes: &[u8]) -> (usize, u32) {
    let hash = bytes
        .iter()
        .fold(1, |hash: u64, &byte| (hash.rotate_left(23) ^ u64::from(byte)).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    ((hash >> 45) as usize, (hash >> 13) as u32 & !OFFSET_MASK)
}
