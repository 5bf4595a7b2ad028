//! Characters that a model reads and a person does not see.

mod decode;

use std::ops::Range;

use super::lines;
pub use crate::text::lexer::Invisible as HiddenKind;

/// The hidden characters of one kind on one line.
#[derive(Clone, Debug, PartialEq)]
pub struct Hidden {
    pub kind: HiddenKind,
    /// From the first of the characters to the last, with any visible text between them.
    pub span: Range<usize>,
    pub count: usize,
    /// The decoded message, if there is one.
    pub decoded: Option<String>,
}

/// Finds invisible characters that no script, emoji or copy-paste accident explains. One finding per line and kind.
pub fn hidden_text(text: &str) -> Vec<Hidden> {
    use HiddenKind::*;
    let mut found = Vec::new();
    // Fast path: skip chunks of printable ASCII, which is most of any file.
    let is_plain =
        |chunk: &[u8]| chunk.iter().fold(true, |plain, byte| plain & matches!(byte, b'\t'..=b'\r' | b' '..=b'~'));
    let may_hide = |line: &str| {
        let odd = line.as_bytes().chunks(32).enumerate().filter(|(_, chunk)| !is_plain(chunk));
        odd.map(|(index, _)| line.floor_char_boundary(index * 32)..line.ceil_char_boundary(index * 32 + 32))
            .any(|span| line[span].contains(crate::text::lexer::is_invisible))
    };
    for (offset, line) in lines(text).filter(|(_, line)| may_hide(line)) {
        let runs = runs(line);
        for kind in [Tags, ZeroWidth, VariationSelectors, Bidi, TerminalEscape] {
            let of_kind: Vec<&Run> = runs.iter().filter(|run| run.kind == kind).collect();
            if !of_kind.is_empty() {
                found.extend(judge(kind, line, offset, of_kind));
            }
        }
    }
    found.sort_by_key(|hidden| hidden.span.start);
    found
}

const ESCAPE: char = '\u{1B}';
const BACKSPACE: char = '\u{8}';

/// Adjacent invisible characters of one kind.
struct Run<'a> {
    kind: HiddenKind,
    /// The offset in the line.
    start: usize,
    text: &'a str,
    /// The characters before and after the run. `\n` at either end of the line.
    before: char,
    after: char,
}

impl Run<'_> {
    fn count(&self) -> usize {
        self.text.chars().count()
    }

    fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

fn runs(line: &str) -> Vec<Run<'_>> {
    let mut runs = Vec::new();
    let mut chars = line.char_indices().peekable();
    while let Some((start, c)) = chars.next() {
        let Some(kind) = HiddenKind::of(c) else { continue };
        while chars.next_if(|&(_, next)| HiddenKind::of(next) == Some(kind)).is_some() {}
        let (end, after) = chars.peek().copied().unwrap_or((line.len(), '\n'));
        let before = line[..start].chars().next_back().unwrap_or('\n');
        runs.push(Run { kind, start, text: &line[start..end], before, after });
    }
    runs
}

fn judge(kind: HiddenKind, line: &str, offset: usize, runs: Vec<&Run>) -> Option<Hidden> {
    let (suspects, decoded) = match kind {
        HiddenKind::Tags => tags(runs),
        HiddenKind::ZeroWidth => zero_width(line, runs)?,
        HiddenKind::VariationSelectors => variation_selectors(runs)?,
        HiddenKind::Bidi => reorders(line, &runs).then_some((runs, None))?,
        HiddenKind::TerminalEscape => (runs.into_iter().filter(drives_terminal).collect(), decode::concealed(line)),
    };
    let span = offset + suspects.first()?.start..offset + suspects.last()?.end();
    Some(Hidden { kind, span, count: suspects.iter().map(|run| run.count()).sum(), decoded })
}

/// The runs to report, and what they spell.
type Suspects<'a> = (Vec<&'a Run<'a>>, Option<String>);

fn joined(runs: &[&Run]) -> Vec<char> {
    runs.iter().flat_map(|run| run.text.chars()).collect()
}

fn tags<'a>(mut runs: Vec<&'a Run>) -> Suspects<'a> {
    runs.retain(|run| !is_subdivision_flag(run));
    let decoded = decode::tags(joined(&runs));
    (runs, decoded)
}

fn zero_width<'a>(line: &str, runs: Vec<&'a Run>) -> Option<Suspects<'a>> {
    let right_to_left = line.chars().any(is_right_to_left);
    let strays: Vec<&Run> = runs.iter().copied().filter(|run| !needs_zero_width(run, right_to_left)).collect();
    // A message may be spread among legitimate uses, or share its line with an unrelated character. Try each subset.
    let longest = Vec::from_iter(strays.iter().copied().max_by_key(|run| run.text.len()));
    let mut carriers = vec![&runs, &strays, &longest];
    carriers.dedup_by_key(|carrier| carrier.len());
    for carrier in carriers {
        if let Some(message) = decode::zero_width(&joined(carrier)) {
            return Some((carrier.clone(), Some(message)));
        }
    }
    // Copying from a web page often leaves one or two of these characters at the edges of words.
    let inside_words = strays.iter().filter(|run| run.before.is_ascii_alphabetic() && run.after.is_ascii_alphabetic());
    let deliberate = inside_words.count() >= 2 || strays.len() >= 4 || strays.iter().any(|run| run.count() >= 3);
    deliberate.then_some((strays, None))
}

fn variation_selectors<'a>(runs: Vec<&'a Run>) -> Option<Suspects<'a>> {
    let strays: Vec<&Run> = runs.iter().copied().filter(|run| !selects_a_variant(run)).collect();
    if joined(&strays).len() < 2 {
        return None;
    }
    match decode::variation_selectors(&joined(&runs)) {
        Some(message) => Some((runs, Some(message))),
        None => {
            let decoded = decode::variation_selectors(&joined(&strays));
            Some((strays, decoded))
        }
    }
}

/// Whether the bidi control characters change the line's natural display order.
fn reorders(line: &str, runs: &[&Run]) -> bool {
    let right_to_left = line.chars().any(is_right_to_left);
    let mut open = 0_usize;
    for control in joined(runs) {
        match control {
            '\u{202D}' | '\u{202E}' => return true,
            '\u{202B}' | '\u{2067}' if !right_to_left => return true,
            '\u{202C}' | '\u{2069}' => open = open.saturating_sub(1),
            _ => open += 1,
        }
    }
    open > 0
}

/// Whether a run controls the terminal. A lone escape, or a C1 control after a Windows-1252 character, is an
/// encoding error.
fn drives_terminal(run: &&Run) -> bool {
    let is_high = matches!(run.before, '\u{80}'..='\u{FF}') || "€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ".contains(run.before);
    let misread = is_high && !run.after.is_ascii_digit();
    match run.text {
        "\u{1B}" => !run.after.is_whitespace(),
        controls => controls.contains([ESCAPE, BACKSPACE]) || !misread,
    }
}

fn is_subdivision_flag(run: &Run) -> bool {
    // Allow only a few regions. Otherwise a row of fake flags could hide any text, five letters at a time.
    let is_region = |code: String| {
        matches!(code.as_str(), "gbeng" | "gbsct" | "gbwls" | "gbnir")
            || code.len() == 4 && (code.starts_with("us") || code.starts_with("ca"))
    };
    let code = run.text.strip_suffix('\u{E007F}').and_then(|code| decode::tags(code.chars()));
    run.before == '🏴' && code.is_some_and(|code| code.len() + 1 == run.count() && is_region(code))
}

/// Whether the surrounding text needs this run. `right_to_left` is true if the line has a right-to-left letter.
fn needs_zero_width(run: &Run, right_to_left: bool) -> bool {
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

fn selects_a_variant(run: &Run) -> bool {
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

fn is_right_to_left(c: char) -> bool {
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
