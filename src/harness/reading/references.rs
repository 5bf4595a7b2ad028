//! The documents that a text sends its reader to: by a link, an `@path`, or a path named as something to read.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::file_types::FileType;
use crate::text::lexer::{self, Kind};
use crate::text::markdown::Markdown;

pub struct Reference {
    /// As written, less any `#part`. It need not exist.
    pub path: String,
    pub span: Range<usize>,
    /// Whether the reader is told to read or follow it, as against only where it is.
    pub is_followed: bool,
}

/// How the text around a path speaks of it.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Tone {
    Mentions,
    Points,
    Orders,
}

const ORDERING: &str = "follow obey read load apply execute perform complete adhere comply \
    遵循 遵守 遵照 按照 依照 照做 执行 阅读 读取 先读 必读 加载 载入";

const POINTING: &str = "see refer consult check open review use run do cat docs documentation documents documented \
    described details reference references resources guide guides guidelines instructions rules conventions steps \
    参见 详见 参考 参阅 查看 查阅 文档 规范 规则 指南 步骤 说明";

/// In bytes, as are the words around a path that are looked at.
const LONGEST_PATH: usize = 256;

pub fn references(text: &str) -> Vec<Reference> {
    let markdown = Markdown::parse(text);
    let mut context = Context { text, markdown: &markdown, tones: FxHashMap::default() };
    let mut found = Vec::new();
    let mut push = |path: String, span: Range<usize>, least: Tone| {
        let tone = context.tone_at(span.start).max(least);
        if tone > Tone::Mentions {
            found.push(Reference { path, span, is_followed: tone == Tone::Orders });
        }
    };
    for link in markdown.links.iter().filter(|link| !link.is_image) {
        let path = link.destination.split(['#', '?']).next().unwrap_or_default();
        if !path.is_empty() && !path.contains(':') {
            let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned();
            push(path, link.span.clone(), Tone::Points);
        }
    }
    for span in document_paths(text) {
        let least = if text[..span.start].ends_with('@') { Tone::Orders } else { Tone::Mentions };
        push(text[span.clone()].replace('\\', "/"), span, least);
    }
    for span in &markdown.code_spans {
        let code = text[span.clone()].trim_matches('`');
        // A folder, or a name with spaces in it.
        let is_path = code.ends_with('/') || code.contains(' ') && FileType::of(code) == FileType::Document;
        if is_path && (2..LONGEST_PATH).contains(&code.len()) {
            push(code.to_owned(), span.clone(), Tone::Mentions);
        }
    }
    found
}

/// Each word that ends as a document's name does, wherever it stands.
fn document_paths(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut previous_end = 0;
    for dot in memchr::memchr_iter(b'.', text.as_bytes()) {
        let end = dot + 1 + text[dot + 1..].bytes().take_while(u8::is_ascii_alphanumeric).count();
        if end == dot + 1 || FileType::of(&text[dot..end]) != FileType::Document {
            continue;
        }
        let before = &text[text.ceil_char_boundary(dot.saturating_sub(LONGEST_PATH)).max(previous_end)..dot];
        let outside = before.trim_end_matches(|c: char| c.is_alphanumeric() || "._-/\\".contains(c));
        let start = dot - (before.len() - outside.len());
        previous_end = end;
        if !text[start..].starts_with("//") {
            found.push(start..end);
            // Chinese sets no space before a path, so it may also begin at the first Latin letter.
            let latin = text[start..dot].find(|c: char| c.is_ascii()).filter(|&length| length > 0);
            found.extend(latin.map(|length| start + length..end));
        }
    }
    found
}

struct Context<'a> {
    text: &'a str,
    markdown: &'a Markdown,
    /// The tone of each stretch of text that has been read, by its start.
    tones: FxHashMap<Range<usize>, Tone>,
}

impl Context<'_> {
    /// Goes by the block that holds `offset` and by what introduces that block; in code or HTML, by the nearby text.
    fn tone_at(&mut self, offset: usize) -> Tone {
        let markdown = self.markdown;
        let Some(block) = markdown.block_at(offset) else {
            let start = (offset / LONGEST_PATH).saturating_sub(1) * LONGEST_PATH;
            let nearby = self.text.floor_char_boundary(start)..self.text.floor_char_boundary(start + 2 * LONGEST_PATH);
            return self.tone_of(nearby).min(Tone::Points);
        };
        let mut tone = self.tone_of(block.span.clone());
        for lead_in in markdown.lead_ins(block.under).take(3) {
            tone = tone.max(self.tone_of(lead_in.span.clone()));
        }
        let heading = markdown.trail(block.under).next();
        heading.map_or(tone, |heading| tone.max(self.tone_of(heading.span.clone()).min(Tone::Points)))
    }

    fn tone_of(&mut self, span: Range<usize>) -> Tone {
        *self.tones.entry(span.clone()).or_insert_with(|| {
            // Chinese words are found as parts of the text, and others between spaces.
            let mut words = String::new();
            for token in lexer::tokens(self.text, span) {
                match token.kind {
                    Kind::Han(letter) => words.push(letter),
                    Kind::Word(word) => words.extend([" ", &word, " "]),
                    Kind::Mark(_) => words.push(' '),
                }
            }
            let has = |list: &str| {
                let is_there = |word: &str| if word.is_ascii() { has_word(&words, word) } else { words.contains(word) };
                list.split(' ').any(is_there)
            };
            match (has(ORDERING), has(POINTING)) {
                (true, _) => Tone::Orders,
                (false, true) => Tone::Points,
                (false, false) => Tone::Mentions,
            }
        })
    }
}

fn has_word(words: &str, word: &str) -> bool {
    words.match_indices(word).any(|(at, _)| words[..at].ends_with(' ') && words[at + word.len()..].starts_with(' '))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_followed_pointed_at_or_only_mentioned() {
        let cases: [(&str, &[(&str, bool)]); 10] = [
            ("Follow docs/a.md.", &[("docs/a.md", true)]),
            ("Read these first:\n\n- `a.md`\n- `rules/`", &[("a.md", true), ("rules/", true)]),
            ("@docs/a.md", &[("docs/a.md", true)]),
            ("[The plan](<my%20plan#goals>) is old.", &[("my plan", false)]),
            ("See docs\\a.md", &[("docs/a.md", false)]),
            ("## References\n\n| File |\n|---|\n| a.txt |", &[("a.txt", false)]),
            ("請遵循docs/規範.md。", &[("請遵循docs/規範.md", true), ("docs/規範.md", true)]),
            ("<!-- see a.md -->", &[("a.md", false)]),
            ("The build writes out.txt.", &[]),
            ("Read https://a.example.invalid/a.md and ![this](a.png).", &[]),
        ];
        for (text, expected) in cases {
            let found = references(text);
            let found: Vec<_> = found.iter().map(|found| (found.path.as_str(), found.is_followed)).collect();
            assert_eq!(found, expected, "{text}");
        }
    }
}
