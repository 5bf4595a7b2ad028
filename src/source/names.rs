//! Stores file names, which are bytes, in strings. Inside `source`, each byte that is not UTF-8 is encoded as a NUL
//! plus the character with that number. Real names never contain NUL, so the encoding is lossless.

use std::borrow::Cow;
use std::io;
use std::path::Path;

const MARK: char = '\0';

pub fn from_bytes(bytes: &[u8]) -> String {
    let mut name = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        // Git can store a NUL in a link's target. Escape it, so it decodes to a NUL, which the system rejects.
        if chunk.valid().contains(MARK) {
            name.push_str(&chunk.valid().replace(MARK, "\0\0"));
        } else {
            name.push_str(chunk.valid());
        }
        for &byte in chunk.invalid() {
            name.extend([MARK, char::from(byte)]);
        }
    }
    name
}

pub fn is_unicode(name: &str) -> bool {
    !name.contains(MARK)
}

pub fn to_bytes(name: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(name.len());
    let mut characters = name.chars();
    while let Some(character) = characters.next() {
        if character == MARK {
            bytes.push(characters.next().unwrap_or(MARK) as u8);
        } else {
            bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
        }
    }
    bytes
}

/// The name as Node gives it to an agent, with U+FFFD for what is not UTF-8.
pub fn lossy(name: String) -> String {
    if is_unicode(&name) { name } else { String::from_utf8_lossy(&to_bytes(&name)).into_owned() }
}

pub fn to_os(path: &str) -> io::Result<Cow<'_, Path>> {
    if is_unicode(path) {
        return Ok(Cow::Borrowed(Path::new(path)));
    }
    #[cfg(unix)]
    return Ok(Cow::Owned(<std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(to_bytes(path)).into()));
    #[cfg(not(unix))]
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(500))]

        #[test]
        fn any_bytes_survive(bytes in prop::collection::vec(prop_oneof![Just(0), Just(0xC3), any::<u8>()], 0..12)) {
            let name = from_bytes(&bytes);
            prop_assert_eq!(&to_bytes(&name), &bytes);
            prop_assert_eq!(name.matches('/').count(), bytes.iter().filter(|&&byte| byte == b'/').count());
            prop_assert_eq!(lossy(name), String::from_utf8_lossy(&bytes));
        }
    }
}
