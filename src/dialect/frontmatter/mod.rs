//! The YAML header of a skill, as pi cuts it out and the npm package `yaml` reads it.

mod document;

use memchr::memchr2_iter;

use super::OverLimit;

const FENCE: &str = "---";
const MAX_HEADER_BYTES: usize = 1 << 20;

/// What pi can tell apart in a field.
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
    /// For an unquoted value that ` #` ends: the lost text, from the `#`.
    pub cut_by_comment: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Frontmatter {
    fields: Vec<(String, Field)>,
    /// The byte offset just after the closing `---`, or 0 if there is no header.
    pub body_start: usize,
}

impl Frontmatter {
    /// A top-level field.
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
        fix: String,
    },
    OverLimit(OverLimit),
}

/// Reads the header of `text`: a decoded file with one BOM removed and its line ends untouched.
pub fn parse(text: &str) -> Result<Frontmatter, Error> {
    let Some(header) = Header::find(text) else { return Ok(Frontmatter::default()) };
    OverLimit::check(header.yaml.len(), MAX_HEADER_BYTES, "its frontmatter has", "bytes").map_err(Error::OverLimit)?;
    let fields = document::fields(header.yaml, header.first_line)?;
    Ok(Frontmatter { fields, body_start: header.body_start })
}

struct Header<'a> {
    yaml: &'a str,
    first_line: usize,
    body_start: usize,
}

impl<'a> Header<'a> {
    /// Neither fence has to be a whole line: pi skips one character after the first, whatever it is.
    fn find(text: &'a str) -> Option<Self> {
        let rest = text.strip_prefix(FENCE)?;
        let line_end = memchr2_iter(b'\n', b'\r', rest.as_bytes()).find(|&at| rest[at + 1..].starts_with(FENCE))?;
        let inside = &rest[..line_end];
        let inside =
            if rest[line_end..].starts_with('\n') { inside.strip_suffix('\r').unwrap_or(inside) } else { inside };
        let skipped = if inside.starts_with("\r\n") { 2 } else { inside.chars().next().map_or(0, char::len_utf8) };
        Some(Self {
            yaml: &inside[skipped..],
            first_line: 1 + usize::from(inside[..skipped].ends_with('\n')),
            body_start: FENCE.len() + line_end + 1 + FENCE.len(),
        })
    }
}
