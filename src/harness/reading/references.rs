//! Finds the documents that a text refers to: links, `@path` mentions, and paths that it tells the reader to open.

use std::ops::Range;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::file_types::is_document;
use crate::model::Document;
use crate::text::lexer::{self, Kind};
use crate::text::markdown::{BlockKind, Markdown};

pub struct Reference {
    /// The path as written, without any `#fragment`. The file may not exist.
    pub path: String,
    pub span: Range<usize>,
    /// Whether the text tells the reader to read or follow the file, instead of only saying where it is.
    pub is_followed: bool,
}

/// How strongly the surrounding text tells the reader to open a path, from weakest to strongest.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Tone {
    Mentions,
    Points,
    SaysToRead,
    SaysToFollow,
}

const FOLLOWING: &str = "follow obey execute perform apply adhere comply 遵循 遵守 遵照 按照 依照 执行";

const READING: &str = "read load 阅读 读取 先读 必读 加载 载入";

const POINTING: &str = "see refer consult check open review use run do cat complete followed docs documentation \
    documents documented described details reference references resources guide guides guidelines instructions rules \
    conventions steps 见 参考 参阅 查看 查阅 文档 规范 规则 指南 步骤 说明";

static TONES: LazyLock<FxHashMap<&str, Tone>> = LazyLock::new(|| {
    let lists = [(POINTING, Tone::Points), (READING, Tone::SaysToRead), (FOLLOWING, Tone::SaysToFollow)];
    lists.into_iter().flat_map(|(words, tone)| words.split(' ').map(move |word| (word, tone))).collect()
});

const LONGEST_PATH: usize = 256;

/// The maximum distance in bytes between a verb and the path that it applies to.
const VERB_REACH: usize = 100;

pub fn references(document: &Document) -> Vec<Reference> {
    let (text, markdown) = (document.lf_text(), document.derived(Markdown::parse));
    let mut context = Context { text, markdown: &markdown, tones: FxHashMap::default(), last: (0, Tone::Mentions) };
    let mut found = Vec::new();
    for (span, path, least) in candidates(text, &markdown) {
        let tone = context.tone_at(span.start).max(least);
        // "Read the README" or "read this folder" gives background, not instructions to follow.
        let is_overview = path.ends_with('/') || path.to_ascii_lowercase().contains("readme");
        let is_followed = tone == Tone::SaysToFollow || tone == Tone::SaysToRead && !is_overview;
        if tone > Tone::Mentions {
            found.push(Reference { path, span, is_followed });
        }
    }
    found
}

/// All possible paths in text order, each with the minimum tone that its syntax (link, `@path`) implies.
fn candidates(text: &str, markdown: &Markdown) -> Vec<(Range<usize>, String, Tone)> {
    let mut found = Vec::new();
    for link in markdown.links.iter().filter(|link| !link.is_image) {
        let path = link.destination.split(['#', '?']).next().unwrap_or_default();
        if !path.is_empty() && !path.contains(':') {
            let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned();
            found.push((link.span.clone(), path, Tone::Points));
        }
    }
    for span in document_paths(text) {
        // In code or in a table, `@path` is an entry of an index and not an import.
        let is_listed = || {
            let block = markdown.block_at(span.start);
            !markdown.is_prose_at(span.start) || block.is_some_and(|block| block.kind == BlockKind::TableRow)
        };
        let tone = match text[..span.start].ends_with('@') {
            true if is_listed() => Tone::Points,
            true => Tone::SaysToFollow,
            false => Tone::Mentions,
        };
        found.push((span.clone(), text[span].replace('\\', "/"), tone));
    }
    for span in &markdown.code_spans {
        let code = text[span.clone()].trim_matches('`');
        // A folder, or a name with spaces in it.
        let is_path = code.ends_with('/') || code.contains(' ') && is_document(code);
        if is_path && (2..LONGEST_PATH).contains(&code.len()) {
            found.push((span.clone(), code.to_owned(), Tone::Mentions));
        }
    }
    found.sort_by_key(|(span, ..)| span.start);
    found
}

/// Every word that ends in a document extension such as `.md`, anywhere in the text.
fn document_paths(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut previous_end = 0;
    for dot in memchr::memchr_iter(b'.', text.as_bytes()) {
        let end = dot + 1 + text[dot + 1..].bytes().take_while(u8::is_ascii_alphanumeric).count();
        if !is_document(&text[dot..end]) {
            continue;
        }
        let before = &text[text.ceil_char_boundary(dot.saturating_sub(LONGEST_PATH)).max(previous_end)..dot];
        let outside = before.trim_end_matches(|c: char| c.is_alphanumeric() || "._-/\\".contains(c));
        let start = dot - (before.len() - outside.len());
        previous_end = end;
        if !text[start..].starts_with("//") {
            found.push(start..end);
            // Chinese has no space before a path, so the path may also begin at the first ASCII character.
            let latin = text[start..dot].find(|c: char| c.is_ascii()).filter(|&length| length > 0);
            found.extend(latin.map(|length| start + length..end));
        }
    }
    found
}

struct Context<'a> {
    text: &'a str,
    markdown: &'a Markdown,
    /// Caches the tone of each range of text.
    tones: FxHashMap<Range<usize>, Tone>,
    /// The offset of the previous path, and the tone of the words before it.
    last: (usize, Tone),
}

impl Context<'_> {
    /// How strongly the text tells the reader to open the path at `offset`. A verb such as "read" is an order only
    /// directly before the path or its list. Elsewhere nearby, the verb only points to the path.
    fn tone_at(&mut self, offset: usize) -> Tone {
        let markdown = self.markdown;
        let block = markdown.block_at(offset);
        let words = self.words_before(block.map_or(0, |block| block.span.start), offset);
        // In "follow a.md, b.md and c.md", the verb applies to all three, so each path keeps the previous one's `Tone`.
        let (last, last_tone) = self.last;
        let (words, carried) = if words.contains(&last) { (last..offset, last_tone) } else { (words, Tone::Mentions) };
        let mut tone = tone_of(self.text, words).max(carried);
        self.last = (offset, tone);
        let Some(block) = block else { return tone };
        for lead_in in markdown.lead_ins(block.under).take(3) {
            tone = tone.max(self.cached_tone(self.words_before(lead_in.span.start, lead_in.span.end)));
        }
        for near in markdown.trail(block.under).take(1).chain([block]) {
            tone = tone.max(self.cached_tone(near.span.clone()).min(Tone::Points));
        }
        tone
    }

    /// The last words before `end`, back to the start of their sentence.
    fn words_before(&self, earliest: usize, end: usize) -> Range<usize> {
        let start = self.text.ceil_char_boundary(end.saturating_sub(VERB_REACH)).max(earliest);
        let words = &self.text[start..end];
        let ends_sentence =
            |&(at, mark): &(usize, &str)| !mark.is_ascii() || words[at + 1..].starts_with([' ', '\r', '\n']);
        let stop = words.rmatch_indices(['.', ';', '。', '；']).find(ends_sentence);
        start + stop.map_or(0, |(at, _)| at)..end
    }

    fn cached_tone(&mut self, span: Range<usize>) -> Tone {
        *self.tones.entry(span.clone()).or_insert_with(|| tone_of(self.text, span))
    }
}

fn tone_of(text: &str, span: Range<usize>) -> Tone {
    let (mut tone, mut previous) = (Tone::Mentions, ' ');
    for token in lexer::tokens(text, span) {
        let found = match token.kind {
            Kind::Word(word) => TONES.get(&*word),
            // The Chinese words in the lists have one character or two.
            Kind::Han(letter) => {
                let pair = String::from_iter([std::mem::replace(&mut previous, letter), letter]);
                TONES.get(&*pair).or(TONES.get(&pair[pair.len() - letter.len_utf8()..]))
            }
            Kind::Mark(_) => None,
        };
        tone = tone.max(found.copied().unwrap_or(Tone::Mentions));
    }
    tone
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_followed_pointed_at_or_only_mentioned() {
        let cases: [(&str, &[(&str, bool)]); 12] = [
            ("Follow docs/a.md.", &[("docs/a.md", true)]),
            ("Read these first:\n\n- `a.md`\n- `rules/`", &[("a.md", true), ("rules/", false)]),
            ("Read the code. Its history is in a.md.", &[("a.md", false)]),
            ("@docs/a.md", &[("docs/a.md", true)]),
            ("| Topic | Where |\n|---|---|\n| Hosting | @a.md, `@b.md` |", &[("a.md", false), ("b.md", false)]),
            ("[The plan](<my%20plan#goals>) is old.", &[("my plan", false)]),
            ("See docs\\a.md", &[("docs/a.md", false)]),
            ("## References\n\n| File |\n|---|\n| a.txt |", &[("a.txt", false)]),
            ("請遵循docs/規範.md。", &[("請遵循docs/規範.md", false), ("docs/規範.md", true)]),
            ("<!-- see a.md -->", &[("a.md", false)]),
            ("The build writes out.txt.", &[]),
            ("Read https://a.example.invalid/a.md and ![this](a.png).", &[]),
        ];
        for (text, expected) in cases {
            let found = references(&Document::of_text(text));
            let found: Vec<_> = found.iter().map(|found| (found.path.as_str(), found.is_followed)).collect();
            assert_eq!(found, expected, "{text}");
        }
    }
}
