//! Findings as GitHub Actions annotations.

use crate::model::{Finding, Severity};
use crate::phrase;
use crate::report::Report;
use crate::text::visible::{defused, visible};

pub fn render(report: &Report) -> String {
    let (known, new): (Vec<_>, Vec<_>) = report.findings.iter().partition(|finding| finding.known);
    let mut lines: String = new.into_iter().map(|finding| annotation(finding, report)).collect();
    if !known.is_empty() {
        lines += &format!("Not shown: {} in the baseline too.\n", phrase::count(known.len(), "finding"));
    }
    lines
}

fn annotation(finding: &Finding, report: &Report) -> String {
    let level = if finding.severity == Severity::Note { "notice" } else { finding.severity.name() };
    let mut properties = Vec::new();
    if let Some(place) = finding.locations.iter().find(|place| report.repo.contains(&place.path)) {
        properties.push(format!("file={}", property(&report.repo.relative(&place.path))));
        properties.extend(place.line.map(|line| format!("line={line}")));
    }
    properties.push(format!("title={}", finding.rule));
    let message = finding.headline();
    let fix = format!("Fix: {}", finding.fix);
    let lines: Vec<_> = [&message].into_iter().chain(&finding.detail).chain([&fix]).map(|line| data(line)).collect();
    format!("::{level} {}::{}\n", properties.join(","), lines.join("%0A"))
}

fn data(text: &str) -> String {
    defused(&visible(text)).replace('%', "%25")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
