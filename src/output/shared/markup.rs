//! Writes any text into Markdown so that it stays text: no link, mention, tag, table cell or end of a block.

use crate::text::visible::{defused, visible};

fn fence_for(text: &str, least: usize) -> String {
    "`".repeat(text.split(|character| character != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}

/// The text as a code span. It is also safe in a table cell, where `|` must be escaped even inside a code span.
pub fn code(text: &str) -> String {
    let (fence, text) = (fence_for(text, 1), visible(text).replace('|', "\\|"));
    let gap = if text.starts_with('`') || text.ends_with(['`', '\\']) || text.is_empty() { " " } else { "" };
    format!("{fence}{gap}{text}{gap}{fence}")
}

/// Escapes one of our messages, but keeps its code spans.
pub fn prose(text: &str) -> String {
    let text = text.replace('\n', " ");
    let is_balanced = text.matches('`').count().is_multiple_of(2) && !text.contains("``");
    if !is_balanced {
        return code(&text);
    }
    let parts = text.split('`').enumerate();
    // A space keeps two code spans from running into one another.
    parts.map(|(index, part)| if index % 2 == 1 { code(part) } else { words(part) }).fold(
        String::new(),
        |text, part| {
            let gap = if text.ends_with('`') && part.starts_with('`') { " " } else { "" };
            text + gap + &part
        },
    )
}

/// GitHub links addresses, `@names` and `#numbers` even when they are escaped, but not in a code span.
fn words(text: &str) -> String {
    let word = |word: &str| {
        let is_number = word.split('#').skip(1).any(|rest| rest.starts_with(|first: char| first.is_ascii_digit()));
        if is_number || ["@", "://", "www."].iter().any(|mark| word.contains(mark)) {
            return code(word);
        }
        let mut escaped = String::new();
        for character in visible(word).chars() {
            escaped.extend("\\*_[]<>|&~$#".contains(character).then_some('\\').into_iter().chain([character]));
        }
        escaped
    };
    text.split(' ').map(word).collect::<Vec<_>>().join(" ")
}

pub fn block(language: &str, text: &str) -> String {
    let fence = fence_for(text, 3);
    let lines: String = text.lines().map(|line| format!("{}\n", defused(&visible(line)))).collect();
    format!("{fence}{language}\n{lines}{fence}\n")
}

/// The first column is on the left, and the rest hold figures.
pub fn table(header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut text = format!("| {} |\n|---|{}\n", header.join(" | "), "--:|".repeat(header.len() - 1));
    for row in rows {
        text += &format!("| {} |\n", defused(&row.join(" | ")));
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use pulldown_cmark::{Event, Options, Parser, Tag};

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(2000))]

        #[test]
        fn no_text_becomes_markup(text in r"(`|\||\\|\*|\[a\]\(b\)|<b>|!|@a|#1| |\n|a){0,10}") {
            let page = table(&["a", "b"], [vec![code(&text), prose(&text)]]) + "\n" + &block("diff", &text);
            let mut counts = [0, 0];
            for event in Parser::new_ext(&page, Options::ENABLE_TABLES) {
                match event {
                    Event::Start(Tag::TableCell) => counts[0] += 1,
                    Event::Start(Tag::CodeBlock(_)) => counts[1] += 1,
                    Event::Start(Tag::Table(_) | Tag::TableHead | Tag::TableRow) | Event::End(_) | Event::Text(_) | Event::Code(_) => {}
                    other => prop_assert!(false, "{other:?} in {page}"),
                }
            }
            prop_assert_eq!(counts, [4, 1]);
        }
    }
}
