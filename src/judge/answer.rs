//! Parses a judge's answer. A conflict is accepted only if both quotes are on the lines that the judge names.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::question::Question;
use crate::model::Location;

/// How many `{` positions to try as the start of the answer. This limits the work on output with many braces.
const MOST_STARTS: usize = 2_000;

/// The minimum length of a quote. A shorter one would match almost any line.
const QUOTE_CHARS: usize = 3;

/// The maximum number of lines that a quote may span, because prose is often wrapped.
const QUOTE_LINES: usize = 4;

#[derive(Deserialize)]
struct Answer {
    conflicts: Vec<Value>,
}

#[derive(Deserialize)]
struct Claim {
    a: Side,
    b: Side,
    #[serde(default)]
    why: String,
}

#[derive(Deserialize)]
struct Side {
    path: String,
    line: usize,
    quote: String,
}

pub struct Opinion {
    pub earlier: Location,
    pub later: Location,
    /// The judge's own words, which are untrusted.
    pub why: String,
}

/// Returns the verified opinions, and the number that failed verification.
pub fn read(output: &str, question: &Question) -> Result<(Vec<Opinion>, usize)> {
    let answer = last_answer(output).context("it gave no JSON object with a list of `conflicts`")?;
    let opinions: Vec<_> = answer.conflicts.iter().filter_map(|claim| verified(claim, question)).collect();
    let dropped = answer.conflicts.len() - opinions.len();
    Ok((opinions, dropped))
}

/// Uses the last JSON answer, because a model may print its reasoning or repeat the question first.
fn last_answer(output: &str) -> Option<Answer> {
    let (mut found, mut resume_at) = (None, 0);
    let starts = output.match_indices('{').filter(|(at, _)| output[at + 1..].trim_start().starts_with('"'));
    for (at, _) in starts.take(MOST_STARTS) {
        if at < resume_at {
            continue;
        }
        let mut values = serde_json::Deserializer::from_str(&output[at..]).into_iter::<Answer>();
        if let Some(Ok(answer)) = values.next() {
            (found, resume_at) = (Some(answer), at + values.byte_offset());
        }
    }
    found
}

fn verified(claim: &Value, question: &Question) -> Option<Opinion> {
    let Claim { a, b, why } = Claim::deserialize(claim).ok()?;
    let mut sides = [locate(&a, question)?, locate(&b, question)?];
    sides.sort_by_key(|(file, place)| (*file, place.line));
    let [(_, earlier), (_, later)] = sides;
    (earlier != later).then_some(Opinion { earlier, later, why })
}

/// Verifies a quote. Returns the index of its file in the question, and its location.
fn locate(side: &Side, question: &Question) -> Option<(usize, Location)> {
    let (position, file) = question.files.iter().enumerate().find(|(_, file)| file.shown_name() == side.path)?;
    if !(1..=file.lines).contains(&side.line) {
        return None;
    }
    let (document, line) = (&file.document, file.document.line_span(side.line));
    let end = document.line_span(file.lines.min(side.line + QUOTE_LINES - 1)).end;
    let quote = bare(&side.quote);
    let start = bare(&document.text[line.start..end]).find(&quote)?;
    if quote.chars().count() < QUOTE_CHARS || start >= bare(&document.text[line.clone()]).len() {
        return None;
    }
    let exact =
        document.text[line.clone()].find(&side.quote).map(|at| line.start + at..line.start + at + side.quote.len());
    Some((position, Location::span(&file.path, document, exact.unwrap_or(line))))
}

/// Removes whitespace and Markdown markers, which a model often drops when it quotes.
fn bare(text: &str) -> String {
    text.replace(|character: char| character.is_whitespace() || "*`_".contains(character), "")
}
