use crate::model::{Document, Entry, Finding, Location, Severity};
use crate::rules::rule::{Check, Context, LOADING, Rule};
use crate::text::markdown::Markdown;

pub static RULE: Rule = Rule {
    id: "merge-markers",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "A file still has the markers of a merge conflict",
    why: "The model gets both sides of the conflict as instructions. Markers inside a code block are ignored if the \
          file is about merging.",
    example: &["<<<<<<< HEAD", "- Use npm.", "=======", "- Use pnpm.", ">>>>>>> main"],
    fix: "Keep the side that is right, and remove the markers.",
    check: Check::Text(check),
};

const TOPIC_WORDS: [&str; 6] = ["conflict", "marker", "冲突", "衝突", "<<<<<<< search", ">>>>>>> replace"];

fn check(entry: &Entry, document: &Document, context: &Context) -> Vec<Finding> {
    let text = document.lf_text();
    let mut starts: Vec<_> =
        ["<<<<<<< ", ">>>>>>> "].iter().flat_map(|mark| memchr::memmem::find_iter(text.as_bytes(), mark)).collect();
    starts.retain(|&start| start == 0 || text[..start].ends_with('\n'));
    if starts.is_empty() {
        return Vec::new();
    }
    let (markdown, lower_case) = (document.derived(Markdown::parse), text.to_lowercase());
    let is_about_merging = TOPIC_WORDS.iter().any(|word| lower_case.contains(word));
    starts.retain(|&start| !is_about_merging || !markdown.is_code_at(start));
    let Some(&first) = starts.iter().min() else { return Vec::new() };
    let message = format!("{} has the markers of a merge conflict", context.repo.show(&entry.path));
    vec![RULE.finding(vec![Location::line(&entry.path, document, document.line_at(first))], message)]
}
