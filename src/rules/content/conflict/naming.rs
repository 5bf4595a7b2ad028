//! Finds the command, path or product that a clause names as the way to do its job.

use std::ops::Range;

use super::clauses::Clause;
use super::marker::Marker;
use super::tokens::{Kind, Spelling, Token};
use super::vocabulary::VOCABULARY;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NameKind {
    Command,
    /// One word of code.
    Symbol,
    /// A function call, an annotation or a flag, which is no command by itself.
    Syntax,
    Path,
    Product,
}

#[derive(Clone, Debug)]
pub(super) struct Named {
    pub kind: NameKind,
    pub span: Range<usize>,
}

/// The first name in the clause that follows "use", "with", "in", "is" or a colon, unless the clause is full of names.
pub(super) fn named(clause: &Clause, text: &str) -> Option<Named> {
    let tokens: Vec<&Token> = clause.main().filter(|token| !is_padding(token)).collect();
    let starts = || (1..tokens.len()).filter(|&at| is_name(tokens[at]) && introduces(tokens[at - 1], tokens[at], text));
    // In "write all RTL in VHDL" the first name is only the object.
    let start = starts().min_by_key(|&at| (!tokens[at].is_code(), tokens[at - 1].is(Marker::Do)));
    let start = start.or(opens_with_command(&tokens).then_some(0))?;
    let first = tokens[start];
    let continues =
        |token: &&&Token| if first.is_code() { token.spelling == Spelling::Argument } else { is_name(token) };
    let last = tokens[start + 1..].iter().take_while(continues).last().unwrap_or(&first);
    let span = with_backticks(text, first.span.start..last.span.end);
    let other_names = tokens
        .iter()
        .filter(|token| is_name(token) && token.spelling != Spelling::Argument && !span.contains(&token.span.start));
    if other_names.count() > 1 {
        return None;
    }
    let kind = match first.kind {
        Kind::Path(_) => NameKind::Path,
        _ if !first.is_code() => NameKind::Product,
        _ if text[span.clone()].contains(['(', '[', '%'])
            || text[span.clone()].contains(" = ")
            || ["`@", "`-"].iter().any(|sign| text[span.clone()].starts_with(sign)) =>
        {
            NameKind::Syntax
        }
        _ if text[span.clone()].contains([' ', '/']) => NameKind::Command,
        _ => NameKind::Symbol,
    };
    Some(Named { kind, span })
}

/// "`make ship` is how we deploy"
fn opens_with_command(tokens: &[&Token]) -> bool {
    let length = tokens.iter().take_while(|token| token.is_code()).count();
    length > 1 && tokens.get(length).is_some_and(|verb| verb.is(Marker::Is))
}

fn is_padding(token: &Token) -> bool {
    matches!(
        token.marker(),
        Some(Marker::Filler | Marker::The | Marker::Only | Marker::Always | Marker::Every | Marker::Must)
    )
}

fn introduces(before: &Token, name: &Token, text: &str) -> bool {
    match before.marker() {
        Some(Marker::Use | Marker::Means | Marker::Is | Marker::Colon) => true,
        Some(Marker::Do) if text[before.span.clone()].ends_with(" with") => true,
        Some(Marker::Place | Marker::Do) => matches!(name.kind, Kind::Path(_)) || !name.is_code(),
        _ => false,
    }
}

fn is_name(token: &Token) -> bool {
    let is_unlisted_name = token.spelling == Spelling::Name && token.concept().is_none();
    token.is_code() || matches!(token.kind, Kind::Term(id) if is_unlisted_name || VOCABULARY.is_tool(id))
}

/// Widens a span that starts or ends inside inline code to the whole of that code.
pub(super) fn with_backticks(text: &str, span: Range<usize>) -> Range<usize> {
    let bytes = text.as_bytes();
    let signs_before = bytes[..span.start].iter().rev().take(4).take_while(|byte| byte.is_ascii_punctuation());
    let start = span.start - signs_before.into_iter().position(|&byte| byte == b'`').map_or(0, |distance| distance + 1);
    if memchr::memchr_iter(b'`', &bytes[start..span.end]).count().is_multiple_of(2) {
        return start..span.end;
    }
    let mut signs_after =
        bytes[span.end..].iter().take(12).take_while(|&&byte| byte.is_ascii_punctuation() || byte == b' ');
    start..span.end + signs_after.position(|&byte| byte == b'`').map_or(0, |distance| distance + 1)
}
