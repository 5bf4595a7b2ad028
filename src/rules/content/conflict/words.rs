//! Cuts text into the smallest pieces that the vocabulary is keyed on: stemmed words, numerals, Han characters, signs.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Word,
    Numeral,
    Han,
    Sign(char),
}

/// The English ending that stemming took off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ending {
    None,
    S,
    Ed,
    Ing,
}

#[derive(Clone, Debug)]
pub(super) struct Word {
    /// The same for every spelling of the word: any case, any ending, Traditional or Simplified.
    pub key: u64,
    pub shape: Shape,
    pub ending: Ending,
    pub span: Range<usize>,
}

/// Longer words are told apart by their first bytes alone.
const LONGEST_WORD: usize = 32;

static SIMPLIFIED: LazyLock<FxHashMap<char, char>> = LazyLock::new(|| {
    let lines = include_str!("data/traditional.txt").lines().filter(|line| !line.starts_with('#'));
    let pairs = lines.flat_map(str::split_ascii_whitespace).map(str::chars);
    let mut table = FxHashMap::with_capacity_and_hasher(800, Default::default());
    table.extend(pairs.filter_map(|mut pair| pair.next().zip(pair.next())));
    table
});

/// The key of a phrase, given the key of its beginning (0 if there is none) and of its next word.
pub(super) fn extend_key(key: u64, next: u64) -> u64 {
    (key.rotate_left(23) ^ next).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// The words of `text[range]`. Hyphens, dots and underscores inside a word only separate, like spaces.
pub(super) fn words(text: &str, range: Range<usize>) -> impl Iterator<Item = Word> {
    let (text, mut at) = (&text[..range.end], range.start);
    std::iter::from_fn(move || {
        loop {
            at += usize::from(text.as_bytes().get(at) == Some(&b' '));
            let start = at;
            let first = text[at..].chars().next()?;
            at += first.len_utf8();
            let (key, shape, ending) = if first.is_whitespace() || joins_words(text.as_bytes(), start) {
                continue;
            } else if first.is_ascii_digit() {
                at = numeral_end(text.as_bytes(), at);
                (key_of(&text.as_bytes()[start..at]), Shape::Numeral, Ending::None)
            } else if is_han(first) {
                (u64::from(*SIMPLIFIED.get(&first).unwrap_or(&first)), Shape::Han, Ending::None)
            } else if first.is_alphabetic() {
                at = word_end(text, at);
                let (key, ending) = stem_key(&text[start..at]);
                (key, Shape::Word, ending)
            } else {
                (u64::from(first), Shape::Sign(first), Ending::None)
            };
            return Some(Word { key, shape, ending, span: start..at });
        }
    })
}

/// The key of "extract" for "extraction", and of "relative" for "relatively".
pub(super) fn root_key(word: &str) -> Option<u64> {
    const SHORTEST_ROOT: usize = 5;
    let singular = word.strip_suffix('s').unwrap_or(word);
    let root = ["ion", "ment", "ly"].into_iter().find_map(|suffix| singular.strip_suffix(suffix))?;
    (root.len() >= SHORTEST_ROOT).then(|| stem_key(root).0)
}

pub(super) fn is_han(letter: char) -> bool {
    matches!(letter, '\u{3400}'..='\u{9FFF}')
}

fn joins_words(bytes: &[u8], at: usize) -> bool {
    matches!(bytes[at], b'-' | b'_' | b'.') && bytes.get(at + 1).is_some_and(u8::is_ascii_alphanumeric)
}

/// Takes in the dots of `3.12.1` and the comma of `10,000`.
fn numeral_end(bytes: &[u8], mut at: usize) -> usize {
    let digits_from = |from: usize| bytes[from..].iter().take(4).take_while(|byte| byte.is_ascii_digit()).count();
    while match bytes.get(at) {
        Some(b'0'..=b'9') => true,
        Some(b'.') => digits_from(at + 1) > 0,
        Some(b',') => digits_from(at + 1) == 3,
        _ => false,
    } {
        at += 1;
    }
    at
}

fn word_end(text: &str, mut at: usize) -> usize {
    loop {
        at += text.as_bytes()[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        let mut rest = text[at..].chars();
        match rest.next() {
            Some(' ') => return at,
            Some(mark @ ('\'' | '’')) if rest.next().is_some_and(|next| next.is_ascii_alphabetic()) => {
                at += mark.len_utf8()
            }
            Some(letter) if !is_han(letter) && letter.is_alphabetic() => at += letter.len_utf8(),
            _ => return at,
        }
    }
}

pub(super) fn key_of(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xCBF2_9CE4_8422_2325, |key, &byte| (key ^ u64::from(byte)).wrapping_mul(0x0100_0000_01B3))
}

fn stem_key(word: &str) -> (u64, Ending) {
    if word.is_ascii() {
        return ascii_stem_key(word.as_bytes());
    }
    let letters: Vec<u8> = word.chars().map(|letter| if letter == '’' { b'\'' } else { letter as u8 }).collect();
    ascii_stem_key(&letters)
}

pub(super) fn ascii_stem_key(word: &[u8]) -> (u64, Ending) {
    let (mut buffer, length) = ([0; LONGEST_WORD], word.len().min(LONGEST_WORD));
    buffer.iter_mut().zip(word).for_each(|(slot, letter)| *slot = letter.to_ascii_lowercase());
    let (mut length, ending) = strip_ending(&buffer[..length]);
    let is_verb_form = matches!(ending, Ending::Ed | Ending::Ing);
    match buffer[..length] {
        // logg-ing, but not add-ing or install-ing
        [_, _, .., a, b] if is_verb_form && a == b && !b"lsfz".contains(&b) => length -= 1,
        // us-ing, nam-ed: short words keep their "e", or "note" would become "not"
        [a, b] | [_, a, b] if is_verb_form && is_vowel(a) && !is_vowel(b) && !b"wx".contains(&b) => {
            buffer[length] = b'e';
            length += 1;
        }
        [_, _, _, _, .., b'e'] => length -= 1,
        _ => {}
    }
    if let [_, _, .., last @ b'y'] = &mut buffer[..length] {
        *last = b'i';
    }
    (key_of(&buffer[..length]), ending)
}

fn strip_ending(word: &[u8]) -> (usize, Ending) {
    let has_vowel = |stem: &[u8]| stem.iter().copied().any(is_vowel);
    match word {
        [stem @ .., b'\'', b's'] => (stem.len(), Ending::None),
        [] | [_] | [_, _] | [_, _, _] | [.., b's' | b'u', b's'] | [.., b'e', b'e', b'd'] => (word.len(), Ending::None),
        [stem @ .., b'x', b'e', b's'] => (stem.len() + 1, Ending::S),
        [stem @ .., b's'] => (strip_ending(stem).0, Ending::S),
        [stem @ .., b'e', b'd'] if has_vowel(stem) => (stem.len(), Ending::Ed),
        [stem @ .., b'i', b'n', b'g'] if has_vowel(stem) => (stem.len(), Ending::Ing),
        _ => (word.len(), Ending::None),
    }
}

fn is_vowel(letter: u8) -> bool {
    b"aeiouy".contains(&letter)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn keys(text: &str) -> Vec<u64> {
        words(text, 0..text.len()).map(|word| word.key).collect()
    }

    #[test]
    fn spellings_of_one_word_share_a_key() {
        assert_eq!(keys("Using logged dependencies named fixes"), keys("use log dependency name fix"));
        assert_eq!(keys("force-pushing don’t"), keys("force push don't"));
        assert_eq!(keys("測試"), keys("测试"));
    }

    #[test]
    fn short_words_stay_apart() {
        assert_ne!(keys("note"), keys("not"));
        assert_ne!(keys("use"), keys("us"));
    }

    #[test]
    fn a_version_is_one_numeral() {
        let text = "3.12.1, 10,000ms.";
        let pieces: Vec<_> = words(text, 0..text.len()).map(|word| &text[word.span]).collect();
        assert_eq!(pieces, ["3.12.1", ",", "10,000", "ms", "."]);
    }
}
