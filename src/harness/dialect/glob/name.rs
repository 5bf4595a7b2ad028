//! The pattern for one path component: wildcards, classes and extglobs such as `+(a|b)`.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::class::Class;
use super::{MAX_NESTING, OverLimit, Steps};
use crate::wildcard;

#[derive(Debug)]
pub(super) struct NamePattern {
    parts: Vec<Part>,
    /// The extglobs. An inner group comes before the group that contains it.
    groups: Vec<Group>,
}

#[derive(Debug)]
enum Part {
    Char(char),
    AnyChar,
    Class(Box<Class>),
    Star,
    Group(usize),
}

impl Part {
    fn size(&self) -> usize {
        if let Self::Class(class) = self { class.size() } else { 1 }
    }

    fn accepts(&self, c: char) -> bool {
        match self {
            Self::Char(expected) => c == *expected,
            Self::Class(class) => class.contains(c),
            Self::AnyChar | Self::Star => true,
            Self::Group(_) => false,
        }
    }
}

#[derive(Debug)]
struct Group {
    /// One of `@ ? + * !`.
    operator: char,
    alternatives: Vec<Vec<Part>>,
}

/// An extglob whose `)` has not been read yet. Its text is stored as literals, in case it is never closed.
struct OpenGroup {
    operator: char,
    start: usize,
    bars: Vec<usize>,
}

impl OpenGroup {
    fn close(self, parts: &mut Vec<Part>) -> Group {
        let mut alternatives = Vec::new();
        for &separator in self.bars.iter().rev().chain([&(self.start + 1)]) {
            alternatives.push(parts.split_off(separator + 1));
            parts.pop();
        }
        parts.pop();
        Group { operator: self.operator, alternatives }
    }
}

impl NamePattern {
    pub(super) fn parse(text: &str) -> Result<Self, OverLimit> {
        let (mut parts, mut groups, mut open) = (Vec::new(), Vec::new(), Vec::<OpenGroup>::new());
        if matches!(text, "+()" | "@()") {
            return Ok(Self { parts: text.chars().map(Part::Char).collect(), groups });
        }
        let (mut chars, mut unclosed) = (text.chars(), 0);
        while let Some(c) = chars.next() {
            let part = match c {
                '\\' => Part::Char(chars.next().unwrap_or(c)),
                '@' | '?' | '+' | '*' | '!' if chars.as_str().starts_with('(') => {
                    open.push(OpenGroup { operator: c, start: parts.len(), bars: Vec::new() });
                    OverLimit::check(open.len(), MAX_NESTING, "its groups are nested", "deep")?;
                    Part::Char(c)
                }
                '|' if let Some(group) = open.last_mut() => {
                    group.bars.push(parts.len());
                    Part::Char(c)
                }
                ')' if let Some(group) = open.pop() => {
                    groups.push(group.close(&mut parts));
                    Part::Group(groups.len() - 1)
                }
                '[' if let Some((class, rest)) = Class::parse(chars.as_str()) => {
                    chars = rest.chars();
                    Part::Class(Box::new(class))
                }
                '[' => {
                    // Each unclosed `[` scans the rest of the pattern, so their number is limited.
                    unclosed += 1;
                    OverLimit::check(unclosed, MAX_NESTING, "it has", "unclosed brackets")?;
                    Part::Char(c)
                }
                '*' => Part::Star,
                '?' => Part::AnyChar,
                _ => Part::Char(c),
            };
            parts.push(part);
        }
        Ok(Self { parts, groups })
    }

    /// The only name that the pattern matches, if it has no wildcard.
    pub(super) fn as_literal(&self) -> Option<String> {
        let literal = |part: &Part| match part {
            Part::Char(c) => Some(*c),
            Part::Class(class) => class.quoted,
            _ => None,
        };
        self.parts.iter().map(literal).collect()
    }

    pub(super) fn matches(&self, name: &str, steps: &mut Steps) -> Result<bool, OverLimit> {
        if name.is_empty() {
            return Ok(false);
        }
        // Only a literal matches the dot that starts a name, or any part of `.` and `..`.
        let guarded = if matches!(name, "." | "..") { usize::MAX } else { usize::from(name.starts_with('.')) };
        if self.groups.is_empty() && guarded == 0 {
            steps.take(self.parts.iter().map(Part::size).sum::<usize>() * name.len())?;
            return Ok(wildcard::matches(&self.parts, name.chars(), |part| matches!(part, Part::Star), Part::accepts));
        }
        let name = name.chars().collect();
        let mut search = Search { groups: &self.groups, name, known: FxHashMap::default(), steps };
        Ok(search.ends(&self.parts, 0, guarded)?.last() == Some(&true))
    }
}

/// Tries all possible matches at once, by keeping a flag for each position in the name.
///
/// `guarded` is the number of leading positions where only a literal may match, so wildcards skip hidden files.
struct Search<'a> {
    groups: &'a [Group],
    name: Vec<char>,
    /// Caches the results of `alternative_ends`, so that nested groups do not take exponential time.
    known: FxHashMap<(usize, usize, usize), Rc<[bool]>>,
    steps: &'a mut Steps,
}

impl Search<'_> {
    fn no_positions(&mut self) -> Result<Vec<bool>, OverLimit> {
        self.steps.take(self.name.len() + 1)?;
        Ok(vec![false; self.name.len() + 1])
    }

    /// Where a match of `parts` that begins at `start` can end.
    fn ends(&mut self, parts: &[Part], start: usize, guarded: usize) -> Result<Vec<bool>, OverLimit> {
        let mut reached = self.no_positions()?;
        reached[start] = true;
        for part in parts {
            self.steps.take(part.size().saturating_sub(1) * self.name.len())?;
            let mut next = self.no_positions()?;
            for at in positions(&reached) {
                match part {
                    Part::Group(index) => self.mark_group_ends(*index, at, guarded, &mut next)?,
                    Part::AnyChar | Part::Class(_) | Part::Star if at < guarded => {}
                    Part::Star => {
                        next[at..].fill(true);
                        break;
                    }
                    _ if self.name.get(at).is_some_and(|&c| part.accepts(c)) => next[at + 1] = true,
                    _ => {}
                }
            }
            reached = next;
        }
        Ok(reached)
    }

    fn mark_group_ends(
        &mut self,
        index: usize,
        start: usize,
        guarded: usize,
        ends: &mut [bool],
    ) -> Result<(), OverLimit> {
        let operator = self.groups[index].operator;
        if operator == '!' {
            let excluded = self.alternative_ends(index, start, 0)?;
            let furthest = if start < guarded { start } else { self.name.len() };
            (start..=furthest).for_each(|end| ends[end] |= !excluded[end]);
            return Ok(());
        }
        ends[start] |= matches!(operator, '?' | '*');
        let mut pending = vec![start];
        while let Some(from) = pending.pop() {
            for end in positions(&self.alternative_ends(index, from, guarded)?) {
                if !std::mem::replace(&mut ends[end], true) && matches!(operator, '+' | '*') {
                    pending.push(end);
                }
            }
        }
        Ok(())
    }

    /// Where a single match of any alternative of a group can end.
    fn alternative_ends(&mut self, index: usize, start: usize, guarded: usize) -> Result<Rc<[bool]>, OverLimit> {
        self.steps.take(self.name.len() + 1)?;
        if let Some(ends) = self.known.get(&(index, start, guarded)) {
            return Ok(Rc::clone(ends));
        }
        let mut ends = self.no_positions()?;
        for parts in &self.groups[index].alternatives {
            positions(&self.ends(parts, start, guarded)?).for_each(|end| ends[end] = true);
        }
        Ok(Rc::clone(self.known.entry((index, start, guarded)).or_insert(ends.into())))
    }
}

fn positions(flags: &[bool]) -> impl Iterator<Item = usize> {
    flags.iter().enumerate().filter_map(|(at, &set)| set.then_some(at))
}
