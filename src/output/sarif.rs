//! Findings as SARIF 2.1.0.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::model::{Finding, Location};
use crate::repo::Repo;
use crate::report::Report;
use crate::rules::{self, Rule};
use crate::text::visible::{self, visible};

const ESCAPED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn render(report: &Report) -> String {
    let fingerprints = rules::fingerprints(&report.findings, &report.repo);
    let results: Vec<_> = report
        .findings
        .iter()
        .zip(fingerprints)
        .map(|(finding, print)| result(finding, &print, &report.repo))
        .collect();
    let driver = json!({ "name": "pi-inspect", "version": env!("CARGO_PKG_VERSION"), "rules": rules::all().map(rule).collect::<Vec<_>>() });
    visible::json(&json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{ "tool": { "driver": driver }, "columnKind": "utf16CodeUnits", "results": results }],
    }))
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": { "text": rule.summary },
        "fullDescription": { "text": rule.why },
        "help": { "text": format!("{}\n\nFix: {}", rule.why, rule.fix) },
        "defaultConfiguration": { "level": rule.severity.name() },
    })
}

fn result(finding: &Finding, fingerprint: &str, repo: &Repo) -> Value {
    // Places outside the repository, such as the user's trust store, have no relative path; the message names them.
    let mut places = finding.locations.iter().filter(|place| repo.contains(&place.path)).enumerate();
    let root = Location::file(&repo.root);
    let main = places.next().map_or(&root, |(_, place)| place);
    let message = finding.headline();
    let fix = format!("Fix: {}", finding.fix);
    let lines: Vec<_> = [&message].into_iter().chain(&finding.detail).chain([&fix]).map(|line| literal(line)).collect();
    json!({
        "ruleId": finding.rule,
        "ruleIndex": rules::all().position(|rule| rule.id == finding.rule),
        "level": finding.severity.name(),
        "message": { "text": lines.join("\n") },
        "locations": [location(0, main, repo)],
        "relatedLocations": places.map(|(id, place)| location(id, place, repo)).collect::<Vec<_>>(),
        "partialFingerprints": { "piInspect/v1": fingerprint },
    })
}

/// In a SARIF message, brackets make links.
fn literal(text: &str) -> String {
    visible(text).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")
}

fn location(id: usize, place: &Location, repo: &Repo) -> Value {
    let uri = utf8_percent_encode(&repo.relative(&place.path), ESCAPED_IN_URI).to_string();
    let mut region = json!({ "startLine": place.line.unwrap_or(1) });
    if let Some(columns) = &place.columns {
        (region["startColumn"], region["endColumn"]) = (columns.start.into(), columns.end.into());
    }
    let physical = json!({ "artifactLocation": { "uri": uri, "uriBaseId": "%SRCROOT%" }, "region": region });
    let mut location = json!({ "id": id, "physicalLocation": physical });
    if let Some(label) = place.label {
        location["message"] = json!({ "text": label });
    }
    location
}
