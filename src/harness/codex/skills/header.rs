//! Parses the frontmatter of a `SKILL.md` as Codex does.

use std::sync::Arc;

use serde::Deserialize;

use super::yaml::{self, Fault};
use crate::harness::skill_header::{COLON_FIX, mistyped_colon};
use crate::model::Document;

pub const MAX_NAME: usize = 64;

pub struct Header {
    pub name: Option<String>,
    pub description: String,
}

pub struct Rejection {
    pub line: usize,
    pub reason: String,
    pub fix: &'static str,
    /// Whether the file exceeded a pi-inspect limit, in which case we do not know what Codex does.
    pub is_our_limit: bool,
}

/// The fields that must have the right type for the skill to load. Codex ignores all other fields.
#[derive(Deserialize)]
struct Fields {
    name: Option<String>,
    description: Option<String>,
    #[serde(default, rename = "metadata")]
    _metadata: Metadata,
}

#[derive(Default, Deserialize)]
struct Metadata {
    #[serde(rename = "short-description")]
    _short_description: Option<String>,
}

pub fn read(document: &Document) -> Arc<Result<Header, Rejection>> {
    document.derived(|_| parse(document))
}

/// The line number and the value of a key in the frontmatter.
pub fn line_of<'a>(document: &'a Document, key: &str) -> Option<(usize, &'a str)> {
    let lines = document.text.lines().skip(1).take_while(|line| !is_fence(line));
    (2..).zip(lines).find_map(|(number, line)| Some((number, line.strip_prefix(key)?.strip_prefix(':')?.trim())))
}

fn is_fence(line: &str) -> bool {
    line.trim() == "---"
}

fn reject<T>(line: usize, reason: impl Into<String>, fix: &'static str) -> Result<T, Rejection> {
    Err(Rejection { line, reason: reason.into(), fix, is_our_limit: false })
}

fn parse(document: &Document) -> Result<Header, Rejection> {
    let lines = frontmatter(document)?;
    let fields = yaml::parse::<Fields>(&lines.join("\n")).or_else(|fault| match fault {
        Fault::Invalid { .. } => yaml::parse(&requoted(&lines)),
        Fault::TooCostly => Err(fault),
    });
    let one_line = |text: Option<String>| {
        Some(text?.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
    };
    let read = fields.map(|fields| (one_line(fields.name), one_line(fields.description)));
    let line = |key: &str| line_of(document, key).map_or(1, |(number, _)| number);
    match (read, mistyped_colon(lines.iter().copied())) {
        (Ok((name, Some(description))), _) => Ok(Header { name, description }),
        (Err(fault @ Fault::TooCostly), _) => {
            let reason = format!("its frontmatter {fault}");
            Err(Rejection { line: 1, reason, fix: "Simplify the frontmatter.", is_our_limit: true })
        }
        (_, Some((index, reason))) => reject(index + 2, reason, COLON_FIX),
        (Ok(_), None) => reject(
            line("description"),
            "its frontmatter has no description",
            "Write `description: …`, and say when to use the skill.",
        ),
        (Err(fault), None) => reject(
            fault.line().min(lines.len()) + 1,
            format!("its frontmatter {fault}"),
            "Remove duplicate keys, quote the name and the description, and make `metadata` a map or remove it.",
        ),
    }
}

/// The lines between the two `---` lines.
fn frontmatter(document: &Document) -> Result<Vec<&str>, Rejection> {
    let text = &document.text;
    if let Some(misencoding) = document.misencoding {
        return reject(misencoding.line(), format!("it is {misencoding}"), "Save it as UTF-8, without a BOM.");
    }
    if document.had_bom {
        let reason = "it starts with a byte order mark (BOM), so codex finds no frontmatter";
        return reject(1, reason, "Save it as UTF-8 without a BOM.");
    }
    if !text.lines().next().is_some_and(is_fence) {
        return match text.trim_start().strip_prefix("---") {
            Some(rest) if rest.starts_with('\r') && !rest.starts_with("\r\n") => {
                reject(1, "its lines end in CR without LF", "Save it with LF line endings.")
            }
            Some(_) => reject(1, "its first line is not exactly `---`", "Put only `---` on the first line."),
            None => reject(1, "it has no frontmatter", "Start it with `---`, a line `description: …`, and `---`."),
        };
    }
    match text.lines().skip(1).position(is_fence) {
        Some(count) => Ok(text.lines().skip(1).take(count).collect()),
        None => reject(1, "its frontmatter is never closed", "End the frontmatter with a line `---`."),
    }
}

/// Quotes each value that is not valid YAML, as Codex does before it tries to parse a second time.
fn requoted(lines: &[&str]) -> String {
    let (mut text, mut block_indent) = (String::new(), None);
    for line in lines {
        let indent = line.len() - line.trim_start_matches(' ').len();
        block_indent = block_indent.filter(|&outer| indent > outer || line.trim().is_empty());
        match value_in(line).filter(|_| block_indent.is_none()) {
            Some((key, value)) if needs_quotes(value) => text += &format!("{key}: '{}'", value.replace('\'', "''")),
            Some((_, value)) if value.starts_with(['|', '>']) => {
                block_indent = Some(indent);
                text += line;
            }
            _ => text += line,
        }
        text.push('\n');
    }
    text
}

/// Splits `key: value`, and drops any trailing comment.
fn value_in(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(':')?;
    let comment = rest.match_indices('#').find(|(at, _)| rest[..*at].ends_with(char::is_whitespace));
    let value = rest[..comment.map_or(rest.len(), |(at, _)| at)].trim();
    (!key.trim().is_empty() && rest.starts_with(char::is_whitespace)).then_some((key, value))
}

fn needs_quotes(value: &str) -> bool {
    let has_colon = value.split(':').skip(1).any(|after| after.starts_with(char::is_whitespace));
    match value.chars().next() {
        None | Some('"' | '\'' | '|' | '>') => false,
        Some('[' | '{' | '@' | '`') => has_colon || yaml::parse::<serde_norway::Value>(value).is_err(),
        Some(_) => has_colon,
    }
}
