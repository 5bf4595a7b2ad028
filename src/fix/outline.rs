//! Divides an instruction file into the sections that can each move to another file without breaking anything.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::links;
use crate::model::Document;
use crate::platform::path;
use crate::source::Disk;
use crate::text::markdown::topics::{self, Topic};
use crate::text::markdown::{self, Markdown, Part};
use crate::text::{lexer, secrets};

/// A section smaller than this is not moved, because the line that replaces it would cost almost as much.
const SMALLEST_BYTES: usize = 300;

/// A larger section moves one subsection at a time, so that the model reads only the part that it needs.
const LARGEST_BYTES: usize = 8000;

pub struct Section {
    /// The heading's text as written. Empty for the text before the first heading.
    pub title: String,
    pub topic: Topic,
    /// The heading's byte range. The heading stays in the file when the body moves.
    pub heading: Range<usize>,
    /// From the end of the heading to the last character that moves.
    pub body: Range<usize>,
    pub is_chinese: bool,
}

/// The sections that can move, in text order and without overlaps. `file` must be a path without symlinks.
pub fn movable(file: &str, document: &Document, disk: &Disk) -> Vec<Section> {
    let (text, parsed) = (document.lf_text(), document.derived(Markdown::parse));
    let outline =
        Outline { text, parsed: &parsed, pins: pins(file, text, &parsed, disk), managed: managed(text, &parsed) };
    let start = parsed.frontmatter.as_ref().map_or(0, |block| block.end);
    let first_heading = parsed.headings.first().map_or(text.len(), |heading| heading.start);
    let mut sections = Vec::from_iter(outline.section("", Topic::CoreRules, start..start, first_heading));
    let parts = markdown::parts(&parsed.headings, text.len());
    for (index, part) in parts.iter().enumerate() {
        if index == 0 && part.heading.level == 1 && (parts.len() == 1 || !part.inner.is_empty()) {
            // The file's title says nothing about its parts, and what follows it is meant to be read first.
            let end = part.inner.first().map_or(part.span.end, |inner| inner.start);
            sections.extend(outline.section(&part.heading.title, Topic::CoreRules, outline.heading(part), end));
            for chapter in markdown::parts(part.inner, part.span.end) {
                outline.divide(&chapter, None, &mut sections);
            }
        } else {
            outline.divide(part, None, &mut sections);
        }
    }
    sections
}

struct Outline<'a> {
    text: &'a str,
    parsed: &'a Markdown,
    /// The sorted offsets of things that would break if they moved, such as imports.
    pins: Vec<usize>,
    managed: Vec<Range<usize>>,
}

impl Outline<'_> {
    /// Adds the part as one section, or else adds its subsections. Returns the most important topic in the part.
    fn divide(&self, part: &Part, outer: Option<Topic>, sections: &mut Vec<Section>) -> Topic {
        let (title, heading) = (&part.heading.title, self.heading(part));
        let topic_up_to = |end: usize| topics::topic(title, outer, heading.end..end, self.text, self.parsed);
        let own_end = part.inner.first().map_or(part.span.end, |inner| inner.start);
        let mut most_needed = if part.inner.is_empty() { topic_up_to(own_end) } else { topic_up_to(part.span.end) };
        let mut pieces = Vec::from_iter(self.section(title, topic_up_to(own_end), heading.clone(), own_end));
        let mut announced = topics::announced(title).or(outer);
        if announced == Some(Topic::CoreRules) && part.span.len() > LARGEST_BYTES {
            // A section this large cannot be all core rules, whatever its heading says.
            announced = Some(Topic::Conventions);
        }
        for inner in markdown::parts(part.inner, part.span.end) {
            most_needed = most_needed.max(self.divide(&inner, announced, &mut pieces));
        }
        most_needed = most_needed.max(topic_up_to(own_end));
        // A section ranks as high as its most important part. Divide it if much of its text is less important than that
        // part.
        let less_needed = pieces.iter().filter(|piece| piece.topic < most_needed).map(|piece| piece.body.len());
        let in_pieces: usize = pieces.iter().map(|piece| piece.body.len()).sum();
        let is_divided = less_needed.sum::<usize>() * 4 > part.span.len()
            || most_needed >= Topic::CoreRules && pieces.iter().any(|piece| piece.topic < most_needed)
            || part.span.len() > LARGEST_BYTES && in_pieces * 2 > part.span.len();
        match self.section(title, most_needed, heading, part.span.end) {
            Some(whole) if !is_divided => sections.push(whole),
            _ => sections.extend(pieces),
        }
        most_needed
    }

    /// The heading's line, and its underline if it has one.
    fn heading(&self, part: &Part) -> Range<usize> {
        let (text, start) = (&self.text[part.span.clone()], part.span.start);
        let is_last = |line: &str| text.starts_with('#') || line.trim_start().starts_with(['=', '-']);
        let mut end = 0;
        for line in text.split_inclusive('\n') {
            if is_last(line) {
                return start..start + end + line.trim_end_matches(['\r', '\n']).len();
            }
            end += line.len();
        }
        part.span.clone()
    }

    fn section(&self, title: &str, topic: Topic, heading: Range<usize>, end: usize) -> Option<Section> {
        let mut text = self.text[heading.end..end].trim_end();
        while let Some((before, last)) = text.rsplit_once('\n')
            && stays_behind(last.trim(), before)
        {
            text = before.trim_end();
        }
        let body = heading.end..heading.end + text.len();
        let next_pin = self.pins.get(self.pins.partition_point(|&pin| pin < body.start));
        let next_block = self.managed.get(self.managed.partition_point(|block| block.end <= body.start));
        let is_pinned = next_pin.into_iter().chain(next_block.map(|block| &block.start)).any(|&at| at < body.end);
        // A heading in a quote or a list neither starts nor ends a section.
        let starts_line = |at: usize| at == 0 || at == self.text.len() || self.text[..at].ends_with('\n');
        if body.len() < SMALLEST_BYTES || is_pinned || !starts_line(heading.start) || !starts_line(end) {
            return None;
        }
        // A patch must be exact, so it cannot mask a secret.
        if secrets::hide(text) != text {
            return None;
        }
        let count = |is_wanted: fn(char) -> bool| text.chars().filter(|&letter| is_wanted(letter)).count();
        let is_japanese = text.contains(|letter| ('\u{3041}'..='\u{30fa}').contains(&letter));
        let is_chinese = !is_japanese && (title.contains(lexer::is_han) || count(lexer::is_han) * 10 > count(|_| true));
        Some(Section { title: title.to_owned(), topic, heading, body, is_chinese })
    }
}

/// Whether a section's last line belongs to the file rather than to the section.
fn stays_behind(line: &str, before: &str) -> bool {
    let is_divider = matches!(line, "---" | "***" | "___");
    let is_comment = line.starts_with("<!--") && line.ends_with("-->");
    let tag =
        line.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')).filter(|tag| !tag.contains(['<', ' ', ':']));
    let is_unpaired =
        tag.is_some_and(|tag| tag.strip_prefix('/').is_none_or(|name| !before.contains(&format!("<{name}"))));
    is_divider || is_comment || is_unpaired || is_definition(line)
}

fn is_definition(line: &str) -> bool {
    line.starts_with('[') && line.split_once(']').is_some_and(|(_, rest)| rest.starts_with(": "))
}

/// The offsets of things that must not move: link definitions, headings that are linked to, and imports. An agent
/// expands imports only in a file that it loads.
fn pins(file: &str, text: &str, parsed: &Markdown, disk: &Disk) -> Vec<usize> {
    let mut pins = Vec::new();
    for (at, _) in text.match_indices('@').filter(|(at, _)| parsed.is_prose_at(*at)) {
        if at > 0 && !text[..at].ends_with(|last: char| last.is_whitespace() || "*_".contains(last)) {
            continue;
        }
        let word =
            text[at + 1..].split(|next: char| next.is_whitespace() || "#*@".contains(next)).next().unwrap_or_default();
        let word = word.trim_end_matches(|last: char| last.is_ascii_punctuation());
        let is_file = || !word.is_empty() && disk.exists(&path::resolve(path::parent(file), word));
        if at == 0 || text[..at].ends_with('\n') || word.starts_with("~/") || word.ends_with(".md") || is_file() {
            pins.push(at);
        }
    }
    let mut at = 0;
    for line in text.split_inclusive('\n') {
        pins.extend((is_definition(line) && parsed.is_prose_at(at)).then_some(at));
        at += line.len();
    }
    let linked: FxHashSet<_> = parsed.links.iter().filter_map(|link| link.destination.strip_prefix('#')).collect();
    pins.extend(parsed.headings.iter().filter(|it| linked.contains(&*links::anchor(it))).map(|heading| heading.start));
    pins.sort_unstable();
    pins
}

/// The generated blocks between comments such as `<!-- BEGIN x -->` and `<!-- END x -->`. Moving one is useless,
/// because its tool would write it again.
fn managed(text: &str, parsed: &Markdown) -> Vec<Range<usize>> {
    let (mut blocks, mut start) = (Vec::new(), None);
    for comment in parsed.html.iter().filter(|html| html.is_comment && html.is_top_level) {
        let words = text[comment.span.clone()].to_lowercase();
        let has =
            |wanted: [&str; 2]| words.split(|next: char| !next.is_alphabetic()).any(|word| wanted.contains(&word));
        if start.is_some() && has(["end", "stop"]) {
            blocks.extend(start.take().map(|start| start..comment.span.end));
        } else if has(["begin", "start"]) {
            start = Some(comment.span.start);
        }
    }
    blocks
}
