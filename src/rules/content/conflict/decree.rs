//! Reads the one kind of code block that is a rule and not an example: a command whose comment calls it the only way.

use std::ops::Range;

use super::code::push_code;
use super::marker::Marker;
use super::prose::push_prose;
use super::tokens::Token;

const LONGEST_BLOCK: usize = 200;

/// `make ship  # the only way to deploy` becomes the tokens of "only use `make ship` for deploy".
pub(super) fn decree(text: &str, block: Range<usize>) -> Option<Vec<Token>> {
    let (command, comment) = command_and_comment(text, block)?;
    let mut job = Vec::new();
    push_prose(&mut job, text, comment.clone());
    let is_doubt = |token: &Token| token.is(Marker::Mention) || token.marker().is_some_and(Marker::negates);
    let claim =
        job.iter().position(|token| matches!(token.marker(), Some(Marker::Only | Marker::Always | Marker::Must)))?;
    let reach = job[claim].marker()?;
    // "Always", "the only way" and "this and nothing else", but not "unit tests only".
    let is_claim = reach != Marker::Only
        || job[claim].span.len() > "only".len()
        || job[..claim].iter().any(|token| token.is(Marker::The));
    if !is_claim || job.iter().any(is_doubt) {
        return None;
    }
    job.retain(|token| token.marker().is_none());
    job.insert(0, Token::mark(Marker::Place, comment.start));

    let mut order = [Marker::Pause, reach, Marker::Use].map(|marker| Token::mark(marker, command.start)).to_vec();
    push_code(&mut order, text, command.clone());
    Some(if command.start < comment.start { [order, job] } else { [job, order] }.concat())
}

/// The parts of a block that has one of each, on one line or on two.
fn command_and_comment(text: &str, block: Range<usize>) -> Option<(Range<usize>, Range<usize>)> {
    let source = Some(text[block.clone()].trim_end()).filter(|source| source.len() <= LONGEST_BLOCK)?;
    let (start, end) = (block.start, block.start + source.len());
    match (source.find("# ")?, source.lines().count()) {
        (0, 2) => source.find('\n').map(|at| (start + at + 1..end, start + 1..start + at)),
        (at @ 1.., 1) => Some((start..start + at, start + at + 1..end)),
        _ => None,
    }
}
