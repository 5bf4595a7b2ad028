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
    let has_baseline = report.findings.iter().any(|finding| finding.known);
    let mut results = Vec::new();
    for (finding, fingerprint) in report.findings.iter().zip(fingerprints) {
        let result = results.push_mut(result(finding, &fingerprint, &report.repo));
        // SARIF requires a baseline state on all results or on none. A finding from the baseline is kept, or it would
        // look fixed.
        if has_baseline {
            result["baselineState"] = if finding.known { "unchanged" } else { "new" }.into();
        }
    }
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
        "shortDescription": { "text": doubled(rule.summary) },
        "fullDescription": { "text": doubled(rule.why) },
        "help": { "text": doubled(&format!("{}\n\nFix: {}", rule.why, rule.fix)) },
        "defaultConfiguration": { "level": rule.severity.name() },
    })
}

fn result(finding: &Finding, fingerprint: &str, repo: &Repo) -> Value {
    // Places outside the repository, such as the user's trust store, have no relative path; the message names them.
    let mut places = finding.locations.iter().filter(|place| repo.contains(&place.path)).enumerate();
    let root = Location::file(&repo.root);
    let main = places.next().map_or(&root, |(_, place)| place);
    let related: Vec<_> = places.collect();
    let mut lines: Vec<_> =
        [&finding.headline()].into_iter().chain(&finding.detail).map(|line| literal(line)).collect();
    // GitHub shows a related location only if the message links to it.
    if !related.is_empty() {
        let links: Vec<_> = related.iter().map(|(id, place)| link(*id, place, repo)).collect();
        lines.push(format!("See also: {}", links.join(", ")));
    }
    lines.push(literal(&format!("Fix: {}", finding.fix)));
    json!({
        "ruleId": finding.rule,
        "ruleIndex": rules::all().position(|rule| rule.id == finding.rule),
        "level": finding.severity.name(),
        "message": { "text": lines.join("\n") },
        "locations": [location(0, main, repo)],
        "relatedLocations": related.iter().map(|(id, place)| location(*id, place, repo)).collect::<Vec<_>>(),
        // GitHub matches results by `primaryLocationLineHash` alone.
        "partialFingerprints": { "piInspect/v1": fingerprint, "primaryLocationLineHash": fingerprint },
    })
}

fn link(id: usize, place: &Location, repo: &Repo) -> String {
    let label = place.label.map(|label| format!(" ({label})")).unwrap_or_default();
    format!("[{}]({id}){label}", literal(&place.cited_as(&repo.relative(&place.path))))
}

/// Escapes brackets, which make links in a result's message.
fn literal(text: &str) -> String {
    doubled(&visible(text)).replace('\\', "\\\\").replace('[', "\\[").replace(']', "\\]")
}

/// Doubles braces, because a single brace starts a placeholder in a SARIF message.
fn doubled(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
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
