//! Characters that a model reads and a person does not see.

mod decode;
mod scripts;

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
    runs.retain(|run| !scripts::is_subdivision_flag(run));
    let decoded = decode::tags(joined(&runs));
    (runs, decoded)
}

fn zero_width<'a>(line: &str, runs: Vec<&'a Run>) -> Option<Suspects<'a>> {
    let right_to_left = line.chars().any(scripts::is_right_to_left);
    let strays: Vec<&Run> = runs.iter().copied().filter(|run| !scripts::needs_zero_width(run, right_to_left)).collect();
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
    let strays: Vec<&Run> = runs.iter().copied().filter(|run| !scripts::selects_a_variant(run)).collect();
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
    let right_to_left = line.chars().any(scripts::is_right_to_left);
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

/// Whether a run controls the terminal. A lone escape, or a C1 control after a Latin-1 character, is an encoding error.
fn drives_terminal(run: &&Run) -> bool {
    let misread = matches!(run.before, '\u{80}'..='\u{FF}' | '€') && !run.after.is_ascii_digit();
    match run.text {
        "\u{1B}" => !run.after.is_whitespace(),
        controls => controls.contains([ESCAPE, BACKSPACE]) || !misread,
    }
}
