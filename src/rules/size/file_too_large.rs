use std::cmp::Reverse;

use crate::budget::{Size, TokenStarts, Tokenizer};
use crate::config::FILE_NAME;
use crate::model::{Cause, Document, Entry, Facts, Finding, Location, Severity};
use crate::phrase::{self, number};
use crate::platform::path;
use crate::rules::rule::{Check, Context, Job, Rule};
use crate::text::markdown::{self, Markdown};

pub static RULE: Rule = Rule {
    id: "file-too-large",
    severity: Severity::Error,
    jobs: &[Job::Check],
    summary: "An instruction file exceeds its size limit",
    why: "The whole file is sent with every request. Shadowed files are checked too, because other agents read them.",
    example: &["AGENTS.md   <- 9,117 tokens, but the limit is 5,000"],
    fix: "Shorten the file, or move parts of it into skills or linked documents. The model may not read a skill or a \
          document, so keep the rules that must always hold in the file.",
    check: Check::Text(check),
};

fn check(entry: &Entry, document: &Document, context: &Context) -> Vec<Finding> {
    let is_instruction = entry.kind.is_instruction() && entry.cause() != Some(Cause::Misplaced);
    let Some(policy) = context.policy.filter(|_| is_instruction) else { return Vec::new() };
    let name = context.repo.relative(&entry.path);
    let (limits, own, size) = (policy.limits_for(&name), policy.overrides_for(&name), Size::of_document(document));
    let measures = [
        ("token", "max-file-tokens", [limits.max_file_tokens, own.max_file_tokens], size.tokens),
        ("character", "max-file-chars", [limits.max_file_chars, own.max_file_chars], size.chars),
        ("line", "max-file-lines", [limits.max_file_lines, own.max_file_lines], document.lf_text().lines().count()),
    ];
    let finding = |(unit, key, [limit, own], amount): (&str, &'static str, [Option<usize>; 2], usize)| {
        let limit = limit.filter(|limit| amount > *limit)?;
        let message = format!(
            "{name} has {}, {}{}",
            phrase::count(amount, unit),
            excess(amount, limit),
            most_expensive_headings(document)
        );
        let finding = RULE.finding(vec![Location::file(&entry.path)], message).with_fix(format!(
            "{} {}",
            advice(entry, context),
            ways_round(key, amount, own.is_some())
        ));
        Some(finding.with_facts(Facts::FileSize { key, amount }))
    };
    measures.into_iter().filter_map(finding).collect()
}

/// Returns the fix. For a link to a guide such as `CONTRIBUTING.md`, it says to replace the link, not shorten the
/// guide.
fn advice(entry: &Entry, context: &Context) -> String {
    let Some(target) = entry.link_target.as_ref().filter(|target| is_for_people(target)) else {
        return RULE.fix.to_owned();
    };
    format!(
        "It is a link to {}, a guide for people. Replace the link with a short file. Put the main rules in it, and \
         a line that tells the model when to read the guide.",
        context.repo.show(target)
    )
}

pub fn is_for_people(file: &str) -> bool {
    let name = path::name(file).to_lowercase();
    ["readme", "contributing", "hacking", "develop", "handbook", "style"].iter().any(|start| name.starts_with(start))
}

pub fn excess(amount: usize, limit: usize) -> String {
    format!("{} over the limit of {}", number(amount - limit), number(limit))
}

pub fn ways_round(key: &str, amount: usize, is_overridden: bool) -> String {
    let roomy = amount.next_multiple_of(if amount > 1000 { 500 } else { 10 });
    let raise = if is_overridden {
        format!("set `limits.{key} = {roomy}` in this path's [[overrides]] entry of {FILE_NAME}")
    } else {
        format!("pass --{key} {roomy}, or set `{key} = {roomy}` under [limits] in a committed {FILE_NAME}")
    };
    format!("To raise the limit, {raise}. To fail only when it grows, pass --baseline HEAD.")
}

struct MostExpensive(String);

/// A clause that names the file's largest sections, to append to a message. Empty if the file has no headings.
pub fn most_expensive_headings(document: &Document) -> String {
    let sentence = document.derived(|text| {
        let (shape, starts) =
            (document.derived(Markdown::parse), TokenStarts::new(&document.text, Tokenizer::O200kBase));
        let parts = markdown::chapters(&shape.headings, text.len()).into_iter();
        let mut costs: Vec<_> = parts.map(|part| (starts.measure(text, part.span).tokens, part.heading)).collect();
        costs.sort_by_key(|(tokens, _)| Reverse(*tokens));
        let named = costs.iter().take(3).map(|(tokens, heading)| {
            format!(
                "\"{}\" (line {}, {})",
                heading.title,
                document.line_at(heading.start),
                phrase::count(*tokens, "token")
            )
        });
        let named = named.collect::<Vec<_>>().join(", ");
        MostExpensive(if named.is_empty() { named } else { format!("; its most expensive headings are {named}") })
    });
    sentence.0.clone()
}
