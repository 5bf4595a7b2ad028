//! Finds what one instruction file says that another does not, so that text is merged or dropped in whole blocks.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::{Original, Workspace};
use crate::model::{Document, Edit, Finding, Fix, Origin};
use crate::source::Chooser;
use crate::text::markdown::{self, Markdown};

/// A repeated passage may be interrupted by this many lines that are not repeated.
const GAP: usize = 3;

/// A line without its list marker, or `None` if it has no content.
pub fn gist(line: &str) -> Option<&str> {
    Some(line.trim().trim_start_matches(['-', '*', '+', '>', ' '])).filter(|gist| gist.contains(char::is_alphanumeric))
}

/// For each line, whether it is kept when the lines that `is_known` accepts are removed. A paragraph, a list item, a
/// table or a code block is kept or removed as a whole. A heading is kept if the text under it is.
pub fn kept_lines(document: &Document, is_known: impl Fn(&str) -> bool) -> Vec<bool> {
    let (text, parsed) = (document.lf_text(), document.derived(Markdown::parse));
    let lines: Vec<_> = text.lines().collect();
    let index = |offset: usize| document.line_at(offset) - 1;
    let mut is_code = vec![false; lines.len()];
    for code in &parsed.code_blocks {
        is_code[index(code.span.start)..=index(code.span.end - 1)].fill(true);
    }
    let mut kept = vec![false; lines.len()];
    let headings: FxHashSet<_> = parsed.headings.iter().map(|heading| index(heading.start)).collect();
    let mut start = parsed.frontmatter.as_ref().map_or(0, |block| index(block.end - 1) + 1);
    for next in start + 1..=lines.len() {
        let is_blank = |line: usize| lines[line].trim().is_empty() && !is_code[line];
        let is_end = next == lines.len()
            || headings.contains(&next)
            || headings.contains(&(next - 1)) && lines[next - 1].starts_with('#')
            || !is_code[next] && ["- ", "* ", "+ "].iter().any(|bullet| lines[next].starts_with(bullet))
            || is_blank(next - 1) && !is_blank(next) && !lines[next].starts_with([' ', '\t']);
        if is_end {
            let is_new = |line: &&str| gist(line).is_some() && !is_known(line);
            kept[start..next].fill(!headings.contains(&start) && lines[start..next].iter().any(is_new));
            start = next;
        }
    }
    keep_headings(&parsed.headings, text.len(), document, &is_known, &mut kept);
    // Keep a blank line after kept text, so that it does not join the next block.
    let mut is_open = false;
    for (line, stays) in lines.iter().zip(&mut kept) {
        *stays |= is_open && line.trim().is_empty();
        is_open = if *stays { !line.trim().is_empty() } else { is_open };
    }
    kept
}

fn keep_headings(
    headings: &[markdown::Heading],
    end: usize,
    document: &Document,
    is_known: &impl Fn(&str) -> bool,
    kept: &mut [bool],
) {
    for part in markdown::parts(headings, end) {
        keep_headings(part.inner, part.span.end, document, is_known, kept);
        let (first, last) = (document.line_at(part.span.start), document.line_at(part.span.end - 1));
        let is_new = !is_known(&document.text[document.line_span(first)]);
        let has_body = document.text[document.line_span(first).end..part.span.end].contains(char::is_alphanumeric);
        kept[first - 1] = kept[first - 1..last].contains(&true) || is_new && !has_body;
    }
}

pub fn gists(document: &Document) -> FxHashSet<&str> {
    document.lf_text().lines().filter_map(gist).collect()
}

/// Deletes the second copy of a file or a passage. A repeat inside one file may be intended, so it has no fix.
pub fn drop_duplicate(finding: &Finding, workspace: &Workspace) -> Option<Fix> {
    let [again, first] = &finding.locations[..] else { return None };
    // The team's copy stays, because other people do not have a personal one.
    let is_teams = |file: &str| workspace.disk.origin(file, Chooser::User) == Origin::Team;
    let (goes, stays) = if is_teams(&again.path) && !is_teams(&first.path) { (first, again) } else { (again, first) };
    let (copy, original) = (workspace.read(&goes.path)?, workspace.read(&stays.path)?);
    if copy.path == original.path {
        return None;
    }
    let known = gists(&original.document);
    let kept = kept_lines(&copy.document, |line| gist(line).is_some_and(|gist| known.contains(gist)));
    let (name, other) = (workspace.show(&copy.path), workspace.show(&original.path));
    if !kept.contains(&true) {
        let title = format!("Delete {name}, which only repeats {other}");
        return Some(Fix::not_safe(title, vec![Edit::Delete { path: copy.path }]));
    }
    let runs = dropped_runs(&copy, &kept, goes.line?);
    let edits: Vec<_> = runs.into_iter().map(|lines| copy.replace(copy.lines(lines), "")).collect();
    (!edits.is_empty()).then(|| Fix::not_safe(format!("Delete the text in {name} that repeats {other}"), edits))
}

/// The ranges of lines to delete in the passage that starts at line `start`.
fn dropped_runs(file: &Original, kept: &[bool], start: usize) -> Vec<Range<usize>> {
    let body = file.document.derived(Markdown::parse).frontmatter.as_ref().map_or(0, |block| block.end);
    let has_text = |line: &usize| gist(&file.text()[file.document.line_span(*line)]).is_some();
    let (mut runs, mut line) = (Vec::new(), 1);
    for run in kept.chunk_by(|left, right| left == right) {
        let mut lines = line..line + run.len();
        line = lines.end;
        if run[0] && (lines.start.max(start)..lines.end).filter(has_text).count() > GAP {
            break;
        }
        while !lines.is_empty() && file.document.line_span(lines.start).start < body {
            lines.start += 1;
        }
        if !run[0] && lines.end > start && lines.clone().any(|line| has_text(&line)) {
            runs.push(lines);
        }
    }
    runs
}
