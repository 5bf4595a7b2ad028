//! Findings as GitHub Actions annotations.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::model::{Finding, Location, Severity};
use crate::phrase;
use crate::report::{Report, Verdict};
use crate::rules;
use crate::text::visible::{defused, visible};

/// GitHub shows this many annotations of each level for one step, and drops the rest.
const SHOWN: usize = 10;

pub fn render(report: &Report) -> String {
    let (known, new): (Vec<_>, Vec<_>) = report.findings.iter().partition(|finding| finding.known);
    let (mut annotations, mut log) = (String::new(), String::new());
    for level in worst_first(new).chunk_by(|left, right| left.severity == right.severity) {
        let (shown, rest) = level.split_at(level.len().min(SHOWN));
        let more = phrase::count(rest.len(), &format!("more {}", level[0].severity.name()));
        for (index, finding) in shown.iter().enumerate() {
            // People read a pull request's annotations without the log, so the last one says that the log has more.
            let note = (index + 1 == SHOWN && !rest.is_empty()).then(|| format!("This step's log lists {more}."));
            annotations += &annotation(finding, note, report);
        }
        if !rest.is_empty() {
            log += &format!("{more}, because GitHub shows only {SHOWN} annotations of each level:\n");
            log.extend(rest.iter().map(|finding| log_line(finding, report)));
        }
    }
    if !known.is_empty() {
        log += &format!(
            "Not shown: {} in the baseline (present before your changes).\n",
            phrase::count(known.len(), "finding")
        );
    }
    log.extend(report.caveats.iter().filter(|caveat| *caveat == Verdict::NOTHING_READ).map(|line| format!("{line}\n")));
    annotations + &log
}

/// Within a level, security comes first. Then the rules take turns, each with its largest finding, so that many
/// findings of one rule do not hide the other rules.
fn worst_first(mut findings: Vec<&Finding>) -> Vec<&Finding> {
    findings.sort_by_key(|finding| Reverse(finding.facts.amount()));
    let (mut turns, mut ranked) = (FxHashMap::<_, usize>::default(), Vec::new());
    for finding in findings {
        let turn = turns.entry((finding.rule, finding.severity)).or_default();
        *turn += 1;
        let is_security = rules::security::RULES.iter().any(|rule| rule.id == finding.rule);
        ranked.push(((Reverse(finding.severity), !is_security, *turn), finding));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, finding)| finding).collect()
}

fn place<'a>(finding: &'a Finding, report: &Report) -> Option<&'a Location> {
    finding.locations.iter().find(|place| report.repo.contains(&place.path))
}

fn annotation(finding: &Finding, note: Option<String>, report: &Report) -> String {
    let level = if finding.severity == Severity::Note { "notice" } else { finding.severity.name() };
    let mut properties = Vec::new();
    if let Some(place) = place(finding, report) {
        properties.push(format!("file={}", property(&report.repo.relative(&place.path))));
        properties.extend(place.line.map(|line| format!("line={line}")));
    }
    properties.push(format!("title={}", finding.rule));
    let (message, fix) = (finding.headline(), format!("Fix: {}", finding.fix));
    let lines = [&message].into_iter().chain(&finding.detail).chain([&fix]).chain(&note);
    let lines: Vec<_> = lines.map(|line| data(line)).collect();
    format!("::{level} {}::{}\n", properties.join(","), lines.join("%0A"))
}

/// A finding beyond GitHub's limit, as a plain log line. An annotation would appear in the log without its file and
/// line.
fn log_line(finding: &Finding, report: &Report) -> String {
    let place = place(finding, report).map(|place| format!(" {}:", place.cited_as(&report.repo.relative(&place.path))));
    let line =
        format!("- [{}]{} {}. Fix: {}", finding.rule, place.unwrap_or_default(), finding.headline(), finding.fix);
    format!("{}\n", defused(&visible(&line)))
}

fn data(text: &str) -> String {
    defused(&visible(text)).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
