//! tiny-agent's frontmatter, which looks like YAML but is read line by line.

use std::ops::Range;

/// Whether JavaScript treats this character as a line terminator.
fn ends_line(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}

/// The byte range between the two `---` lines.
pub fn find(text: &str) -> Option<Range<usize>> {
    const FENCE: &str = "---\n";
    Some(FENCE.len()..FENCE.len() + text.strip_prefix(FENCE)?.find("\n---")?)
}

/// The byte range of a field's value, and the offset of its key.
pub fn field(text: &str, header: Range<usize>, key: &str) -> Option<(Range<usize>, usize)> {
    let head = &text[header.clone()];
    let label = format!("{key}:");
    let (at, _) = head.match_indices(&label).find(|(at, _)| head[..*at].chars().next_back().is_none_or(ends_line))?;
    let rest = head[at + label.len()..].trim_start_matches(crate::harness::dialect::is_space);
    let rest = rest.strip_prefix(['"', '\'']).unwrap_or(rest);
    let line = rest.split(ends_line).next().unwrap_or_default();
    let start = header.end - rest.len();
    Some((start..start + line.strip_suffix(['"', '\'']).unwrap_or(line).len(), header.start + at))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn description(text: &str) -> Option<&str> {
        field(text, find(text)?, "description").map(|(value, _)| &text[value])
    }

    #[test]
    fn a_field_is_the_rest_of_its_line() {
        for (text, value) in [
            ("---\ndescription: Use when: asked # now\n---", Some("Use when: asked # now")),
            ("---\ndescription: \"Quoted'\n---", Some("Quoted")),
            ("---\ndescription: >\n  Folded\n---", Some(">")),
            ("---\ndescription:\nname: next\n---", Some("name: next")),
            ("---\n  description: Indented\n---", None),
            ("---\r\ndescription: CRLF\r\n---", None),
            ("\u{feff}---\ndescription: BOM\n---", None),
        ] {
            assert_eq!(description(text), value, "{text:?}");
        }
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn a_value_never_spans_lines(body in "(description:|\n|\r|\u{2028}| |\"|中|---){0,12}") {
            let text = format!("---\n{body}\n---");
            prop_assert!(!description(&text).unwrap_or_default().contains(ends_line));
        }
    }
}
