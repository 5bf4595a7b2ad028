//! The part of an instruction file that the model gets, and the `@path` mentions in it.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;

use crate::harness::claude_code::header::Header;
use crate::harness::dialect::{is_space, trim};
use crate::model::Document;
use crate::text::markdown::{BlockKind, Html, InlineKind, Markdown};

pub struct Body {
    /// The trimmed text, without frontmatter and HTML comments.
    pub text: Arc<Document>,
    pub mentions: Vec<Mention>,
    /// The ranges of the file that `text` was made from.
    kept: Vec<Range<usize>>,
}

pub struct Mention {
    /// The byte range of the mention, including the `@`.
    pub span: Range<usize>,
    pub path: String,
}

impl Body {
    pub fn of(document: &Document) -> Arc<Self> {
        let start = Header::of(document).body_start;
        document.derived(|_| Self::parse(document, start))
    }

    fn parse(document: &Document, start: usize) -> Self {
        let text = &document.text;
        let has_marks = text.contains('@') || text.contains("<!--");
        let markdown = if has_marks { markdown_from(document, start) } else { Arc::default() };
        let (mut kept, mut from) = (Vec::new(), start);
        for lost in markdown.html.iter().filter(|html| html.is_top_level).flat_map(|html| lost_parts(text, html)) {
            kept.push(from..lost.start.max(from));
            from = lost.end;
        }
        kept.push(from..text.len());
        let mut body: String = kept.iter().map(|range| &text[range.clone()]).collect();
        if kept.len() > 1 {
            body = body.replace("\r\n", "\n").replace('\r', "\n");
        }
        Self { text: Document::of_text(trim(&body)), mentions: mentions(text, &markdown), kept }
    }

    /// Where a line of `text`, counted from 0, starts in the file.
    pub fn line_start(&self, document: &Document, line: usize) -> usize {
        let pieces = self.kept.iter().flat_map(|range| {
            document.text[range.clone()].char_indices().map(|(offset, character)| (range.start + offset, character))
        });
        let mut line_ends =
            pieces.skip_while(|(_, first)| is_space(*first)).filter(|(_, character)| *character == '\n');
        line.checked_sub(1).and_then(|before| line_ends.nth(before)).map_or(0, |(at, _)| at + 1)
    }
}

/// Reuses the rules' parsed Markdown, unless that parser disagrees about where the frontmatter ends.
fn markdown_from(document: &Document, start: usize) -> Arc<Markdown> {
    let (shared, text) = (document.derived(Markdown::parse), document.lf_text());
    let end = shared.frontmatter.as_ref().map_or(0, |frontmatter| frontmatter.end);
    if text.get(end..start).is_some_and(|gap| gap.trim_matches(['\r', '\n']).is_empty()) {
        return shared;
    }
    Arc::new(Markdown::parse(&("\n".repeat(start) + &text[start..])))
}

/// Splits an HTML block that starts with a comment into its closed comments and the text between them.
fn comments_and_rest(text: &str, html: &Html) -> (Vec<Range<usize>>, Vec<Range<usize>>) {
    let (mut comments, mut rest, mut at, end) = (Vec::new(), Vec::new(), html.span.start, html.span.end);
    while let Some(open) = text[at..end].find("<!--").map(|offset| at + offset).filter(|_| html.is_comment) {
        let Some(length) = text[open + 4..end].find("-->") else { break };
        rest.push(at..open);
        at = open + 4 + length + 3;
        comments.push(open..at);
    }
    rest.extend((!comments.is_empty()).then_some(at..end));
    (comments, rest)
}

/// The ranges that Claude Code removes. A block of only comments is removed whole, with the blank lines after it.
fn lost_parts(text: &str, html: &Html) -> Vec<Range<usize>> {
    let (comments, rest) = comments_and_rest(text, html);
    if comments.is_empty() || rest.into_iter().any(|range| !trim(&text[range]).is_empty()) {
        return comments;
    }
    let start = text[..html.span.start].trim_end_matches(' ').len();
    let end = text.len() - text[html.span.end..].trim_start_matches(['\r', '\n']).len();
    Vec::from_iter(Some(start..end))
}

fn mentions(text: &str, markdown: &Markdown) -> Vec<Mention> {
    let mut runs: Vec<_> = markdown.html.iter().flat_map(|html| comments_and_rest(text, html).1).collect();
    for block in &markdown.blocks {
        if block.kind == (BlockKind::Item { is_tight: true }) {
            runs.push(block.span.clone());
        }
        let inlines = markdown.inlines(block).iter();
        let prose = inlines.filter(|inline| matches!(inline.kind, InlineKind::Text | InlineKind::StruckOut));
        // Claude Code does not parse tables or strikethrough, so an `@` after `|`, `~` or `\` is not an import.
        let runs_on = |span: &Range<usize>| text[..span.start].ends_with(['\\', '|', '~']);
        runs.extend(prose.map(|inline| inline.span.start - usize::from(runs_on(&inline.span))..inline.span.end));
    }
    let mut found: Vec<_> = runs.into_iter().flat_map(|run| mentions_in(text, run)).collect();
    found.sort_by_key(|mention| mention.span.start);
    found.into_iter().unique_by(|mention| mention.path.clone()).collect()
}

fn mentions_in(text: &str, run: Range<usize>) -> Vec<Mention> {
    let (mut found, words, mut at) = (Vec::new(), &text[run.clone()], 0);
    while let Some(start) = words[at..].find('@').map(|offset| at + offset) {
        at = start + 1;
        if !words[..start].chars().next_back().is_none_or(is_space) {
            continue;
        }
        let length = path_length(&words[at..]);
        let written = words[at..at + length].split('#').next().unwrap_or_default();
        let unpunctuated = written.trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '}']);
        let written = if unpunctuated.ends_with(".md") { unpunctuated } else { written };
        if !written.is_empty() {
            let span = run.start + start..run.start + at + written.len();
            found.push(Mention { span, path: written.replace("\\ ", " ") });
        }
        at += length;
    }
    found
}

/// A path ends at white space or a backslash, but `\ ` is a space in it.
fn path_length(text: &str) -> usize {
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        if text[at..].starts_with("\\ ") {
            characters.next();
        } else if is_space(character) || character == '\\' {
            return at;
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frontmatter_and_comment_blocks_are_lost() {
        for (written, sent) in [
            ("---\na: b\n---\n\nOne\r\ntwo\n", "One\r\ntwo"),
            ("---\na: b --- c\n---\nOne", "c\n---\nOne"),
            ("One\r\n\r\n  <!-- a\r\n\r\nb -->\r\n\r\nTwo", "One\n\nTwo"),
            ("One\n<!-- a --> tail <!-- b -->\nTwo", "One\n tail \nTwo"),
            ("One <!-- a -->\n\n- <!-- b -->\n\n<!-- open", "One <!-- a -->\n\n- <!-- b -->\n\n<!-- open"),
        ] {
            assert_eq!(Body::of(&Document::of_text(written)).text.text, sent);
        }
    }

    #[test]
    fn mentions_are_found_in_prose_and_in_tight_items() {
        let text =
            "See @a.md. **@b\\ c.md#top** `x @no` me@no \\@no (@no)\n\n- `cat @d.txt now`\n\n<!-- @no --> @e.txt,";
        let body = Body::of(&Document::of_text(text));
        let paths: Vec<_> = body.mentions.iter().map(|mention| mention.path.as_str()).collect();
        assert_eq!(paths, ["a.md", "b c.md", "d.txt", "e.txt,"]);
    }
}
