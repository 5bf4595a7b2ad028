//! A report as JSON.

mod types;

use super::visible;
use crate::budget::change::Comparison;
use crate::budget::tree::Node;
use crate::budget::{Counted, Size, Tokenizer};
use crate::harness::Entry;
use crate::model::Location;
use crate::report::{Body, Budget, FolderCost, Report};
use crate::rules::verdict::{Item, Verdict};
use crate::rules::{self, Finding};

pub fn report_schema() -> String {
    let generator = schemars::generate::SchemaSettings::default().for_serialize().into_generator();
    visible::json(&generator.into_root_schema_for::<types::Report>())
}

pub fn config_schema() -> String {
    visible::json(&schemars::schema_for!(crate::config::File))
}

pub fn render(report: &Report) -> String {
    let harness = &report.harness;
    let fingerprints = rules::fingerprints(&report.findings, &report.repo);
    let mut json = types::Report {
        schema_version: 1,
        harness: types::Harness {
            name: harness.name,
            version: harness.version.as_deref(),
            builder: harness.source,
            path: harness.folder.as_deref(),
        },
        repository: &report.repo.root,
        cwd: &report.cwd,
        trust: trust(report),
        model: report.model.as_ref().filter(|model| model.known).map(|model| types::Model {
            provider: &model.provider,
            id: &model.id,
            name: &model.name,
            context_window: model.context_window,
        }),
        caveats: report.outline_notice.iter().chain(&report.caveats).map(String::as_str).collect(),
        prompt: None,
        counts: None,
        budget: None,
        folders: None,
        diff: None,
        audit: None,
        check: None,
        files: report.files.iter().map(file).collect(),
        findings: report.findings.iter().zip(fingerprints).map(finding).collect(),
    };
    match &report.body {
        Body::Prompt { counted, .. } => {
            (json.prompt, json.counts) = (Some(counted.prompt.text.as_str()), Some(counts(counted, report)))
        }
        Body::Budget(body) => (json.budget, json.counts) = (Some(budget(body)), Some(counts(&body.counted, report))),
        Body::Folders { rows, .. } => json.folders = Some(rows.iter().map(folder).collect()),
        Body::Diff { comparison, tokenizer } => json.diff = Some(diff(comparison, *tokenizer)),
        Body::Audit(verdict) => json.audit = Some(audit(verdict)),
        Body::Check(checked) => {
            let stacks = checked.stacks.iter().map(|(path, tokens)| types::Stack { path, tokens: *tokens }).collect();
            json.check = Some(types::Check { passed: checked.passed, stacks });
        }
        Body::Files | Body::Why(_) => {}
    }
    visible::json(&json)
}

fn size(Size { chars, tokens }: Size) -> types::Size {
    types::Size { chars, tokens }
}

fn share(part: usize, whole: usize) -> f64 {
    (part as f64 / whole.max(1) as f64 * 1e4).round() / 1e4
}

fn difference(before: usize, after: usize) -> i64 {
    after as i64 - before as i64
}

fn location(place: &Location) -> types::Location<'_> {
    types::Location {
        path: &place.path,
        line: place.line,
        quote: place.quote.as_ref().map(|quote| quote.text.as_str()),
        label: place.label,
    }
}

fn trust(report: &Report) -> Option<types::Trust<'_>> {
    let approve_would_add = match &report.body {
        Body::Prompt { with_trust: Some(gain), .. } => {
            Some(types::Gain { files: gain.files, tokens: gain.tokens.map(|(now, then)| difference(now, then)) })
        }
        _ => None,
    };
    let trust = report.trust.as_ref()?;
    let location = trust.place.as_ref().map(location);
    Some(types::Trust {
        trusted: trust.trusted,
        decided_by: trust.decided_by,
        reason: &trust.reason,
        location,
        approve_would_add,
    })
}

fn file(entry: &Entry) -> types::File<'_> {
    let skip = entry.skip.as_ref();
    types::File {
        path: &entry.path,
        kind: entry.kind,
        scope: entry.scope,
        status: if skip.is_some() { types::Status::Skipped } else { types::Status::Loaded },
        reason: entry.reason(),
        cause: entry.cause(),
        fix: skip.map(|skip| skip.fix.as_str()),
        decided_by: skip.and_then(|skip| skip.decided_by.as_ref()).map(location),
    }
}

fn finding((finding, fingerprint): (&Finding, String)) -> types::Finding<'_> {
    types::Finding {
        rule: finding.rule.id,
        severity: finding.severity,
        message: &finding.message,
        fix: &finding.fix,
        locations: finding.locations.iter().map(location).collect(),
        detail: &finding.detail,
        fingerprint,
        in_baseline: finding.known,
    }
}

fn counts<'a>(counted: &'a Counted, report: &Report) -> types::Counts<'a> {
    let whole = counted.every_request().tokens;
    let sections = counted.prompt.sections.iter().zip(&counted.sections).map(|(section, &own)| types::Section {
        kind: section.kind,
        path: section.path.as_deref(),
        name: section.name.as_deref(),
        start: section.span.start,
        end: section.span.end,
        size: size(own),
        share: share(own.tokens, whole),
    });
    let tools = counted.prompt.tools.iter().zip(&counted.tools).map(|(tool, &own)| types::Tool {
        name: &tool.name,
        description: &tool.description,
        parameters: &tool.parameters,
        size: size(own),
        share: share(own.tokens, whole),
    });
    let total = types::Total {
        size: size(counted.total()),
        tokenizer: counted.tokenizer.name(),
        complete: report.is_complete(),
    };
    types::Counts { total, sections: sections.collect(), tools: tools.collect() }
}

fn nodes(level: &[Node]) -> Vec<types::Node<'_>> {
    level
        .iter()
        .map(|node| types::Node {
            kind: node.kind,
            label: &node.label,
            path: node.path.as_deref(),
            size: size(node.size),
            children: nodes(&node.children),
        })
        .collect()
}

fn budget(budget: &Budget) -> types::Budget<'_> {
    let every_request = budget.counted.every_request();
    types::Budget {
        every_request: size(every_request),
        harness_text: size(budget.counted.not_users()),
        user_text: size(budget.counted.users()),
        context_window: budget.context_window,
        context_window_share: budget.context_window.map(|window| share(every_request.tokens, window)),
        session: budget.session.as_deref(),
        tree: nodes(&budget.sections),
        on_demand: nodes(&budget.on_demand),
        savings: budget
            .savings
            .iter()
            .map(|saving| types::Saving { tokens: saving.tokens, what: &saving.what, how: &saving.how })
            .collect(),
    }
}

fn folder(row: &FolderCost) -> types::Folder<'_> {
    types::Folder {
        path: &row.folder,
        size: size(row.prompt),
        tool_tokens: row.tools.tokens,
        user_tokens: row.users.tokens,
        files: row.files,
        skills: row.skills,
    }
}

fn diff(comparison: &Comparison, tokenizer: Tokenizer) -> types::Diff<'_> {
    let [before, after] =
        [0, 1].map(|side| types::Side { name: &comparison.names[side], tokens: comparison.totals[side] });
    let sections = comparison.changes.iter().map(|change| types::Change {
        kind: change.kind,
        label: &change.label,
        path: change.path.as_deref(),
        before: change.before,
        after: change.after,
        change: difference(change.before, change.after),
    });
    types::Diff {
        differs: !comparison.text.is_empty(),
        tokenizer: tokenizer.name(),
        before,
        after,
        sections: sections.collect(),
        text: &comparison.text,
    }
}

fn items(items: &[Item]) -> Vec<types::Item<'_>> {
    items.iter().map(|item| types::Item { text: &item.text, location: item.place.as_ref().map(location) }).collect()
}

fn audit(verdict: &Verdict) -> types::Audit<'_> {
    types::Audit {
        without_trust: items(&verdict.without_trust),
        keep_out: verdict.keep_out,
        with_trust: items(&verdict.with_trust),
        here_and_now: items(&verdict.here_and_now),
        folders: verdict.folders,
        read: &verdict.read,
        not_read: items(&verdict.not_read),
    }
}
