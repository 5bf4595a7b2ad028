//! Matches the patterns of one `.gitignore` as git does: byte by byte, one pattern at a time.
//!
//! The `ignore` crate is not used. It joins all patterns into one regular expression, whose memory use is quadratic in
//! their number. The tests include a 200 KB file for which it requests gigabytes.

use std::cell::Cell;

use crate::wildcard;

pub struct Gitignore(Vec<Pattern>);

struct Pattern {
    negated: bool,
    folders_only: bool,
    /// The pattern for the last component of a path.
    name: Vec<Token>,
    /// The patterns for the parent folders. `None` matches any number of folders.
    folders: Vec<Option<Vec<Token>>>,
}

#[derive(Clone, PartialEq)]
enum Token {
    Byte(u8),
    AnyByte,
    Star,
    Class(Box<[bool; 256]>),
}

impl Gitignore {
    pub fn parse(text: &str) -> Self {
        Self(text.lines().filter_map(Pattern::parse).collect())
    }

    /// Whether the path is ignored, or `None` if no pattern matches. The last match wins. Counts comparisons in
    /// `steps`.
    pub fn verdict(&self, names: &[&str], is_folder: bool, steps: &Cell<usize>) -> Option<bool> {
        let (name, folders) = names.split_last()?;
        steps.update(|steps| steps + self.0.len());
        let matches = |pattern: &&Pattern| {
            (is_folder || !pattern.folders_only)
                && name_matches(&pattern.name, name, steps)
                && wildcard::matches(&pattern.folders, folders.iter(), Option::is_none, |tokens, folder| {
                    steps.update(|steps| steps + 1);
                    tokens.as_ref().is_some_and(|tokens| name_matches(tokens, folder, steps))
                })
        };
        self.0.iter().rfind(matches).map(|pattern| !pattern.negated)
    }
}

impl Pattern {
    /// `None` for a line that is blank, a comment or malformed.
    fn parse(line: &str) -> Option<Self> {
        let mut text = line.trim_end_matches(' ');
        if (text.len() - text.trim_end_matches('\\').len()) % 2 == 1 {
            // A backslash keeps the first of the trailing spaces.
            text = line.get(..=text.len())?;
        }
        if text.is_empty() || text.starts_with('#') {
            return None;
        }
        let (negated, text) = text.strip_prefix('!').map_or((false, text), |rest| (true, rest));
        let (folders_only, text) = text.strip_suffix('/').map_or((false, text), |rest| (true, rest));
        let tokens = tokenize(text.strip_prefix('/').unwrap_or(text).as_bytes())?;
        let is_globstar = |name: &[Token]| name.len() > 1 && name.iter().all(|token| *token == Token::Star);
        let mut names = tokens.split(|token| *token == Token::Byte(b'/'));
        let last = names.next_back()?;
        let mut folders: Vec<_> = names.map(|name| (!is_globstar(name)).then(|| name.to_vec())).collect();
        if !text.contains('/') || is_globstar(last) {
            folders.push(None);
        }
        let mut name = last.to_vec();
        name.dedup_by(|left, right| *left == Token::Star && *right == Token::Star);
        Some(Self { negated, folders_only, name, folders })
    }
}

fn name_matches(tokens: &[Token], name: &str, steps: &Cell<usize>) -> bool {
    // Fast path: comparing the last byte rejects most patterns.
    if matches!(tokens.last(), Some(Token::Byte(last)) if name.as_bytes().last() != Some(last)) {
        return false;
    }
    let is_star = |token: &Token| {
        steps.update(|steps| steps + 1);
        matches!(token, Token::Star)
    };
    wildcard::matches(tokens, name.bytes(), is_star, |token, byte| match token {
        Token::Byte(expected) => byte == *expected,
        Token::AnyByte | Token::Star => true,
        Token::Class(members) => members[usize::from(byte)],
    })
}

fn tokenize(mut rest: &[u8]) -> Option<Vec<Token>> {
    let mut tokens = Vec::new();
    while let Some(&byte) = rest.split_off_first() {
        tokens.push(match byte {
            b'*' => Token::Star,
            b'?' => Token::AnyByte,
            b'[' => Token::Class(Box::new(take_class(&mut rest)?)),
            b'\\' => Token::Byte(*rest.split_off_first()?),
            _ => Token::Byte(byte),
        });
    }
    Some(tokens)
}

/// Parses a character class, from after its `[` up to and including its `]`.
fn take_class(rest: &mut &[u8]) -> Option<[bool; 256]> {
    let take_member = |rest: &mut &[u8]| match rest.split_off_first()? {
        b'\\' => rest.split_off_first().copied(),
        &byte => Some(byte),
    };
    let negated = matches!(rest.first()?, b'!' | b'^');
    *rest = &rest[usize::from(negated)..];
    let mut members = [negated; 256];
    loop {
        if let Some((name, test)) = wildcard::NAMED_CLASSES.iter().find(|(name, _)| rest.starts_with(name.as_bytes())) {
            *rest = &rest[name.len()..];
            (0..=u8::MAX).filter(test).for_each(|byte| members[usize::from(byte)] = !negated);
        } else {
            let low = take_member(rest)?;
            let mut high = low;
            if matches!(rest, [b'-', next, ..] if *next != b']') {
                rest.split_off_first();
                // A reversed range still matches its first member.
                high = take_member(rest)?.max(low);
            }
            members[usize::from(low)..=usize::from(high)].fill(!negated);
        }
        if let Some(after) = rest.strip_prefix(b"]") {
            *rest = after;
            return Some(members);
        }
    }
}
