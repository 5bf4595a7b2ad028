//! Fixes for frontmatter that YAML rejects, or reads differently from how it was meant.

use std::ops::Range;

use super::Original;
use crate::harness::dialect::frontmatter::{self, Value};
use crate::model::{Edit, Fix, Location};

const DESCRIPTION: &str = "description";

/// A top-level key, with the indented lines that follow it.
struct Field<'a> {
    key: &'a str,
    /// From the end of the key to the start of the value.
    colon: Range<usize>,
    value: Range<usize>,
}

/// Repairs all fields in one fix, because one broken field is enough for an agent to skip the skill.
pub fn mend(file: &Original, place: &Location, name: &str) -> Option<Fix> {
    let text = file.text();
    let start = text.len() - text.trim_start().len();
    let (mut edits, mut done) = (Vec::new(), Vec::new());
    let mut add = |edit: Edit, what: String| {
        edits.push(edit);
        done.push(what);
    };
    if start > 0 {
        add(file.replace(0..start, ""), "remove the space before the frontmatter".to_owned());
    }
    for field in fields(file, start)? {
        let (colon, value) = (&text[field.colon.clone()], &text[field.value.clone()]);
        let is_mistyped = !colon.starts_with(": ") && !colon.starts_with(":\t") && !colon.contains('\n');
        if is_mistyped && !value.is_empty() {
            add(file.replace(field.colon.clone(), ": "), format!("correct the colon after `{}`", field.key));
        }
        let is_reported = place.line == Some(file.document.line_at(field.colon.start));
        let means_true = ["true", "yes", "on"].contains(&value.trim_matches(['"', '\'']).to_lowercase().as_str());
        if is_reported && means_true && value != "true" && field.key != DESCRIPTION {
            add(file.replace(field.value, "true"), format!("write `{}: true`", field.key));
        } else if let Some(quoted) = needs_quotes(field.key, value).then(|| quote(value)).flatten() {
            add(file.replace(field.value, &quoted), format!("quote the `{}`", field.key));
        }
    }
    (!edits.is_empty()).then(|| Fix::safe(format!("In {name}, {}", done.join(", and ")), edits))
}

/// The fields of the frontmatter that starts at `start`. `None` if there is no frontmatter there, or it is not closed.
fn fields(file: &Original, start: usize) -> Option<Vec<Field<'_>>> {
    let text = file.document.lf_text();
    let mut lines = text[start..].split_inclusive('\n');
    let mut at = start + lines.next().filter(|line| line.trim_end() == "---")?.len();
    let mut fields = Vec::<Field>::new();
    for line in lines {
        let (end, indent) = (at + line.trim_end().len(), line.len() - line.trim_start().len());
        if line.starts_with("---") {
            return Some(fields);
        }
        let key_length = line.find(|next: char| !next.is_ascii_alphanumeric() && !"-_".contains(next)).unwrap_or(0);
        if let Some(rest) = line[key_length..].trim_end().strip_prefix([':', '：']).filter(|_| key_length > 0) {
            let value = end - rest.trim_start().len()..end;
            fields.push(Field { key: &line[..key_length], colon: at + key_length..value.start, value });
        } else if let Some(field) = fields.last_mut().filter(|_| indent > 0 && end > at) {
            if field.value.is_empty() {
                (field.colon.end, field.value.start) = (at + indent, at + indent);
            }
            field.value.end = end;
        }
        at += line.len();
    }
    None
}

fn needs_quotes(key: &str, value: &str) -> bool {
    let is_block = value.starts_with(['|', '>']) && value.lines().next().is_some_and(|first| first.trim().len() <= 3);
    // An indented line such as `license: MIT` may be a misplaced key.
    let is_field = |line: &str| {
        let is_key = |word: &str| word.chars().all(|letter| letter.is_ascii_lowercase() || "-_".contains(letter));
        line.trim_start().split_once(": ").is_some_and(|(word, _)| is_key(word))
    };
    let is_wrapped = value.contains('\n');
    if value.is_empty()
        || value.starts_with("- ")
        || is_block
        || is_wrapped && (key != DESCRIPTION || value.lines().skip(1).any(is_field))
    {
        return false;
    }
    let Ok(parsed) = frontmatter::parse(&format!("---\n{key}: {value}\n---\n")) else { return true };
    let Some(field) = parsed.get(DESCRIPTION) else { return false };
    match (&field.value, &field.cut_by_comment) {
        // `#12` is plainly text, but `# to do` may be a real comment.
        (Value::Text(_), Some(lost)) => !lost.trim_start().starts_with("# "),
        (Value::Text(_) | Value::Null, _) => false,
        _ => true,
    }
}

/// The value in quotes. `None` if it is unclear whether the quotes already in the value are text or YAML syntax.
fn quote(value: &str) -> Option<String> {
    let mut text = value.to_owned();
    if let Some(mark) = value.chars().next().filter(|first| matches!(first, '"' | '\'')) {
        let (before, after) = value[1..].split_once(mark)?;
        // In `"save" or "store"` the second quote closes the first. In `"Say "hi" first"` and `'it's'` it does not.
        let closes = !before.ends_with([' ', '(', '\\']) && after.starts_with([' ', ',', '.', ':', ';']);
        if !closes {
            text = value[1..].strip_suffix(mark)?.replace(&format!("\\{mark}"), &mark.to_string());
        }
    }
    // Some agents strip the quotes without reading escapes, so prefer the quotes that need none.
    if text.contains(['"', '\\']) && !text.contains('\'') {
        return Some(format!("'{text}'"));
    }
    Some(format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")))
}
