//! Keeps the relative links of Markdown working when its text moves to another folder.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::Original;
use crate::platform::path;
use crate::text::markdown::{Heading, Markdown};

/// The name by which a link reaches a heading, as GitHub makes it.
pub fn anchor(heading: &Heading) -> String {
    let title = heading.title.trim_matches(['#', ' ']).to_lowercase().replace(' ', "-");
    title.chars().filter(|&letter| letter.is_alphanumeric() || "-_".contains(letter)).collect()
}

/// The replacements, in text order, that make the links in `span` work from `folder`.
pub fn rebased(file: &Original, span: Range<usize>, folder: &str) -> Vec<(Range<usize>, String)> {
    let (text, parsed) = (file.text(), file.document.derived(Markdown::parse));
    let way_back = path::forward_slashes(&path::relative(folder, path::parent(&file.path))).replace(' ', "%20");
    let inside = parsed.headings.iter().filter(|heading| span.contains(&heading.start));
    let anchors: FxHashSet<_> = inside.map(anchor).collect();
    let is_whole = span.len() == text.len();
    let prefix = |destination: &str| match destination.strip_prefix('#') {
        Some(name) if is_whole || anchors.contains(name) => String::new(),
        Some(_) => format!("{way_back}/{}", path::name(&file.path).replace(' ', "%20")),
        None if destination.is_empty() || destination.starts_with(['/', '~']) => String::new(),
        None if destination.split(['/', '#', '?']).next().is_some_and(|first| first.contains(':')) => String::new(),
        None => format!("{way_back}/"),
    };
    let mut replacements = Vec::new();
    for link in parsed.links.iter().filter(|link| span.contains(&link.span.start)) {
        let (written, prefix) = (&text[link.span.clone()], prefix(&link.destination));
        if let Some(at) = written.rfind("](").filter(|_| written.ends_with(')')) {
            let at = link.span.start + at + 2;
            let at = text.len() - text[at..].trim_start_matches([' ', '<']).len();
            replacements.push(joined(text, at, prefix));
        } else if written.ends_with(']') {
            // The definition of a reference link may stay in the old file, so write the destination into the link
            // itself.
            let label = written.rfind("][").map_or(link.span.end, |at| link.span.start + at + 1);
            let end = link.span.end + if text[link.span.end..].starts_with("[]") { 2 } else { 0 };
            replacements.push((label..end, format!("({prefix}{})", link.destination.replace(' ', "%20"))));
        }
    }
    for html in parsed.html.iter().filter(|html| span.contains(&html.span.start) && !html.is_comment) {
        for attribute in [" src=\"", " href=\"", " src='", " href='"] {
            for (at, _) in text[html.span.clone()].match_indices(attribute) {
                let at = html.span.start + at + attribute.len();
                replacements
                    .push((at..at, prefix(text[at..html.span.end].split(['"', '\'']).next().unwrap_or_default())));
            }
        }
    }
    replacements.retain(|(range, new)| !new.is_empty() && range.end <= span.end);
    replacements.sort_by_key(|(range, _)| range.start);
    replacements
}

/// Puts the prefix before the path at this offset, without detours such as `../docs/../`.
fn joined(text: &str, at: usize, mut prefix: String) -> (Range<usize>, String) {
    let mut rest = text[at..].strip_prefix("./").filter(|_| !prefix.is_empty()).unwrap_or(&text[at..]);
    while let Some((above, last)) = prefix.trim_end_matches('/').rsplit_once('/')
        && let Some(after) = rest.strip_prefix("../").filter(|_| last != "..")
    {
        (prefix, rest) = (format!("{above}/"), after);
    }
    (at..text.len() - rest.len(), prefix)
}

/// The text of `span`, with its relative links rewritten to work from `folder`.
pub fn moved_text(file: &Original, span: Range<usize>, folder: &str) -> String {
    let (mut moved, mut at) = (String::new(), span.start);
    for (range, new) in rebased(file, span.clone(), folder) {
        let Some(before) = file.text().get(at..range.start) else { continue };
        moved.extend([before, &new]);
        at = range.end;
    }
    moved + &file.text()[at..span.end]
}
