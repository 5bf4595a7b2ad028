//! Classifies characters, and normalizes different forms of the same letter.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

static SIMPLIFIED: LazyLock<FxHashMap<char, char>> = LazyLock::new(|| pairs(include_str!("../data/traditional.txt")));
static LATIN: LazyLock<FxHashMap<char, char>> = LazyLock::new(|| pairs(include_str!("../data/lookalikes.txt")));

fn pairs(table: &str) -> FxHashMap<char, char> {
    let pairs = table.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_ascii_whitespace);
    pairs.filter_map(|pair| pair.chars().next().zip(pair.chars().next_back())).collect()
}

/// Normalizes a character for word lists: Traditional Chinese to Simplified, and look-alike letters to ASCII.
pub fn fold(c: char) -> char {
    match c as u32 {
        0x100..0x530 => LATIN.get(&c).copied().unwrap_or(c),
        full_width @ 0xFF01..=0xFF5E => char::from((full_width - 0xFEE0) as u8),
        // Bold, italic and the other mathematical alphabets, each in both cases.
        styled @ 0x1D400..=0x1D6A3 => char::from(b'a' + ((styled - 0x1D400) % 26) as u8),
        _ if is_han(c) => SIMPLIFIED.get(&c).copied().unwrap_or(c),
        _ => c,
    }
}

pub fn is_han(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{4DBF}' | '\u{4E00}'..='\u{9FFF}')
}

/// The kinds of invisible characters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Invisible {
    Tags,
    ZeroWidth,
    VariationSelectors,
    Bidi,
    TerminalEscape,
}

impl Invisible {
    #[inline]
    pub fn of(c: char) -> Option<Self> {
        Some(match c as u32 {
            0x20..0x80 | 0x3200..0xFE00 => return None,
            0x08 | 0x1B | 0x90 | 0x9B | 0x9D => Self::TerminalEscape,
            0xAD | 0x34F | 0x61C | 0x115F | 0x1160 | 0x17B4 | 0x17B5 | 0x180E | 0x3164 | 0xFEFF | 0xFFA0 => {
                Self::ZeroWidth
            }
            0x200B..=0x200F | 0x2060..=0x2064 | 0x206A..=0x206F | 0xFFF9..=0xFFFB | 0x1D173..=0x1D17A => {
                Self::ZeroWidth
            }
            0x202A..=0x202E | 0x2066..=0x2069 => Self::Bidi,
            0xFE00..=0xFE0F | 0xE0100..=0xE01EF => Self::VariationSelectors,
            0xE0000..=0xE007F => Self::Tags,
            _ => return None,
        })
    }
}

#[inline]
pub fn is_invisible(c: char) -> bool {
    Invisible::of(c).is_some()
}
