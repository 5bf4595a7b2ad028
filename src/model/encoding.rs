//! Names the encoding of a file that is not UTF-8. The text itself is never converted: the harnesses do not.

use encoding_rs::{BIG5, GBK};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Misencoding {
    pub name: &'static str,
    /// The first line that is garbled.
    pub line: usize,
}

impl Misencoding {
    /// UTF-16 or UTF-32, where not even ASCII survives.
    pub fn is_wide(self) -> bool {
        self.name.starts_with("UTF-")
    }
}

pub fn diagnose(bytes: &[u8]) -> Option<Misencoding> {
    if let Some(name) = wide_encoding(bytes) {
        return Some(Misencoding { name, line: 1 });
    }
    let valid = std::str::from_utf8(bytes).err()?.valid_up_to();
    Some(Misencoding { name: legacy_encoding(bytes), line: 1 + memchr::memchr_iter(b'\n', &bytes[..valid]).count() })
}

fn wide_encoding(bytes: &[u8]) -> Option<&'static str> {
    let pairs = || bytes.as_chunks::<2>().0.iter().take(256);
    let mostly_zero =
        |half: usize| pairs().filter(|pair| pair[half] == 0 && pair[1 - half] != 0).count() * 2 > pairs().count();
    match bytes {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => Some("UTF-32"),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => Some("UTF-16"),
        _ => (mostly_zero(0) || mostly_zero(1)).then_some("UTF-16"),
    }
}

/// Both Chinese encodings decode almost any pair of bytes, so the ranges of their everyday characters decide.
fn legacy_encoding(bytes: &[u8]) -> &'static str {
    let (mut pairs, mut both_high, mut everyday_gbk, mut everyday_big5) = (0, 0, 0, 0);
    let mut rest = bytes.iter();
    while let (Some(lead), Some(trail)) = (rest.find(|byte| !byte.is_ascii()), rest.next()) {
        pairs += 1;
        both_high += usize::from(!trail.is_ascii());
        everyday_gbk += usize::from(matches!((lead, trail), (0xA1..=0xA3 | 0xB0..=0xD7, 0xA1..=0xFE)));
        everyday_big5 += usize::from(matches!((lead, trail), (0xA1..=0xC6, 0x40..=0x7E | 0xA1..=0xFE)));
    }
    let decodes = |encoding: &'static encoding_rs::Encoding| {
        both_high * 4 >= pairs && encoding.decode_without_bom_handling_and_without_replacement(bytes).is_some()
    };
    match (decodes(GBK), decodes(BIG5)) {
        (true, true) if everyday_gbk == everyday_big5 => "GBK or Big5",
        (true, big5) if !big5 || everyday_gbk > everyday_big5 => "GBK",
        (_, true) => "Big5",
        _ => "an encoding other than UTF-8",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn name(bytes: &[u8]) -> Option<&'static str> {
        diagnose(bytes).map(|found| found.name)
    }

    #[test]
    fn each_encoding_is_named() {
        let wide: Vec<u8> = "Use tabs.".encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(name(&[&[0xFF, 0xFE], &wide[..]].concat()), Some("UTF-16"));
        assert_eq!(name(&wide), Some("UTF-16"));
        assert_eq!(name(&GBK.encode("请使用中文回答，提交前运行测试。").0), Some("GBK"));
        assert_eq!(name(&BIG5.encode("請使用中文回答，提交前執行測試。").0), Some("Big5"));
        assert_eq!(name(b"caf\xE9s r\xE9serv\xE9s"), Some("an encoding other than UTF-8"));
        assert_eq!([name("中文 é".as_bytes()), name(b""), name(b"a\0b c d")], [None; 3]);
    }

    #[test]
    fn the_first_garbled_line_is_given() {
        assert_eq!(diagnose(b"one\ntwo\n\xD6\xD0\n").map(|found| found.line), Some(3));
    }
}
