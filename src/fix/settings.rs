//! Edits to JSON files that keep their layout.

use std::ops::Range;

use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use super::Original;
use crate::model::{Document, Fix, Key};
use crate::text::json::Json;

/// The limit on trailing commas that one fix removes, because the file is parsed again after each comma.
const COMMAS: usize = 50;

pub fn remove_trailing_commas(file: &Original, name: &str) -> Option<Fix> {
    let (mut text, mut edits) = (file.text().to_owned(), Vec::new());
    while let Err(error) = Json::parse("", &Document::of_text(&text)) {
        let is_trailing = |span: &Range<usize>| text[span.end..].trim_start().starts_with(['}', ']']);
        let comma = error.place.span.filter(|span| &text[span.clone()] == "," && is_trailing(span))?;
        // Replace the comma with a space, so that the offsets of the other commas do not change.
        text.replace_range(comma.clone(), " ");
        edits.push(file.replace(comma, ""));
        if edits.len() > COMMAS {
            return None;
        }
    }
    (!edits.is_empty()).then(|| Fix::safe(format!("Remove the trailing commas from {name}"), edits))
}

/// Returns the JSON text with `value` set at this key path. Parts of the old value that stay the same are not
/// rewritten.
pub fn set(text: &str, keys: &[Key], value: &Value) -> Option<String> {
    let mut whole: Value = serde_json::from_str(text).ok()?;
    let mut slot = &mut whole;
    for key in keys {
        slot = match key {
            Key::Name(name) => slot.as_object_mut()?.entry(name).or_insert(Value::Object(Default::default())),
            Key::Index(index) => slot.get_mut(index)?,
        };
    }
    slot.clone_from(value);
    let mut writer = Writer { text, replacements: Vec::new() };
    writer.update(&Json::parse("", &Document::of_text(text)).ok()?, &whole, text.trim().contains('\n'))?;
    writer.replacements.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
    let mut edited = text.to_owned();
    for (range, new) in writer.replacements {
        edited.replace_range(range, &new);
    }
    Some(edited)
}

struct Writer<'a> {
    text: &'a str,
    replacements: Vec<(Range<usize>, String)>,
}

impl Writer<'_> {
    /// `is_spread` is true if the neighboring values are each on their own line.
    fn update(&mut self, old: &Json, new: &Value, is_spread: bool) -> Option<()> {
        if serde_json::from_str::<Value>(old.raw()).ok()? == *new {
            return Some(());
        }
        let (members, items) = (old.members(), old.items().unwrap_or_default());
        let is_spread_inside = old.raw().contains('\n');
        match new {
            Value::Object(object) if !members.is_empty() && members.iter().all(|(key, _)| object.contains_key(key)) => {
                for (key, member) in &members {
                    self.update(member, &object[key], is_spread_inside)?;
                }
                let added = object.iter().filter(|(key, _)| members.iter().all(|(known, _)| known != *key));
                let added = added.map(|(key, value)| (format!("{}: ", Value::from(key.as_str())), value));
                self.append(&members.last()?.1, added.collect(), is_spread_inside)
            }
            Value::Array(array) if (1..=array.len()).contains(&items.len()) => {
                for (item, value) in items.iter().zip(array) {
                    self.update(item, value, is_spread_inside)?;
                }
                let added = array[items.len()..].iter().map(|value| (String::new(), value));
                self.append(items.last()?, added.collect(), is_spread_inside)
            }
            _ => {
                let span = span_of(old)?;
                let written = self.write(new, span.start, is_spread || self.text.trim() == "{}");
                self.replacements.push((span, written?));
                Some(())
            }
        }
    }

    fn append(&mut self, last: &Json, added: Vec<(String, &Value)>, is_spread: bool) -> Option<()> {
        let span = span_of(last)?;
        let gap = if is_spread { self.new_line(span.start) } else { " ".to_owned() };
        let mut text = String::new();
        for (key, value) in added {
            text += &format!(",{gap}{key}{}", self.write(value, span.start, is_spread)?);
        }
        self.replacements.push((span.end..span.end, text));
        Some(())
    }

    /// A line end, and the indentation of the line at this offset.
    fn new_line(&self, at: usize) -> String {
        let line = &self.text[self.text[..at].rfind('\n').map_or(0, |end| end + 1)..at];
        format!("{}{}", if self.text.contains("\r\n") { "\r\n" } else { "\n" }, indentation(line))
    }

    fn write(&self, value: &Value, at: usize, is_spread: bool) -> Option<String> {
        let unit = self.text.lines().map(indentation).find(|indent| !indent.is_empty()).unwrap_or("  ");
        let mut bytes = Vec::new();
        let formatter = PrettyFormatter::with_indent(if is_spread { unit.as_bytes() } else { b"" });
        value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter)).ok()?;
        let pretty = String::from_utf8(bytes).ok()?;
        Some(if is_spread {
            pretty.replace('\n', &self.new_line(at))
        } else {
            pretty.replace(",\n", ", ").replace('\n', "")
        })
    }
}

fn indentation(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The value's own bytes, without its key.
fn span_of(value: &Json) -> Option<Range<usize>> {
    let end = value.place().span?.end;
    Some(end - value.raw().len()..end)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_changes_is_rewritten() {
        let skills = [Key::Name("skills".to_owned())];
        for (old, new) in [
            (r#"{"a":1.0,  "skills": ["x"]}"#, r#"{"a":1.0,  "skills": ["x", "-中"]}"#),
            (r#"{"a": "\u4e2d"}"#, r#"{"a": "\u4e2d", "skills": ["x", "-中"]}"#),
            ("{\r\n\t\"a\": 1\r\n}", "{\r\n\t\"a\": 1,\r\n\t\"skills\": [\r\n\t\t\"x\",\r\n\t\t\"-中\"\r\n\t]\r\n}"),
            ("{\n    \"skills\": [\"x\"]\n}\n", "{\n    \"skills\": [\"x\", \"-中\"]\n}\n"),
            ("{}\n", "{\n  \"skills\": [\n    \"x\",\n    \"-中\"\n  ]\n}\n"),
        ] {
            assert_eq!(set(old, &skills, &json!(["x", "-中"])).unwrap(), new);
        }
        let entry = [Key::Name("packages".to_owned()), Key::Index(0)];
        let set_entry = |text| set(text, &entry, &json!({"source": "a"}));
        assert_eq!(set_entry(r#"{"packages": ["a",  "b"]}"#).unwrap(), r#"{"packages": [{"source": "a"},  "b"]}"#);
        assert_eq!([set_entry("{} // note"), set_entry("{}")], [None, None]);
    }
}
