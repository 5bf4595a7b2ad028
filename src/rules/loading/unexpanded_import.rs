use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::limits;
use crate::model::{Document, Finding, Location, Severity, Stack};
use crate::platform::path;
use crate::rules::rule::{Check, Context, LOADING, Rule};
use crate::text::markdown::Markdown;

pub static RULE: Rule = Rule {
    id: "unexpanded-import",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "An `@path` is sent as plain text",
    why: "Some agents replace `@path` with the file's contents. This agent does not, so the file's rules are not in \
          the prompt. An `@path` inside a sentence gets only a note, because the model may still open the file. An \
          import of a `*.local.md` file is also a note, because most clones do not have that file.",
    example: &[
        "@docs/style.md                             <- sent as plain text",
        "Read docs/style.md before you edit code.   <- works everywhere",
    ],
    fix: "Write a sentence that tells the model when to read that file.",
    check: Check::Stack(check),
};

const ENDINGS: [&str; 8] = [".md", ".mdc", ".mdx", ".txt", ".json", ".toml", ".yaml", ".yml"];

/// The span of each `@path` in prose, and whether it is alone on its line.
struct Imports(Vec<(Range<usize>, bool)>);

impl Imports {
    fn of(document: &Document) -> Self {
        let text = &document.text;
        let import = |start: usize| {
            let word = text[start..].split(|next: char| next.is_whitespace() || "，。；）".contains(next)).next()?;
            let span = start..start + word.trim_end_matches(['.', ',', ';', ':', ')', '*']).len();
            let target = text[span.clone()].strip_prefix('@')?;
            let is_file = ["./", "../", "~/"].iter().any(|anchor| target.starts_with(anchor))
                || ENDINGS.iter().any(|ending| target.to_lowercase().ends_with(ending))
                || target == "README";
            (is_file && document.derived(Markdown::parse).is_prose_at(start)).then_some(span)
        };
        let starts = text
            .match_indices('@')
            .map(|(start, _)| start)
            .filter(|&start| text[..start].chars().next_back().is_none_or(char::is_whitespace));
        let with_place = |span: Range<usize>| {
            let line =
                text[document.line_span(document.line_at(span.start))].trim().trim_start_matches(['-', '*', ' ']);
            (span.clone(), line == &text[span])
        };
        Self(starts.filter_map(import).take(limits::FINDINGS_PER_FILE).map(with_place).collect())
    }
}

fn check(stack: &Stack, context: &Context) -> Vec<Finding> {
    let mut findings = Vec::new();
    if context.profile.expands_imports {
        return findings;
    }
    let loaded: FxHashSet<_> = stack.instructions().map(|(entry, _)| &entry.path).collect();
    for (entry, document) in stack.instructions() {
        for (span, stands_alone) in &document.derived(|_| Imports::of(document)).0 {
            let written = &document.text[span.clone()];
            let target =
                path::resolve(path::parent(&entry.path), &path::expand(&written[1..], context.repo.home.as_deref()));
            if !loaded.contains(&target) {
                let message =
                    format!("{} does not expand {written}, so that file is not in the prompt", context.profile.name);
                findings.push(
                    RULE.finding(vec![Location::span(&entry.path, document, span.clone())], message)
                        .note_if(!stands_alone || written.ends_with(".local.md")),
                );
            }
        }
    }
    findings
}
