//! The snapshot format. Users commit snapshots, so any change to the format needs a new format version.

use crate::model::{Origin, Stack};
use crate::repo::Repo;
use crate::text::visible::visible;

const HEADER: &str = "pi-inspect snapshot ";
const VERSION: &str = "1";

pub fn render(stack: &Stack, repo: &Repo, harness: &str) -> String {
    let mut text = format!("{HEADER}{VERSION}\nharness: {harness}\nfolder: {}\n", visible(&repo.relative(&stack.cwd)));
    let mut block = |title: String, body: &str| {
        text += &format!("\n{}\n", visible(&title));
        for line in body.lines() {
            // A `¶` follows trailing whitespace, so that a hook that trims it cannot make the snapshot stale.
            let (gap, fence) =
                (if line.is_empty() { "" } else { " " }, if line.ends_with(char::is_whitespace) { "¶" } else { "" });
            text += &format!("|{gap}{}{fence}\n", visible(line));
        }
    };
    for (entry, document) in stack.instructions().filter(|(entry, _)| entry.origin == Origin::Team) {
        block(format!("{}: {}", entry.kind.role(), repo.relative(&entry.path)), &document.text);
    }
    for (entry, skill) in stack.listed_skills().filter(|(entry, _)| entry.origin == Origin::Team) {
        block(format!("skill: {} ({})", skill.name, repo.relative(&entry.path)), &skill.description);
    }
    text
}

/// The agent that a stored snapshot was made for.
pub fn harness(stored: &str) -> Option<&str> {
    stored.lines().nth(1)?.trim_end().strip_prefix("harness: ")
}

/// A stored snapshot's text, or why this release cannot compare it.
pub fn accept(stored: &str) -> Result<&str, String> {
    match stored.lines().next().and_then(|first| first.trim_end().strip_prefix(HEADER)) {
        Some(VERSION) | None => Ok(stored),
        Some(other) => Err(format!("it has format {other}, which a newer pi-inspect wrote")),
    }
}
