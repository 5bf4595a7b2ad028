//! Reads the prompt and the tools that a running pi passes to us as JSON.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::replay::Record;

#[derive(Deserialize)]
struct Given {
    prompt: String,
    #[serde(default)]
    tools: Vec<Value>,
}

pub fn record(name: &str, json: &str) -> Result<Record> {
    let Given { prompt, tools } = serde_json::from_str(json)
        .with_context(|| format!("{name} is not a JSON object with the keys `prompt` and `tools`"))?;
    let now = std::time::SystemTime::UNIX_EPOCH.elapsed()?.as_millis().try_into()?;
    Ok(Record::new(name, sections(&prompt), tools, Some(now)))
}

/// Splits a prompt into named sections. pi wraps each section except the first in a tag with its name, and puts a blank
/// line between them. An extension that returns a whole prompt can put any text there.
fn sections(prompt: &str) -> Vec<(String, String)> {
    let mut sections: Vec<(String, String)> = Vec::new();
    let mut unclosed = 0;
    let (mut plain_from, mut at) = (0, 0);
    let add_plain = |sections: &mut Vec<(String, String)>, text: &str| {
        if !text.is_empty() {
            let name = if sections.is_empty() { "preamble" } else { "content" };
            sections.push((name.to_owned(), text.to_owned()));
        }
    };
    // Each search for a missing closing tag reads the rest of the prompt, so limit how many searches may fail.
    while at < prompt.len() && unclosed < 64 {
        let rest = &prompt[at..];
        let Some((name, length)) = opening_tag(rest).map(|name| (name, tagged_length(rest, name))) else {
            at += rest.find("\n\n").map_or(rest.len(), |gap| gap + 2);
            continue;
        };
        let Some(length) = length else {
            (at, unclosed) = (at + 1, unclosed + 1);
            continue;
        };
        add_plain(&mut sections, prompt[plain_from..at].strip_suffix("\n\n").unwrap_or_default());
        sections.push((name.to_owned(), rest[..length].to_owned()));
        at = (at + length + 2).min(prompt.len());
        plain_from = at;
    }
    add_plain(&mut sections, &prompt[plain_from..]);
    sections
}

fn opening_tag(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('<')?;
    let length = rest.find(|next: char| !next.is_ascii_alphanumeric() && next != '_' && next != '-')?;
    (length > 0 && rest[length..].starts_with(">\n")).then(|| &rest[..length])
}

fn tagged_length(text: &str, name: &str) -> Option<usize> {
    let close = format!("\n</{name}>");
    let mut ends = text.match_indices(&close).map(|(start, _)| start + close.len());
    ends.find(|&end| end == text.len() || text[end..].starts_with("\n\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sections_join_to_the_prompt_again() {
        let prompt =
            "Start.\n\n<open>\n中\n\n<tools>\n- a\n\n<b>\n</b>\n</tools>\n\nExtra.\n\nMore.\n\n<cwd>\n/\n</cwd>";
        let (names, texts): (Vec<_>, Vec<_>) = sections(prompt).into_iter().unzip();
        assert_eq!(names, ["preamble", "tools", "content", "cwd"]);
        assert_eq!(texts.join("\n\n"), prompt);
    }
}
