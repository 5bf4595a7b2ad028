//! Parses a skill's YAML frontmatter exactly as pi does with the npm package `yaml`.
//!
//! We need our own parser because a YAML error decides whether a skill loads. saphyr-parser rejected 5% of generated
//! headers that pi accepts, such as a list of quoted items whose `]` lines up with its key.

mod block;
mod cursor;
mod flow;
pub mod lenient;
mod node;
mod problem;
mod resolve;
mod scalar;

use std::borrow::Cow;

use memchr::{memchr_iter, memchr2_iter};

use super::OverLimit;

const FENCE: &str = "---";
const MAX_HEADER_BYTES: usize = 1 << 20;

/// The types of value that pi distinguishes in a field.
#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    Text(String),
    /// A number, a list, a mapping, a date or binary data.
    Other,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Field {
    pub value: Value,
    /// The 1-based line of the key in the whole file.
    pub line: usize,
    /// The text that an unquoted value (even an empty one) loses because ` #` starts a comment, including the `#`.
    pub cut_by_comment: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Frontmatter {
    fields: Vec<(String, Field)>,
    /// The byte offset just after the closing `---`, or 0 if there is no header.
    pub body_start: usize,
}

impl Frontmatter {
    /// The top-level field with this key.
    pub fn get(&self, key: &str) -> Option<&Field> {
        self.fields.iter().rfind(|(name, _)| name == key).map(|(_, field)| field)
    }

    /// Whether pi recognises a header at all.
    pub fn is_fenced(&self) -> bool {
        self.body_start > 0
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Error {
    /// pi's parser rejects the header.
    Invalid {
        line: usize,
        cause: String,
        fix: &'static str,
    },
    OverLimit(OverLimit),
}

/// Parses the frontmatter of a decoded file. The caller removes one BOM and leaves the line endings unchanged.
pub fn parse(text: &str) -> Result<Frontmatter, Error> {
    let Some(header) = Header::find(text) else { return Ok(Frontmatter::default()) };
    Ok(Frontmatter { fields: read_fields(header.yaml, header.first_line)?, body_start: header.body_start })
}

fn read_fields(yaml: &str, first_line: usize) -> Result<Vec<(String, Field)>, Error> {
    OverLimit::check(yaml.len(), MAX_HEADER_BYTES, "its frontmatter has", "bytes").map_err(Error::OverLimit)?;
    let yaml = with_line_feeds(yaml);
    let line_ends: Vec<_> = memchr_iter(b'\n', yaml.as_bytes()).collect();
    let line_of = |at: usize| first_line + line_ends.partition_point(|&end| end < at);
    let entries = block::document(&yaml).and_then(|root| resolve::top_level_entries(&root));
    let entries = entries.map_err(|fault| fault.problem.into_error(line_of(fault.at)))?;
    let field = |entry: resolve::Pair| {
        let cut_by_comment = entry.plain_end.and_then(|end| comment_after(&yaml[end..]));
        (entry.key, Field { value: entry.value, line: line_of(entry.at), cut_by_comment })
    };
    Ok(entries.into_iter().map(field).collect())
}

fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n")) } else { Cow::Borrowed(text) }
}

fn comment_after(rest: &str) -> Option<String> {
    let comment = rest.lines().next()?.trim_matches(cursor::BLANKS);
    comment.starts_with('#').then(|| comment.to_owned())
}

struct Header<'a> {
    yaml: &'a str,
    first_line: usize,
    body_start: usize,
}

impl<'a> Header<'a> {
    /// Finds the frontmatter as pi does. Neither `---` has to be alone on its line, and pi skips any one character
    /// after the first `---`.
    fn find(text: &'a str) -> Option<Self> {
        let rest = text.strip_prefix(FENCE)?;
        let line_end = memchr2_iter(b'\n', b'\r', rest.as_bytes()).find(|&at| rest[at + 1..].starts_with(FENCE))?;
        let inside = &rest[..line_end];
        let inside =
            if rest[line_end..].starts_with('\n') { inside.strip_suffix('\r').unwrap_or(inside) } else { inside };
        let skipped = if inside.starts_with("\r\n") { 2 } else { inside.chars().next().map_or(0, char::len_utf8) };
        Some(Self {
            yaml: &inside[skipped..],
            first_line: 1 + usize::from(inside[..skipped].ends_with(['\n', '\r'])),
            body_start: FENCE.len() + line_end + 1 + FENCE.len(),
        })
    }
}

#[cfg(test)]
mod tests;
