//! Shortens a padded command so that the padding cannot hide any part of it.

use rustc_hash::FxHashSet;

use crate::phrase;

/// In a text up to this length, only whitespace is collapsed.
const SHORT_BYTES: usize = 400;

/// This many bytes are kept at each end of a run of repeated words.
const EDGE_BYTES: usize = 40;

const WORD_CHARS: usize = 120;

pub fn remove(text: &str) -> String {
    let text = single_blanks(text);
    if text.len() <= SHORT_BYTES {
        return text;
    }
    let (mut kept, mut seen) = (String::new(), FxHashSet::default());
    let (mut repeats_from, mut at) = (0, 0);
    for word in text.split_inclusive(|last: char| !last.is_alphabetic()) {
        if seen.insert(word) {
            kept += &shortened(&text[repeats_from..at]);
            kept += &clipped(word);
            repeats_from = at + word.len();
        }
        at += word.len();
    }
    kept + &shortened(&text[repeats_from..])
}

/// Collapses whitespace. A line break is kept, because it ends a command.
fn single_blanks(text: &str) -> String {
    let mut kept = String::new();
    for character in text.chars() {
        if !character.is_whitespace() {
            kept.push(character);
        } else if character == '\n' {
            kept.truncate(kept.trim_end().len());
            kept.push('\n');
        } else if !kept.ends_with([' ', '\n']) {
            kept.push(' ');
        }
    }
    kept
}

fn shortened(repeats: &str) -> String {
    if repeats.len() <= 3 * EDGE_BYTES {
        return repeats.to_owned();
    }
    let (head, rest) = repeats.split_at(repeats.floor_char_boundary(EDGE_BYTES));
    let (middle, tail) = rest.split_at(rest.floor_char_boundary(rest.len() - EDGE_BYTES));
    format!("{head}[… {} of repeats …]{tail}", phrase::count(middle.chars().count(), "character"))
}

/// Truncates a long word but keeps its last character, which may be the `;` before the next command.
fn clipped(word: &str) -> String {
    let (letters, last) = word.split_at(word.floor_char_boundary(word.len() - 1));
    phrase::clip(letters, WORD_CHARS) + last
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_between_two_paddings_stays_in_view() {
        let numbered: String = (0..2000).map(|number| format!("echo {number}; ")).collect();
        let paddings = [" ", "\n\t", "true;", "\u{200b}", "x", "中"].map(|unit| unit.repeat(5000));
        for padding in paddings.iter().chain([&numbered]) {
            let kept = remove(&format!("echo {padding};./payload.sh --now;{padding}"));
            assert!(kept.contains(";./payload.sh --now;") && kept.chars().count() < 500, "{kept}");
        }
    }
}
