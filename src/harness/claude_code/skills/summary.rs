//! Reads the fields of a skill's file that decide its entry in the skill list.

use std::sync::Arc;

use serde_json::Value;

use crate::harness::claude_code::header::{Header, spelled};
use crate::harness::claude_code::launch::is_yes;
use crate::harness::dialect::{is_space, trim};
use crate::model::Document;

const FIRST_LINE_CHARACTERS: usize = 100;

pub struct Summary {
    /// The escaped description, before truncation. `None` if the file has neither a description nor a body.
    description: Option<String>,
    when_to_use: String,
    pub alias: Option<String>,
    pub is_manual: bool,
    pub paths: Vec<String>,
}

impl Summary {
    pub fn of(document: &Document) -> Arc<Self> {
        let header = Header::of(document);
        document.derived(|_| {
            let written =
                header.value("description").filter(|value| !matches!(value, Value::Array(_) | Value::Object(_)));
            let written = written.map(|value| trim(&spelled(value)).to_owned()).filter(|text| !text.is_empty());
            let when_to_use = header.text("when_to_use").filter(|text| !text.is_empty());
            Self {
                description: written
                    .or_else(|| first_line(&document.text[header.body_start..]))
                    .map(|text| escaped(&text)),
                when_to_use: when_to_use.map(|text| format!(" - {}", escaped(&text))).unwrap_or_default(),
                alias: header.text("name").filter(|name| !name.is_empty() && !name.contains(is_space)),
                is_manual: header.text("disable-model-invocation").is_some_and(|word| is_yes(&word)),
                paths: header.paths(),
            }
        })
    }

    /// The description truncated to `most` UTF-16 units, and whether any text was cut.
    pub fn text(&self, is_command: bool, most: usize) -> (String, bool) {
        let placeholder = if is_command { "Custom command" } else { "Skill" };
        let pieces = [self.description.as_deref().unwrap_or(placeholder), &self.when_to_use];
        let whole = pieces.map(|piece| head(piece, most.saturating_add(2))).concat();
        if head(&whole, most).len() == whole.len() {
            return (whole, false);
        }
        (format!("{}…", head(&whole, most.saturating_sub(1))), true)
    }
}

/// The start of a text, of at most this many UTF-16 units.
fn head(text: &str, units: usize) -> &str {
    if text.len() <= units {
        return text;
    }
    let mut count = 0;
    let is_over = |character: char| {
        count += character.len_utf16();
        count > units
    };
    &text[..text.find(is_over).unwrap_or(text.len())]
}

fn first_line(body: &str) -> Option<String> {
    let line = body.split('\n').map(trim).find(|line| !line.is_empty())?;
    let unmarked = line.trim_start_matches('#');
    let line = if unmarked.starts_with(is_space) { trim(unmarked) } else { line };
    let fits = head(line, FIRST_LINE_CHARACTERS).len() == line.len();
    Some(if fits { line.to_owned() } else { format!("{}...", head(line, FIRST_LINE_CHARACTERS - 3)) })
}

fn escaped(text: &str) -> String {
    let (mut escaped, mut was_unseen) = (String::with_capacity(text.len()), false);
    for character in text.chars() {
        let is_unseen = character.is_control() || is_format(character);
        match character {
            _ if is_unseen && was_unseen => {}
            _ if is_unseen => escaped.push(' '),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            _ => escaped.push(character),
        }
        was_unseen = is_unseen;
    }
    escaped
}

/// Unicode's format characters, and its line and paragraph separators.
fn is_format(character: char) -> bool {
    matches!(character as u32,
        0xAD | 0x600..=0x605 | 0x61C | 0x6DD | 0x70F | 0x890 | 0x891 | 0x8E2 | 0x180E | 0x200B..=0x200F
        | 0x2028..=0x202E | 0x2060..=0x2064 | 0x2066..=0x206F | 0xFEFF | 0xFFF9..=0xFFFB | 0x110BD | 0x110CD
        | 0x13430..=0x1343F | 0x1BCA0..=0x1BCA3 | 0x1D173..=0x1D17A | 0xE0001 | 0xE0020..=0xE007F)
}
