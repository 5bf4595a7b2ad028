//! The top-level fields of a YAML document.

use saphyr_parser::{Event, Parser, ScalarStyle};

use super::{Error, Field, Value};

pub(super) fn fields(yaml: &str, first_line: usize) -> Result<Vec<(String, Field)>, Error> {
    let invalid = |line: usize, cause: &str| Error::Invalid {
        line: line + first_line - 1,
        cause: cause.to_owned(),
        fix: "put the value in quotes".to_owned(),
    };
    let mut fields = Vec::new();
    let mut anchors = rustc_hash::FxHashMap::default();
    let mut open: Vec<(bool, Vec<Value>, usize)> = Vec::new();
    let (mut documents, mut line) = (0, 0);
    let is_odd =
        |c: char| (c.is_control() && !"\n\r\t".contains(c)) || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let mask = |c: char| if is_odd(c) { char::from_u32(c as u32 + 0x10_0000).unwrap_or(c) } else { c };
    let unmask = |c: char| (c as u32).checked_sub(0x10_0000).and_then(char::from_u32).unwrap_or(c);
    let masked: String = yaml.chars().map(mask).collect();
    for event in Parser::new_from_str(&masked) {
        let (event, span) = event.map_err(|error| invalid(error.marker().line(), error.info()))?;
        let value = match event {
            Event::DocumentStart(_) if documents > 0 => return Err(invalid(span.start.line(), "a second document")),
            Event::DocumentStart(_) => {
                documents += 1;
                continue;
            }
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                open.push((matches!(event, Event::MappingStart(..)), Vec::new(), 0));
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => {
                open.pop();
                Value::Other
            }
            Event::Alias(id) => anchors.get(&id).cloned().unwrap_or(Value::Other),
            Event::Scalar(text, style, id, tag) => {
                let value = match &*text {
                    _ if style != ScalarStyle::Plain || tag.is_some() => {
                        Value::Text(text.chars().map(unmask).collect())
                    }
                    "" | "~" | "null" | "Null" | "NULL" => Value::Null,
                    "true" | "True" | "TRUE" => Value::Bool(true),
                    "false" | "False" | "FALSE" => Value::Bool(false),
                    _ if text.parse::<f64>().is_ok() && text.contains(|c: char| c.is_ascii_digit()) => Value::Other,
                    _ => Value::Text(text.chars().map(unmask).collect()),
                };
                anchors.insert(id, value.clone());
                value
            }
            _ => continue,
        };
        let is_top = open.len() == 1;
        let Some((true, keys, count)) = open.last_mut() else { continue };
        *count += 1;
        if *count % 2 == 1 {
            if value != Value::Other && keys.contains(&value) {
                return Err(invalid(span.start.line(), "a key is repeated"));
            }
            keys.push(value);
            line = if is_top { span.start.line() + first_line - 1 } else { line };
        } else if let (true, Some(Value::Text(key))) = (is_top, keys.last()) {
            fields.push((key.clone(), Field { value, line, cut_by_comment: None }));
        }
    }
    Ok(fields)
}
