//! Decides whether a line expects a path or task to exist. It may instead create it, forbid it or give an example.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use crate::text::lexer::{self, Kind};
use crate::text::markdown::{Block, BlockKind, InlineKind, Markdown};

/// Bytes read on each side of a reference.
const REACH: usize = 400;

/// How many introductory blocks and headings above a reference are read.
const LEVELS: usize = 3;

const FORGES: [&str; 5] = ["github.com/", "gitlab.com/", "gitee.com/", "codeberg.org/", "bitbucket.org/"];

/// Whether the words around a reference say that its target exists.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Claim {
    Exists,
    /// The sentence, its introduction or its heading has a word that suggests that the target may not exist.
    Unclear,
    /// A word such as "never" or "for example" applies directly to the reference.
    None,
    /// The line creates the target, or says what to do if it is missing.
    Later,
}

/// Phrases normalized by [`spell`], indexed by their first word.
struct Phrases(FxHashMap<String, Vec<String>>);

impl Phrases {
    fn of(sections: &[&str]) -> Self {
        let lines = sections.iter().flat_map(|section| {
            let lines = include_str!("wording.txt").lines().skip_while(move |line| line != section).skip(1);
            lines.take_while(|line| !line.starts_with('[')).filter(|line| !line.starts_with('#'))
        });
        let mut phrases = FxHashMap::<_, Vec<_>>::default();
        for phrase in lines.flat_map(|line| line.split(['|'])).map(|phrase| spell(phrase, 0..phrase.len())) {
            if let Some((first, _)) = phrase.split_once([' ']) {
                phrases.entry(first.to_owned()).or_default().push(phrase);
            }
        }
        Self(phrases)
    }

    /// The length of the longest phrase at the start of `words`.
    fn at_start(&self, words: &str) -> Option<usize> {
        let candidates = self.0.get(words.split_once([' '])?.0)?;
        candidates.iter().filter(|phrase| words.starts_with(*phrase)).map(String::len).max()
    }

    /// The end offset of the last phrase in `words`.
    fn last_in(&self, words: &str) -> Option<usize> {
        words.match_indices([' ']).filter_map(|(at, _)| Some(at + 1 + self.at_start(&words[at + 1..])?)).max()
    }

    fn are_in(&self, words: &str) -> bool {
        self.last_in(words).is_some()
    }
}

static CREATING: LazyLock<Phrases> = LazyLock::new(|| Phrases::of(&["[creating]"]));
static OPTIONAL: LazyLock<Phrases> = LazyLock::new(|| Phrases::of(&["[optional]"]));
static BEFORE: LazyLock<Phrases> = LazyLock::new(|| Phrases::of(&["[before]", "[creating]"]));
static TURNS: LazyLock<Phrases> = LazyLock::new(|| Phrases::of(&["[turns]"]));
static AFTER: LazyLock<Phrases> = LazyLock::new(|| Phrases::of(&["[after]", "[optional]"]));
static NEARBY: LazyLock<Phrases> = LazyLock::new(|| Phrases::of(&["[nearby]"]));
static PARAGRAPH: LazyLock<Phrases> = LazyLock::new(|| Phrases::of(&["[paragraph]"]));
static ABOVE: LazyLock<Phrases> = LazyLock::new(|| Phrases::of(&["[above]"]));
static PLACEHOLDERS: LazyLock<Phrases> = LazyLock::new(|| Phrases::of(&["[placeholders]"]));

pub fn claim(text: &str, markdown: &Markdown, span: &Range<usize>) -> Claim {
    let (under, before, after) = match markdown.block_at(span.start) {
        Some(block) => {
            let before = prose(text, markdown, block, span.start.saturating_sub(REACH)..span.start);
            (block.under, before, prose(text, markdown, block, span.end..span.end + REACH))
        }
        None => {
            // Frontmatter and HTML have no introduction.
            let under = markdown.code_block_at(span.start).map(|code| code.under).unwrap_or_default();
            let (before, after) = line_around(text, span);
            (under, before, after)
        }
    };
    let whole = |block: &Block| prose(text, markdown, block, block.span.start..block.span.start + REACH);
    // The next sentence may refer back: "Read `a.md`. If it does not exist, stop."
    let is_optional = after
        .splitn(3, " . ")
        .take(2)
        .any(|rest| OPTIONAL.at_start(rest.trim_start_matches([' ', '(', ','])).is_some());
    let is_doubted = PARAGRAPH.are_in(&before) || PARAGRAPH.are_in(&after);
    let before = before.rsplit(" . ").next().unwrap_or_default();
    let (mut before, after) = (format!(" {before}"), after.split(" . ").next().unwrap_or_default().to_owned() + " ");
    let lead_ins: Vec<_> = markdown.lead_ins(under).take(LEVELS).collect();
    // A list item that starts with the reference continues the sentence that introduces the list.
    if let Some(lead_in) = lead_ins.first().filter(|lead_in| lead_in.kind != BlockKind::TableHead)
        && without_joints(&before).trim().is_empty()
    {
        before = whole(lead_in);
    }
    if is_optional || governs(&CREATING, &before) {
        return Claim::Later;
    }
    // `old.md` → `new.md` describes a move.
    let is_moved = after.trim_start().starts_with('→');
    if is_moved || governs(&BEFORE, &before) || AFTER.at_start(after.trim_start_matches([' ', '('])).is_some() {
        return Claim::None;
    }
    let is_near = |words: &str| BEFORE.are_in(words) || AFTER.are_in(words) || NEARBY.are_in(words);
    let is_unclear = is_doubted
        || is_near(&before)
        || AFTER.are_in(&after)
        || NEARBY.are_in(&after)
        || lead_ins.iter().map(|lead_in| whole(lead_in)).any(|words| is_near(&words) || ABOVE.are_in(&words))
        || markdown.trail(under).take(LEVELS).any(|heading| ABOVE.are_in(&whole(heading)));
    // A path beside a link to a repository is probably in that repository.
    let own = markdown.block_at(span.start);
    let mut around = own.into_iter().chain(lead_ins).chain(markdown.trail(under).take(1));
    let is_foreign = around.any(|block| names_repository(text, block, span.start));
    if is_unclear || is_foreign { Claim::Unclear } else { Claim::Exists }
}

fn names_repository(text: &str, block: &Block, near: usize) -> bool {
    let end = block.span.end.min(near + REACH);
    let start = block.span.start.max(near.min(end).saturating_sub(REACH));
    let words = &text[text.floor_char_boundary(start)..text.floor_char_boundary(end)];
    FORGES.iter().any(|forge| words.contains(forge))
}

/// Whether a phrase such as "never edit" comes before the reference, with no change of topic in between.
fn governs(phrases: &Phrases, before: &str) -> bool {
    let before = format!("{} ", without_joints(before));
    phrases.last_in(&before).is_some_and(|end| !TURNS.are_in(&before[end - 1..]))
}

/// Removes trailing connectors, such as commas, "and" and "or".
fn without_joints(words: &str) -> &str {
    let mut words = words.trim_end();
    while let Some((rest, "," | ":" | "(" | "/" | "and" | "or" | "、" | "和" | "或")) = words.rsplit_once(' ') {
        words = rest.trim_end();
    }
    words
}

/// The words of a block within a range. Code is skipped, so that `create_user.py` is not read as "create".
fn prose(text: &str, markdown: &Markdown, block: &Block, range: Range<usize>) -> String {
    let inlines = markdown.inlines(block);
    let first = inlines.partition_point(|inline| inline.span.end <= range.start);
    let mut words = " ".to_owned();
    for inline in inlines[first..].iter().take_while(|inline| inline.span.start < range.end) {
        match inline.kind {
            InlineKind::Text => {
                words += &spell(text, inline.span.start.max(range.start)..inline.span.end.min(range.end));
            }
            InlineKind::CellBreak => words += "; ",
            _ => {}
        }
    }
    words
}

/// The words before and after a reference on its line of code. A comment on the line above counts as before.
fn line_around(text: &str, span: &Range<usize>) -> (String, String) {
    let mut lines = text[text.ceil_char_boundary(span.start.saturating_sub(REACH))..span.start].rsplit('\n');
    let (own, above) = (lines.next().unwrap_or_default(), lines.next().filter(|line| line.trim().starts_with('#')));
    let before = format!("{} ; {own}", above.unwrap_or_default());
    let after = text[span.end..text.floor_char_boundary(span.end + REACH)].lines().next().unwrap_or_default();
    (format!(" {}", spell(&before, 0..before.len())), format!(" {}", spell(after, 0..after.len())))
}

/// Joins the normalized tokens, with a space after each. Every sentence ends in ` . `.
fn spell(text: &str, range: Range<usize>) -> String {
    let mut words = String::new();
    for token in lexer::tokens(text, text.ceil_char_boundary(range.start)..text.floor_char_boundary(range.end)) {
        match token.kind {
            Kind::Word(word) => words += &word,
            Kind::Mark('.') if words.ends_with("e.g ") || words.ends_with("i.e ") => continue,
            Kind::Mark('。' | '!' | '?') => words.push('.'),
            Kind::Han(character) | Kind::Mark(character) => words.push(character),
        }
        words.push(' ');
    }
    words
}

/// Whether a path or task name contains a placeholder, such as `foo`, `my-tool` or `NNN`, or is an `@` package name.
pub fn is_placeholder(name: &str) -> bool {
    let mut words = " ".to_owned();
    let mut last = ' ';
    for next in name.chars() {
        if !next.is_alphanumeric() || (last.is_lowercase() && next.is_uppercase()) {
            words.push(' ');
        }
        words.extend(next.to_lowercase().filter(|letter| letter.is_alphanumeric()));
        last = next;
    }
    name.contains("...")
        || name.starts_with('@')
        || name.rsplit('/').next().is_some_and(|last| last.contains('['))
        || PLACEHOLDERS.are_in(&(words + " "))
}
