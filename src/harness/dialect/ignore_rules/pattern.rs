//! One gitignore pattern. Text is stored as case-folded UTF-16 units, because the npm package compares those.

use std::ops::RangeInclusive;

use crate::harness::dialect::Work;
use crate::wildcard;

pub(super) const SLASH: u16 = b'/' as u16;
/// Limits the search for the end of a `[:name:]`, so that parsing takes linear time.
const MAX_CLASS_NAME: usize = 32;
/// The minimum cost of testing one rule.
const STEPS_PER_RULE: usize = 3;

#[derive(Debug)]
pub(super) struct Pattern {
    segments: Vec<Segment>,
    folders_only: bool,
}

#[derive(Debug)]
enum Segment {
    AnyFolders,
    Name(Vec<Token>),
}

#[derive(Debug, PartialEq)]
enum Token {
    Unit(u16),
    AnyUnit,
    Star,
    /// A star that never backtracks: it stops at the first place where the next token matches.
    HastyStar,
    Class(Box<Class>),
}

#[derive(Debug, PartialEq)]
struct Class {
    negated: bool,
    ranges: Vec<RangeInclusive<u16>>,
}

impl Pattern {
    /// Splits `text` into its leading literal folder and a pattern for the rest. `None` if it can never match.
    pub(super) fn parse(text: &str) -> Option<(Vec<u16>, Self)> {
        let anchored = text.strip_suffix('/').unwrap_or(text).contains('/');
        let mut names = tokenize(text.strip_prefix('\u{feff}').unwrap_or(text).trim_end_matches('\r'))?;
        let folders_only = names.len() > 1 && names.pop_if(|name| name.is_empty()).is_some();
        let last = match names.pop()? {
            // An empty pattern, as in a lone `!`, matches everything.
            name if name.is_empty() && names.is_empty() && !folders_only => vec![Token::Star],
            name => name,
        };
        let is_globstar = |name: &[Token]| name == [Token::Star, Token::Star];
        let mut above = names.into_iter().peekable();
        above.next_if(|name| name.is_empty() && !text.starts_with('\\'));

        let mut folder = Vec::new();
        while let Some(literal) = above.peek().and_then(|name| as_literal(name)) {
            folder.extend(literal.into_iter().chain([SLASH]));
            above.next();
        }
        let mut segments: Vec<_> =
            above.map(|name| if is_globstar(&name) { Segment::AnyFolders } else { Segment::Name(name) }).collect();
        if !anchored || is_globstar(&last) {
            segments.push(Segment::AnyFolders);
        }
        segments.push(Segment::Name(last));
        hasten_stars(&mut segments, folders_only);
        Some((folder, Self { segments, folders_only }))
    }

    pub(super) fn matches(&self, names: &[&[u16]], is_folder: bool, work: &Work) -> bool {
        work.add(STEPS_PER_RULE);
        let is_globstar = |segment: &Segment| matches!(segment, Segment::AnyFolders);
        // Test the last path component first, because that rejects most rules.
        let (Some((last, above)), Some((name, folders))) = (self.segments.split_last(), names.split_last()) else {
            return false;
        };
        (is_folder || !self.folders_only)
            && last.accepts(name, work)
            && wildcard::matches(above, folders.iter().copied(), is_globstar, |segment, name| {
                segment.accepts(name, work)
            })
    }
}

impl Segment {
    fn accepts(&self, name: &[u16], work: &Work) -> bool {
        work.add(1);
        let Self::Name(tokens) = self else { return true };
        // Test a literal last character first, because that rejects most names.
        if matches!(tokens.last(), Some(Token::Unit(unit)) if name.last() != Some(unit)) {
            return false;
        }
        work.add(tokens.iter().map(Token::size).sum::<usize>() * name.len());
        let (mut tokens, mut name) = (tokens.as_slice(), name);
        while let Some(token) = tokens.first().filter(|token| !matches!(token, Token::Star)) {
            tokens = &tokens[1..];
            let taken = match (token, name.first()) {
                (Token::HastyStar, _) => {
                    name.iter().take_while(|&&unit| !tokens.first().is_some_and(|next| next.accepts(unit))).count()
                }
                (_, Some(&unit)) if token.accepts(unit) => 1,
                _ => return false,
            };
            name = &name[taken..];
        }
        wildcard::matches(tokens, name.iter().copied(), |token| matches!(token, Token::Star), Token::accepts)
    }
}

impl Token {
    /// The number of comparisons needed to test one UTF-16 unit against this token.
    fn size(&self) -> usize {
        if let Self::Class(class) = self { class.ranges.len() } else { 1 }
    }

    fn accepts(&self, unit: u16) -> bool {
        match self {
            Self::Unit(expected) => unit == *expected,
            Self::AnyUnit | Self::Star | Self::HastyStar => true,
            Self::Class(class) => {
                let cases = [unit, change_case(unit, char::to_lowercase)];
                class.negated != class.ranges.iter().any(|range| cases.iter().any(|case| range.contains(case)))
            }
        }
    }
}

/// Since 7.0.8, the npm package backtracks only on the last star between two `**` and on a star that ends the pattern.
/// So `*test*.md` does not match `t-test.md`, although it does in git.
fn hasten_stars(segments: &mut [Segment], folders_only: bool) {
    let mut ends_pattern = !folders_only;
    let mut star_follows = false;
    for segment in segments.iter_mut().rev() {
        let Segment::Name(tokens) = segment else {
            star_follows = false;
            continue;
        };
        for token in tokens.iter_mut().rev() {
            let is_exempt = std::mem::take(&mut ends_pattern);
            if *token == Token::Star && !is_exempt && std::mem::replace(&mut star_follows, true) {
                *token = Token::HastyStar;
            }
        }
    }
}

fn as_literal(name: &[Token]) -> Option<Vec<u16>> {
    name.iter().map(|token| if let Token::Unit(unit) = token { Some(*unit) } else { None }).collect()
}

/// The tokens of each path component. `None` if a bracket or an escape is unfinished.
fn tokenize(text: &str) -> Option<Vec<Vec<Token>>> {
    let units: Vec<u16> = text.encode_utf16().collect();
    let mut rest = units.as_slice();
    let (mut names, mut name) = (Vec::new(), Vec::new());
    // Trailing spaces do not count, unless escaped.
    let trailing_spaces = text.len() - text.trim_end_matches(' ').len();
    while rest.len() > trailing_spaces {
        let token = match ascii(rest, 0) {
            Some(b'*') => rest.split_off_first().map(|_| Token::Star)?,
            Some(b'?') => rest.split_off_first().map(|_| Token::AnyUnit)?,
            Some(b'[') => Token::Class(Box::new(take_class(&mut rest)?)),
            _ => Token::Unit(fold_case(take_unit(&mut rest)?)),
        };
        if token == Token::Unit(SLASH) {
            names.push(std::mem::take(&mut name));
        } else {
            name.push(token);
        }
    }
    names.push(name);
    Some(names)
}

fn ascii(units: &[u16], at: usize) -> Option<u8> {
    u8::try_from(*units.get(at)?).ok()
}

/// Consumes one UTF-16 unit, which may be escaped by a backslash.
fn take_unit(rest: &mut &[u16]) -> Option<u16> {
    if ascii(rest, 0) == Some(b'\\') {
        rest.split_off_first();
    }
    rest.split_off_first().copied()
}

fn take_class(rest: &mut &[u16]) -> Option<Class> {
    let negated = matches!(ascii(rest, 1), Some(b'!' | b'^'));
    *rest = rest.get(1 + usize::from(negated)..)?;
    let mut ranges = Vec::new();
    while ranges.is_empty() || ascii(rest, 0) != Some(b']') {
        if let Some(name) = take_class_name(rest) {
            let (_, test) = wildcard::NAMED_CLASSES.iter().find(|(known, _)| *known == format!("[:{name}:]"))?;
            ranges.extend((0..0x80).filter(test).map(|byte| u16::from(byte)..=u16::from(byte)));
            continue;
        }
        let low = take_unit(rest)?;
        let mut high = low;
        if ascii(rest, 0) == Some(b'-') && ascii(rest, 1) != Some(b']') {
            rest.split_off_first();
            // A reversed range still matches its first member.
            high = take_unit(rest)?.max(low);
        }
        ranges.push(low..=high);
    }
    rest.split_off_first();
    Some(Class { negated, ranges })
}

/// Consumes a `[:name:]` and returns the name.
fn take_class_name(rest: &mut &[u16]) -> Option<String> {
    let inside = rest.strip_prefix(&b"[:".map(u16::from))?;
    let close = inside.iter().take(MAX_CLASS_NAME).position(|&unit| unit == u16::from(b']'))?;
    let name = inside[..close].strip_suffix(&[u16::from(b':')])?;
    *rest = &inside[close + 1..];
    Some(String::from_utf16_lossy(name))
}

/// Folds case as JavaScript's case-insensitive regular expressions do.
pub(super) fn fold_case(unit: u16) -> u16 {
    match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii() => byte.to_ascii_uppercase().into(),
        _ => change_case(unit, char::to_uppercase),
    }
}

/// Changes the case of a unit, unless the result is longer or would turn a non-ASCII character into ASCII.
fn change_case<I: ExactSizeIterator<Item = char>>(unit: u16, change: fn(char) -> I) -> u16 {
    let changed = char::from_u32(unit.into()).and_then(|c| {
        let mut chars = Some(change(c)).filter(|chars| chars.len() == 1)?;
        chars.next().filter(|other| other.is_ascii() == c.is_ascii())
    });
    changed.and_then(|c| u16::try_from(c).ok()).unwrap_or(unit)
}
