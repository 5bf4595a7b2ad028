//! Decides whether a passage of a loaded file reaches the model. Agents cut files, strip parts, and list only a
//! skill's description.

use std::ops::Range;

use super::query::Query;
use crate::harness::Harness;
use crate::model::{Cause, Cut, Document, Entry, Skip};
use crate::text::markdown::Markdown;

/// The most matches kept for one file. A common word can match thousands of times, and the first matches are enough.
pub const MAX_MATCHES: usize = 50;

/// The matches in one file.
pub struct Passages<'a> {
    pub query: &'a Query,
    pub document: &'a Document,
    pub spans: &'a [Range<usize>],
}

impl Passages<'_> {
    /// For each match, the reason why the model does not get it, or `None` if the model does.
    pub fn obstacles(&self, entry: &Entry, harness: &dyn Harness) -> Vec<Option<Skip>> {
        let sent = match &entry.skill {
            Some(skill) => self.query.find(&format!("{}: {}", skill.name, skill.description)).len(),
            None => entry.sent().map_or(0, |sent| self.query.find(&sent.text).len()),
        };
        let mut obstacles = Vec::new();
        for (index, span) in self.spans.iter().enumerate().take(MAX_MATCHES) {
            obstacles.push(if sent >= self.spans.len() {
                None
            } else if entry.kind.is_instruction() {
                self.in_instructions(span, sent, entry, harness.profile().name)
            } else {
                // A description stands at the top of its file, so the first matches are the ones that are sent.
                (index >= sent).then(|| self.outside_description(span, entry, harness))
            });
        }
        obstacles
    }

    fn in_instructions(&self, span: &Range<usize>, sent: usize, entry: &Entry, agent: &str) -> Option<Skip> {
        let is_lost = |cut: &Cut, span: &Range<usize>| cut.lost.span.as_ref().is_some_and(|lost| lost.start < span.end);
        if let Some(cut) = entry.cut() {
            if is_lost(cut, span) {
                return Some(over_budget(cut));
            }
            if sent >= self.spans.partition_point(|span| !is_lost(cut, span)) {
                return None;
            }
        }
        let markdown = self.document.derived(Markdown::parse);
        let html = markdown.html.get(markdown.html.partition_point(|html| html.span.end <= span.start));
        let (reason, fix) = if self.is_in_frontmatter(span) {
            (format!("it is in the frontmatter, which {agent} does not send"), "Move it below the frontmatter.")
        } else if html.is_some_and(|html| html.is_top_level && html.is_comment && html.span.contains(&span.start)) {
            (format!("it is in an HTML comment, which {agent} removes"), "Move it out of the comment.")
        } else if sent == 0 {
            (format!("{agent} sends only another part of this file"), "Run `pi-inspect prompt` to see which part.")
        } else {
            return None;
        };
        Some(Skip::new(Cause::NotInPrompt, reason, fix))
    }

    fn outside_description(&self, span: &Range<usize>, entry: &Entry, harness: &dyn Harness) -> Skip {
        if let Some(cut) = entry.cut().filter(|_| self.is_in_frontmatter(span)) {
            return over_budget(cut);
        }
        let reason = match &entry.skill {
            Some(skill) => format!(
                "the prompt has only the description of the skill `{}`; the model gets the rest if it uses the skill",
                skill.name
            ),
            None => "the prompt has only this file's description; the rest is sent when it is used".to_owned(),
        };
        let fix = format!("If the rule must always apply, move it to {}.", harness.homes().rules);
        Skip::new(Cause::OnDemand, reason, fix)
    }

    fn is_in_frontmatter(&self, span: &Range<usize>) -> bool {
        self.document.derived(Markdown::parse).frontmatter.as_ref().is_some_and(|header| header.contains(&span.start))
    }
}

fn over_budget(cut: &Cut) -> Skip {
    Skip::new(Cause::OverBudget, &cut.reason, &cut.fix).by(cut.lost.clone())
}
