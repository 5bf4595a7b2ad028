//! Collects all the text that one file shows to the model, for the rules that scan it.

use std::ops::Range;

use super::scan::Format;
use crate::limits;
use crate::model::{Document, Entry, FileKind, Finding, Location};
use crate::platform::path;
use crate::rules::rule::Context;

/// Chooses how to scan a file. A file that the agent loads is treated as Markdown, whatever its name.
pub fn format(entry: &Entry) -> Format {
    if entry.kind == FileKind::Reference { Format::of(path::name(&entry.path)) } else { Format::Markdown }
}

/// Runs `scan` on the file's text, and on the extra texts from [`beside_the_file`].
pub fn scan_all<Hit>(
    entry: &Entry,
    document: &Document,
    context: &Context,
    scan: impl Fn(&Document) -> Vec<Hit>,
    finding: impl Fn(Hit, &dyn Fn(Range<usize>) -> Location) -> Option<Finding>,
) -> Vec<Finding> {
    let in_text = |span| Location::span(&entry.path, document, span);
    let hits = scan(document).into_iter().filter_map(|hit| finding(hit, &in_text));
    let mut findings: Vec<_> = hits.take(limits::FINDINGS_PER_FILE).collect();
    for (text, place) in beside_the_file(entry, document, context, findings.is_empty()) {
        findings.extend(scan(&Document::of_text(&text)).into_iter().filter_map(|hit| finding(hit, &|_| place.clone())));
    }
    findings
}

/// Extra text that the model sees: the path and, if `with_header`, a skill's name and description with escapes decoded.
pub fn beside_the_file(
    entry: &Entry,
    document: &Document,
    context: &Context,
    with_header: bool,
) -> Vec<(String, Location)> {
    let mut texts = Vec::new();
    let name = context.repo.show(&entry.path);
    if name.contains(|character: char| !character.is_ascii_graphic() || character == '<') {
        texts.push((name, Location::file(&entry.path).labelled("in the path")));
    }
    let mut backslashes = memchr::memchr_iter(b'\\', document.text.as_bytes());
    if let Some(skill) = entry.skill.as_ref().filter(|_| with_header)
        && let Some(at) = backslashes.find(|at| document.text[at + 1..].starts_with(['u', 'U', 'x', 'e']))
    {
        let place = Location::span(&entry.path, document, at..at + 2).labelled("spelled with YAML escapes");
        texts.push((format!("{}\n\n{}", skill.name, skill.description), place));
    }
    texts
}
