//! Detects files that are not UTF-8. The text is never converted, because the agents do not convert it either.

use std::fmt;

/// Displays as the end of a sentence that starts with "it is".
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Misencoding {
    /// The file has a UTF-16 byte order mark. Even its ASCII text is garbled when read as UTF-8.
    Utf16,
    NotUtf8 {
        line: usize,
    },
}

impl Misencoding {
    pub fn is_wide(self) -> bool {
        self == Self::Utf16
    }

    /// The first line that is garbled.
    pub fn line(self) -> usize {
        match self {
            Self::Utf16 => 1,
            Self::NotUtf8 { line } => line,
        }
    }
}

impl fmt::Display for Misencoding {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Utf16 => out.write_str("saved as UTF-16"),
            Self::NotUtf8 { line } => write!(out, "not UTF-8 at line {line}"),
        }
    }
}

pub fn diagnose(bytes: &[u8]) -> Option<Misencoding> {
    let valid = &bytes[..std::str::from_utf8(bytes).err()?.valid_up_to()];
    if matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
        return Some(Misencoding::Utf16);
    }
    let line_ends = memchr::memchr2_iter(b'\n', b'\r', valid).filter(|&at| !valid[at..].starts_with(b"\r\n"));
    Some(Misencoding::NotUtf8 { line: 1 + line_ends.count() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_byte_order_mark_names_an_encoding() {
        let said = |bytes: &[u8]| diagnose(bytes).map(|found| found.to_string());
        assert_eq!(said(b"\xFF\xFEa\0").unwrap(), "saved as UTF-16");
        assert_eq!(said(b"\xFE\xFF\0a").unwrap(), "saved as UTF-16");
        assert_eq!(said(b"Gr\xF6\xDFe").unwrap(), "not UTF-8 at line 1");
        assert_eq!(said(b"one\ntwo\r\nthree\r\xD6\xD0\n").unwrap(), "not UTF-8 at line 4");
        assert_eq!([said("中文 é".as_bytes()), said(b"")], [None, None]);
    }
}
