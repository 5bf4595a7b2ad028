//! All the text that one file puts before the model, for the rules that scan it.

use std::ops::Range;

use crate::limits;
use crate::model::{Document, Entry, Finding, Location};
use crate::rules::rule::Context;

/// Runs `scan` on the file's text, on its path, and on a skill's header where YAML escapes spell more than shows.
pub fn scan_all<Hit>(
    entry: &Entry,
    document: &Document,
    context: &Context,
    scan: impl Fn(&str) -> Vec<Hit>,
    finding: impl Fn(Hit, &dyn Fn(Range<usize>) -> Location) -> Option<Finding>,
) -> Vec<Finding> {
    let in_text = |span| Location::span(&entry.path, document, span);
    let hits = scan(&document.text).into_iter().filter_map(|hit| finding(hit, &in_text));
    let mut findings: Vec<_> = hits.take(limits::FINDINGS_PER_FILE).collect();

    let name = context.repo.show(&entry.path);
    if name.contains(|character: char| !character.is_ascii_graphic() || character == '<') {
        let in_path = |_| Location::file(&entry.path).labelled("in the path");
        findings.extend(scan(&name).into_iter().filter_map(|hit| finding(hit, &in_path)));
    }
    let escape = || {
        let mut backslashes = memchr::memchr_iter(b'\\', document.text.as_bytes());
        backslashes.find(|at| document.text[at + 1..].starts_with(['u', 'U', 'x', 'e']))
    };
    if let Some(skill) = entry.skill.as_ref().filter(|_| findings.is_empty())
        && let Some(at) = escape()
    {
        let in_escapes = |_| in_text(at..at + 2).labelled("spelled with YAML escapes");
        findings.extend(
            scan(&format!("{}\n\n{}", skill.name, skill.description))
                .into_iter()
                .filter_map(|hit| finding(hit, &in_escapes)),
        );
    }
    findings
}
