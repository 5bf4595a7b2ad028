//! Escapes text from a user's files, so that it cannot control a terminal or a CI log, or hide from the reader.

use std::borrow::Cow;
use std::fmt::Write;

/// Joiners and selectors, which ordinary emoji and scripts need, one or two at a time.
fn is_modifier(character: char) -> bool {
    matches!(character, '\u{200c}' | '\u{200d}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

fn is_unseen(character: char) -> bool {
    character.is_control()
        || is_modifier(character)
        || matches!(
            character,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180b}'
                ..='\u{180f}' | '\u{3164}' | '\u{ffa0}'
        )
        || matches!(character, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}')
        || matches!(character, '\u{fff9}'..='\u{fffb}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// Makes control and invisible characters visible, including line breaks. Tabs are kept.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(|character| character != '\t' && is_unseen(character)) {
        return Cow::Borrowed(text);
    }
    let (mut shown, mut modifiers_allowed) = (String::new(), 0);
    for character in text.chars() {
        if character == '\t' || !is_unseen(character) {
            modifiers_allowed = if character.is_ascii() { 0 } else { 2 };
            shown.push(character);
        } else if is_modifier(character) && modifiers_allowed > 0 {
            modifiers_allowed -= 1;
            shown.push(character);
        } else if let Some(picture) = char::from_u32(0x2400 + u32::from(character)).filter(|_| character < ' ') {
            shown.push(picture);
        } else {
            let _ = write!(shown, "<U+{:04X}>", u32::from(character));
        }
    }
    Cow::Owned(shown)
}

/// Escapes CI log commands. GitHub and Azure run `::command` at the start of a line, and `##[command]` anywhere.
pub fn defused(line: &str) -> Cow<'_, str> {
    if !line.contains("##") && !line.trim_start().starts_with("::") {
        return Cow::Borrowed(line);
    }
    let line = line.replace("##[", "##\\[").replace("##vso[", "##vso\\[");
    Cow::Owned(if line.trim_start().starts_with("::") { line.replacen("::", "\\::", 1) } else { line })
}

/// Serializes to JSON, escaping CI log commands and invisible characters. The parsed values do not change.
pub fn json(value: &impl serde::Serialize) -> String {
    let plain = serde_json::to_string_pretty(value).expect("a report is plain data");
    let mut escaped = String::with_capacity(plain.len() + 1);
    for character in plain.chars() {
        let ends_command = character == '[' && (escaped.ends_with("##") || escaped.ends_with("##vso"));
        if ends_command || (character >= '\u{7f}' && is_unseen(character)) {
            for unit in character.encode_utf16(&mut [0; 2]) {
                let _ = write!(escaped, "\\u{unit:04x}");
            }
        } else {
            escaped.push(character);
        }
    }
    escaped + "\n"
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn controls_show_and_emoji_stay() {
        assert_eq!(visible("a\x1b[2J\r\n\u{9b}\u{202e}\u{e0041}\u{200d}"), "a␛[2J␍␊<U+009B><U+202E><U+E0041><U+200D>");
        assert_eq!(visible("👩‍💻 ❤️ 中文\t"), "👩‍💻 ❤️ 中文\t");
    }

    #[test]
    fn no_line_is_a_workflow_command() {
        assert_eq!(defused("  ::error::x ##[group]"), "  \\::error::x ##\\[group]");
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(1000))]

        #[test]
        fn json_keeps_the_text_and_shows_no_control(text in "(\\PC|[\\x00-\\x1f\\x7f-\\x9f\u{202e}\u{e0041}]|##\\[){0,20}") {
            let printed = json(&text);
            prop_assert!(!printed.trim_end().contains(is_unseen) && !printed.contains("##["));
            prop_assert_eq!(serde_json::from_str::<String>(&printed).unwrap(), text);
        }
    }
}
