//! Finds words in a text, whatever their letter case, punctuation, line breaks and Markdown emphasis.

use std::ops::Range;

use memchr::memmem;
use unicode_width::UnicodeWidthChar;

use crate::text::lexer;
use crate::text::markdown::Markdown;

/// The words to look for.
pub struct Query(String);

impl Query {
    /// `None` if the text has no letter or digit.
    pub fn new(text: &str) -> Option<Self> {
        let words = Words::of(text, &[]).text;
        (!words.is_empty()).then_some(Self(words))
    }

    /// The byte ranges of the matches, in order. A match starts at the start of a word.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        let words = Words::of(text, &[]);
        // This quick test rules out most files before they are parsed.
        let has_words = self.0.split(|c| c == ' ' || is_unspaced(c)).all(|word| words.text.contains(word));
        if !has_words || !self.0.matches(is_unspaced).all(|character| words.text.contains(character)) {
            return Vec::new();
        }
        let mut found = self.find_in(&words);
        // Text copied from a rendered page has no link targets or HTML tags, so also search without them.
        if text.contains([']', '<']) {
            found.extend(self.find_in(&Words::of(text, &unrendered(text))));
            found.sort_by_key(|span| span.start);
            found.dedup_by_key(|span| span.start);
        }
        found
    }

    fn find_in(&self, words: &Words) -> Vec<Range<usize>> {
        let starts_word = |at: &usize| {
            self.0.starts_with(is_unspaced)
                || words.text[..*at].chars().next_back().is_none_or(|c| c == ' ' || is_unspaced(c))
        };
        let starts = memmem::find_iter(words.text.as_bytes(), &self.0).filter(starts_word);
        starts.map(|at| words.sources[at].start as usize..words.sources[at + self.0.len() - 1].end as usize).collect()
    }
}

/// A text reduced to its case-folded words. One space separates two words, except in scripts that use no spaces.
#[derive(Default)]
struct Words {
    text: String,
    /// For each byte of `text`, the character of the original that it comes from.
    sources: Vec<Range<u32>>,
}

impl Words {
    /// Skips the ranges in `left_out`, which must be sorted by their start.
    fn of(text: &str, left_out: &[Range<usize>]) -> Self {
        let (mut words, mut left_out) = (Self::default(), left_out.iter().peekable());
        let (mut at, mut is_in_word) = (0, false);
        while let Some(character) = text[at..].chars().next() {
            let next = at + character.len_utf8();
            if let Some(range) = left_out.next_if(|range| range.start <= at) {
                at = at.max(range.end);
                continue;
            }
            let character = lexer::fold(character.to_lowercase().next().unwrap_or(character));
            // `C++` and `C#` are different words.
            if character.is_alphanumeric() || (is_in_word && "+#".contains(character)) {
                let last = words.text.chars().next_back();
                if !is_in_word && !is_unspaced(character) && last.is_some_and(|last| !is_unspaced(last)) {
                    words.push(' ', at..next);
                }
                words.push(character, at..next);
                is_in_word = !is_unspaced(character);
            } else if !"*`'’".contains(character) && !lexer::is_invisible(character) {
                is_in_word = false;
            }
            at = next;
        }
        words
    }

    fn push(&mut self, character: char, source: Range<usize>) {
        self.text.push(character);
        self.sources.resize(self.text.len(), source.start as u32..source.end as u32);
    }
}

/// Chinese and Japanese have no spaces, and may wrap anywhere.
fn is_unspaced(character: char) -> bool {
    character.width() == Some(2)
}

/// The byte ranges that a rendered page does not show: link targets and inline HTML tags.
fn unrendered(text: &str) -> Vec<Range<usize>> {
    let markdown = Markdown::parse(text);
    let mut ranges: Vec<_> = markdown.html.iter().map(|html| html.span.clone()).collect();
    for link in &markdown.links {
        let written = &text[link.span.clone()];
        let label_end = written.rfind("](").or_else(|| written.rfind("]["));
        ranges.extend(label_end.map(|offset| link.span.start + offset..link.span.end));
    }
    ranges.sort_by_key(|range| range.start);
    ranges
}

#[cfg(test)]
mod tests {
    use super::Query;

    #[test]
    fn words_are_found_however_they_are_written() {
        for (query, text, found) in [
            ("never ship on a friday", "- **Never** ship on\r\n  a _Friday_.", "Never** ship on\r\n  a _Friday"),
            ("- Don’t use `npm`!", "> don't\n> use npm", "don't\n> use npm"),
            ("see the guide first", "See [the guide](docs/a.md) <b>first</b>", "See [the guide](docs/a.md) <b>first"),
            ("docs/a.md", "See [the guide](docs/a.md)", "docs/a.md"),
            ("金额一律以分为单位", "- 金額一律**以分**\n  為單位。", "金額一律**以分**\n  為單位"),
            ("使用pnpm,不要用NPM", "使用 `pnpm`，不要用 ｎｐｍ", "使用 `pnpm`，不要用 ｎｐｍ"),
            ("ВСЕ ÄPFEL", "все äpfel", "все äpfel"),
            ("use C++", "Use C#, or use C++.", "use C++"),
            ("test", "The latest test", "test"),
        ] {
            let spans = Query::new(query).unwrap().find(text);
            assert_eq!(Vec::from_iter(spans.into_iter().map(|span| &text[span])), [found], "{query}");
        }
        assert!(Query::new("**…").is_none());
    }
}
