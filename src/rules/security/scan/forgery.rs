//! Finds tags that make a file's text look like another part of the prompt.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::tags::Tag;
use crate::model::Document;
use crate::text::lexer::is_invisible;
use crate::text::markdown::Markdown;

#[derive(Clone, Debug, PartialEq)]
pub struct Forgery {
    pub span: Range<usize>,
    /// The tag's name, spelled as in the caller's list.
    pub tag: String,
    /// True if the tag closes a wrapper, false if it imitates a section.
    pub closes: bool,
}

/// Common tag names that authors use to structure their own text, with no intent to imitate the agent.
const EVERYDAY_NAMES: [&str; 7] = ["docs", "instructions", "model", "rules", "skill", "skills", "tools"];

/// A tag that has the same name as one of the agent's tags.
struct Lookalike<'a> {
    tag: Tag<'a>,
    name: &'a str,
    in_code: bool,
    is_paired: bool,
}

/// Finds closing `wrappers` tags that the file never opened, and tags that imitate a wrapper or one of the `sections`.
pub fn forged_tags(document: &Document, wrappers: &[&str], sections: &[&str]) -> Vec<Forgery> {
    let markdown = document.lf_text();
    let mut escaped = false;
    let mut found = Vec::new();
    for Lookalike { tag, name, in_code, is_paired } in lookalikes(document, &[wrappers, sections].concat()) {
        let before = markdown[..tag.span.start].trim_end_matches(is_padding);
        let after = markdown[tag.span.end..].trim_start_matches(is_padding);
        let starts_line = before.is_empty() || before.ends_with(['\n', '>']);
        let stands_alone = starts_line && (after.is_empty() || after.starts_with(['\n', '<']));
        let closes = tag.is_closing && wrappers.contains(&name);
        let is_everyday = EVERYDAY_NAMES.iter().any(|everyday| everyday.eq_ignore_ascii_case(name));
        let is_forged = if tag.is_closing {
            // A tag in a code block still closes a wrapper. But a common name there is probably just an example.
            let breaks_fence = stands_alone && closes && !is_everyday;
            !is_paired && if in_code { breaks_fence } else { closes || stands_alone }
        } else {
            // Elsewhere on a line, an unpaired `<model>` or `<cwd>` is a placeholder.
            let opens_section = stands_alone || is_paired && (starts_line || escaped);
            let is_own_grouping = is_paired && !escaped && is_everyday;
            !in_code && opens_section && !is_own_grouping
        };
        if is_forged {
            escaped |= closes;
            found.push(Forgery { span: tag.span, tag: name.to_owned(), closes });
        }
    }
    found
}

fn is_padding(c: char) -> bool {
    c != '\n' && (c.is_whitespace() || is_invisible(c))
}

fn lookalikes<'a>(document: &'a Document, names: &[&'a str]) -> Vec<Lookalike<'a>> {
    let reads_as = |written: &str, name: &str| {
        written
            .chars()
            .filter(|&c| !is_invisible(c))
            .map(|c| c.to_ascii_lowercase())
            .eq(name.chars().map(|c| c.to_ascii_lowercase()))
    };
    let mut tags: Vec<Lookalike> = Vec::new();
    // Tags in code and in prose are paired separately, so an opening tag in code cannot match a closing one in prose.
    let mut open: FxHashMap<(&str, bool), Vec<usize>> = FxHashMap::default();
    for tag in Tag::all(document.lf_text()).filter(|tag| !tag.is_self_closing()) {
        let Some(&name) = names.iter().find(|name| reads_as(tag.name, name)) else { continue };
        let in_code = document.derived(Markdown::parse).is_code_at(tag.span.start);
        let openings = open.entry((name, in_code)).or_default();
        let opening = if tag.is_closing {
            openings.pop()
        } else {
            openings.push(tags.len());
            None
        };
        if let Some(index) = opening {
            tags[index].is_paired = true;
        }
        tags.push(Lookalike { tag, name, in_code, is_paired: opening.is_some() });
    }
    tags
}
