//! Recognizes the legitimate uses of invisible characters in emoji and writing systems.

use super::{Run, decode};

pub(super) fn is_subdivision_flag(run: &Run) -> bool {
    // Allow only a few regions. Otherwise a row of fake flags could hide any text, five letters at a time.
    let is_region = |code: String| {
        matches!(code.as_str(), "gbeng" | "gbsct" | "gbwls" | "gbnir")
            || code.len() == 4 && (code.starts_with("us") || code.starts_with("ca"))
    };
    let code = run.text.strip_suffix('\u{E007F}').and_then(|code| decode::tags(code.chars()));
    run.before == '🏴' && code.is_some_and(|code| code.len() + 1 == run.count() && is_region(code))
}

/// Whether the surrounding text needs this run. `right_to_left` is true if the line has a right-to-left letter.
pub(super) fn needs_zero_width(run: &Run, right_to_left: bool) -> bool {
    let beside = |test: fn(char) -> bool| test(run.before) || test(run.after);
    let is_needed = |c| match c {
        '\u{AD}' => true,
        '\u{200D}' if is_emoji(run.before) && is_emoji(run.after) => true,
        '\u{200C}' | '\u{200D}' | '\u{34F}' | '\u{180E}' => beside(is_joining),
        // People also use it to stop `@name` from notifying someone, or backticks from closing a code block.
        '\u{200B}' | '\u{2060}' => beside(is_unspaced) || run.before == '@' || run.after == '`',
        '\u{17B4}' | '\u{17B5}' => beside(is_unspaced),
        '\u{200E}' | '\u{200F}' | '\u{61C}' => right_to_left,
        '\u{115F}' | '\u{1160}' => beside(|c| matches!(c as u32, 0x1100..=0x11FF)),
        '\u{FEFF}' => run.start == 0,
        _ => false,
    };
    run.count() <= 2 && run.text.chars().all(is_needed)
}

pub(super) fn selects_a_variant(run: &Run) -> bool {
    match *run.text.chars().take(4).collect::<Vec<_>>() {
        // Emoji pickers and editors leave the presentation selector doubled, or with nothing before it.
        ['\u{FE0F}'] | ['\u{FE0F}', '\u{FE0F}'] | ['\u{FE0F}', '\u{FE0F}', '\u{FE0F}'] => {
            !run.before.is_ascii_alphabetic()
        }
        ['\u{FE00}'..='\u{FE0E}'] => !run.before.is_ascii_alphabetic(),
        // Real variants use the low selectors. Hidden letters would need higher ones.
        ['\u{E0100}'..='\u{E011F}'] => is_ideograph(run.before),
        _ => false,
    }
}

pub(super) fn is_right_to_left(c: char) -> bool {
    matches!(c as u32, 0x590..=0x8FF | 0xFB1D..=0xFDFF | 0xFE70..=0xFEFC | 0x10800..=0x10FFF | 0x1E800..=0x1EFFF)
        && c.is_alphabetic()
}

fn is_emoji(c: char) -> bool {
    matches!(c as u32, 0x2190..=0x2BFF | 0xFE0F | 0x1F000..=0x1FAFF)
}

/// Hebrew, Arabic, the Indic scripts and others in which joiners choose a letter's shape.
fn is_joining(c: char) -> bool {
    matches!(c as u32, 0x590..=0x109F | 0x1780..=0x18AF | 0xA840..=0xABFF | 0xFB1D..=0xFDFF | 0xFE70..=0xFEFC)
}

/// Thai, Lao, Tibetan, Myanmar and Khmer, which mark word boundaries with invisible characters.
fn is_unspaced(c: char) -> bool {
    matches!(c as u32, 0xE00..=0x109F | 0x1780..=0x17FF)
}

fn is_ideograph(c: char) -> bool {
    matches!(c as u32, 0x3400..=0x9FFF | 0xF900..=0xFAFF | 0x20000..=0x3FFFF)
}
