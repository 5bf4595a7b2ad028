//! minimatch's bracket expressions: `[a-z]`, `[!x]`, `[[:alpha:]]`.

use std::ops::RangeInclusive;

type CharTest = fn(char) -> bool;

/// The named classes, such as `[:alpha:]`. minimatch uses Unicode general categories, and these tests agree with them
/// on ASCII and on the letters of most scripts.
const NAMED: [(&str, CharTest); 12] = [
    ("[:alnum:]", char::is_alphanumeric),
    ("[:alpha:]", char::is_alphabetic),
    ("[:ascii:]", |c| c.is_ascii()),
    ("[:blank:]", |c| c == '\t' || (c.is_whitespace() && !c.is_control())),
    ("[:cntrl:]", char::is_control),
    ("[:digit:]", |c| c.is_numeric() && !c.is_alphabetic()),
    ("[:lower:]", char::is_lowercase),
    ("[:punct:]", |c| !c.is_alphanumeric() && !c.is_whitespace() && !c.is_control()),
    ("[:space:]", char::is_whitespace),
    ("[:upper:]", char::is_uppercase),
    ("[:word:]", |c| c == '_' || c.is_alphanumeric()),
    ("[:xdigit:]", |c| c.is_ascii_hexdigit()),
];

/// The classes that are defined by the characters they exclude.
const NAMED_COMPLEMENTS: [(&str, CharTest); 2] =
    [("[:graph:]", |c| c.is_whitespace() || c.is_control()), ("[:print:]", char::is_control)];

#[derive(Debug, Default)]
pub(super) struct Class {
    negated: bool,
    ranges: Vec<RangeInclusive<char>>,
    named: Vec<CharTest>,
    complements: Vec<CharTest>,
    /// Set when the class is just a way to quote one character, as in `[*]`.
    pub(super) quoted: Option<char>,
}

impl Class {
    /// The number of comparisons needed to test one character against this class.
    pub(super) fn size(&self) -> usize {
        self.ranges.len() + self.named.len() + self.complements.len()
    }

    /// Parses the class in `text`, which starts after the `[`. Returns the remaining text too, or `None` if unclosed.
    pub(super) fn parse(text: &str) -> Option<(Self, &str)> {
        let body = text.strip_prefix(['!', '^']).unwrap_or(text);
        let mut class = Self { negated: body.len() < text.len(), ..Self::default() };
        let mut rest = body;
        while rest.len() == body.len() || !rest.starts_with(']') {
            if let Some((test, after)) = strip_named(rest, &NAMED) {
                class.named.push(test);
                rest = after;
            } else if let Some((test, after)) = strip_named(rest, &NAMED_COMPLEMENTS) {
                class.complements.push(test);
                rest = after;
            } else {
                let low = take_member(&mut rest)?;
                let mut high = low;
                if let Some(after) = rest.strip_prefix('-').filter(|after| !after.starts_with(']')) {
                    if strip_named(after, &NAMED).or(strip_named(after, &NAMED_COMPLEMENTS)).is_some() {
                        return Some(Self::broken());
                    }
                    rest = after;
                    high = take_member(&mut rest)?;
                } else if rest.starts_with(']') && class.is_empty() && !class.negated {
                    class.quoted = Some(low);
                }
                class.ranges.extend((low <= high).then_some(low..=high));
            }
        }
        Some(if class.is_empty() { Self::broken() } else { (class, &rest[1..]) })
    }

    /// A class that matches nothing. As in minimatch, it also consumes the rest of the name's pattern.
    fn broken() -> (Self, &'static str) {
        (Self::default(), "")
    }

    fn is_empty(&self) -> bool {
        self.ranges.is_empty() && self.named.is_empty() && self.complements.is_empty()
    }

    pub(super) fn contains(&self, c: char) -> bool {
        let listed = self.ranges.iter().any(|range| range.contains(&c)) || self.named.iter().any(|test| test(c));
        let left_out = self.complements.iter().any(|test| test(c));
        let lists_any = !self.ranges.is_empty() || !self.named.is_empty();
        (lists_any && listed != self.negated) || (!self.complements.is_empty() && left_out == self.negated)
    }
}

fn strip_named<'a>(text: &'a str, table: &[(&str, CharTest)]) -> Option<(CharTest, &'a str)> {
    table.iter().find_map(|&(name, test)| Some((test, text.strip_prefix(name)?)))
}

fn take_member(rest: &mut &str) -> Option<char> {
    let mut chars = rest.strip_prefix('\\').unwrap_or(rest).chars();
    let member = chars.next()?;
    *rest = chars.as_str();
    Some(member)
}
