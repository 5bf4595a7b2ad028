//! Turns the findings of `check` into each file's diagnostics.

use std::collections::BTreeMap;
use std::ops::Range as Span;

use lsp_types::{Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, Position, Range, Url};

use super::buffer::{self, BOM, Buffer};
use super::workspace::Workspace;
use crate::config;
use crate::model::{Document, Finding, Location, Severity};
use crate::phrase;
use crate::platform::path;
use crate::report::Report;
use crate::text::{secrets, visible::visible};

pub const SOURCE: &str = "pi-inspect";

/// A finding that was merged from many files links to this many of them.
const LINKS: usize = 20;

pub type ByFile = BTreeMap<Url, Vec<Diagnostic>>;

/// A finding is shown at its first place, and also once in each other open file that it names.
pub fn of_report(report: &Report, workspace: &Workspace) -> ByFile {
    let mut by_file = ByFile::new();
    for finding in &report.findings {
        let mut shown_in = Vec::new();
        for (index, place) in finding.locations.iter().enumerate() {
            let open = workspace.buffers_of(&place.path).into_iter();
            let mut files: Vec<_> = open.map(|(uri, buffer)| (uri.clone(), Some(buffer))).collect();
            if files.is_empty() && index == 0 && workspace.repo.contains(&place.path) {
                files.extend(workspace.uri(&place.path).map(|uri| (uri, None)));
            }
            for (uri, buffer) in files {
                if !shown_in.contains(&uri) {
                    let related_information =
                        Some(links(finding, index, report, workspace)).filter(|all| !all.is_empty());
                    let range = range(place, report, buffer);
                    let diagnostic = Diagnostic { range, related_information, ..of_finding(finding) };
                    by_file.entry(uri.clone()).or_default().push(diagnostic);
                    shown_in.push(uri);
                }
            }
        }
    }
    by_file
}

/// The diagnostics after a failed check. Each open agent file gets an error, because a file without one would look
/// clean.
pub fn of_failure(cause: &str, workspace: &Workspace) -> ByFile {
    let error = |range, message: &str| {
        let (severity, source) = (Some(DiagnosticSeverity::ERROR), Some(SOURCE.to_owned()));
        vec![Diagnostic { range, severity, source, message: printable(message), ..Diagnostic::default() }]
    };
    let mut by_file = ByFile::new();
    for (uri, buffer) in workspace.buffers.iter().filter(|(_, it)| workspace.project.is_for_agents(&it.place)) {
        by_file.insert((*uri).clone(), error(first_line(Some(buffer)), &format!("This file was not checked: {cause}")));
    }
    let config = path::join(&workspace.repo.root, config::FILE_NAME);
    let mistake = cause.strip_prefix(&format!("{config}:")).and_then(|rest| rest.split_once(": "));
    if let Some(((line, mistake), uri)) = mistake.zip(workspace.uri(&config)) {
        let line = line.parse::<u32>().unwrap_or(1).saturating_sub(1);
        by_file.insert(uri, error(Range::new(Position::new(line, 0), Position::new(line + 1, 0)), mistake));
    }
    by_file
}

pub fn printable(error: &str) -> String {
    visible(&phrase::clip(&secrets::hide(error), 2000)).into_owned()
}

fn of_finding(finding: &Finding) -> Diagnostic {
    let severity = match finding.severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
        Severity::Note => DiagnosticSeverity::INFORMATION,
    };
    let lines = [&[finding.headline()][..], &finding.detail, &[format!("Fix: {}", finding.fix)]].concat();
    Diagnostic {
        severity: Some(severity),
        code: Some(NumberOrString::String(finding.rule.to_owned())),
        source: Some(SOURCE.to_owned()),
        message: lines.iter().map(|line| visible(line)).collect::<Vec<_>>().join("\n"),
        ..Diagnostic::default()
    }
}

fn links(finding: &Finding, own: usize, report: &Report, workspace: &Workspace) -> Vec<DiagnosticRelatedInformation> {
    let mut links = Vec::new();
    for (_, place) in finding.locations.iter().enumerate().filter(|(index, _)| *index != own).take(LINKS) {
        let open = workspace.buffers_of(&place.path).first().copied();
        let Some(uri) = open.map(|(uri, _)| uri.clone()).or_else(|| workspace.uri(&place.path)) else { continue };
        let quote = place.quote.as_ref().map(|quote| phrase::clip(quote.text.trim(), 120));
        let words: Vec<_> = place.label.map(str::to_owned).into_iter().chain(quote).collect();
        let message = if words.is_empty() { workspace.repo.show(&place.path) } else { words.join(": ") };
        let location = lsp_types::Location { uri, range: range(place, report, open.map(|(_, buffer)| buffer)) };
        links.push(DiagnosticRelatedInformation { location, message: visible(&message).into_owned() });
    }
    links
}

fn first_line(buffer: Option<&Buffer>) -> Range {
    Range::new(Position::default(), buffer.map(|buffer| buffer.end_of_line(1)).unwrap_or_default())
}

/// A span of several lines is marked on its first one, as on the command line.
fn range(place: &Location, report: &Report, buffer: Option<&Buffer>) -> Range {
    let Some(line) = place.line else { return first_line(buffer) };
    let read = report.files.iter().find(|entry| entry.path == place.path).and_then(|entry| entry.document.as_deref());
    let columns = match (&place.columns, place.span.as_ref().zip(read)) {
        (Some(columns), _) => [columns.start, columns.end].map(|column| column as u32 - 1),
        // A location far into a long line has no columns, so compute them from its span.
        (None, Some((span, read))) => {
            let Span { start, end } = read.line_span(line);
            [span.start, span.end].map(|at| buffer::position(read, at.clamp(start, end)).character)
        }
        (None, None) => [0, 0],
    };
    // The agent's text and the editor's text may differ in whether they start with a byte order mark.
    let mark = |text: Option<&Document>| u32::from(line == 1 && text.is_some_and(|it| it.text.starts_with(BOM)));
    let (agent_mark, editor_mark) = (mark(read), mark(buffer.map(|buffer| &*buffer.document)));
    let [start, end] = columns.map(|column| (column + editor_mark).saturating_sub(agent_mark));
    Range::new(Position::new(line as u32 - 1, start), Position::new(line as u32 - 1, end))
}
