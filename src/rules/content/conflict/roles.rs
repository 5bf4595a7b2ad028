//! Says what part each token plays in a stretch of a sentence that has no comma in it.

use super::marker::Marker;
use super::tokens::{Kind, Spelling, Token};
use super::words::Ending;

/// Ordered from the heart of a rule outwards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// Subject, action or object.
    Core,
    /// "… with pnpm"
    Means,
    /// "… in tests"
    Place,
    /// "If the build fails, …"
    Condition,
    /// "… before you push"
    Before,
    After,
    /// A reason, an example, a bracket or a neighbouring clause.
    Aside,
    /// The nearest heading or lead-in.
    Heading,
    /// The headings above that one.
    Title,
}

pub(super) type Part<'a> = (&'a Token, Role);

pub(super) fn assign_roles(segment: &[Token]) -> Vec<Part<'_>> {
    let parts = Vec::with_capacity(segment.len());
    let mut walk = Walk {
        parts,
        role: Role::Core,
        phrase_start: 0,
        has_core: false,
        is_fronted_place: false,
        narrows_subject: false,
    };
    let mut depth = 0_usize;
    for (at, token) in segment.iter().enumerate() {
        match token.marker() {
            Some(Marker::Open) => depth += 1,
            Some(Marker::Close) => depth = depth.saturating_sub(1),
            _ if depth > 0 => {}
            // 即使…也必须… returns from its aside.
            Some(Marker::Must | Marker::Never | Marker::May)
                if walk.role == Role::Aside && token.spelling == Spelling::Han && walk.has_core =>
            {
                walk.return_to_core()
            }
            _ if walk.role == Role::Aside => {}
            _ if token.spelling == Spelling::Han => walk.read_chinese(token, segment.get(at + 1)),
            _ => walk.read_english(token, segment.get(at + 1)),
        }
        walk.has_core |= depth == 0 && walk.role == Role::Core && is_content(token);
        walk.parts.push((token, if depth > 0 { Role::Aside } else { walk.role }));
    }
    walk.parts
}

fn starts_order(token: &Token) -> bool {
    token.is_bare_verb() || token.marker().is_some_and(|marker| marker.sets_force() || marker == Marker::Always)
}

fn is_content(token: &Token) -> bool {
    matches!(token.marker(), None | Some(Marker::Use | Marker::Do | Marker::Approval))
}

struct Walk<'a> {
    parts: Vec<Part<'a>>,
    role: Role,
    /// Where a phrase that is marked at its end would begin.
    phrase_start: usize,
    has_core: bool,
    /// Inside the "For scripts" of "For scripts use Python".
    is_fronted_place: bool,
    /// Inside the "that fail" of "Requests that fail get a retry".
    narrows_subject: bool,
}

impl Walk<'_> {
    fn read_english(&mut self, token: &Token, next: Option<&Token>) {
        let is_main = self.role <= Role::Place;
        let next_is = |marker| next.is_some_and(|next| next.is(marker));
        match token.marker() {
            // "Install whatever you need"
            Some(Marker::Aside) if self.parts.len() == 1 && self.parts[0].0.is_bare_verb() => {}
            // "Override the theme with…"
            Some(Marker::Overrides) if self.parts.is_empty() => {}
            Some(Marker::Aside | Marker::Overrides) => self.role = Role::Aside,
            Some(Marker::If) => self.role = Role::Condition,
            Some(Marker::So) if !next.is_some_and(starts_order) => self.role = Role::Aside,
            // "A list of forbidden imports"
            Some(Marker::Banned)
                if self.has_core && next.is_some_and(|next| next.marker().is_none()) && !self.follows(Marker::Must) =>
            {
                self.role = Role::Aside
            }
            Some(Marker::That) if self.follows_term() => {
                self.narrows_subject = self.role == Role::Core
                    && !self.parts.iter().any(|part| starts_order(part.0) || part.0.is(Marker::Is));
                self.role = Role::Condition
            }
            Some(Marker::Must | Marker::Never) if self.narrows_subject && !self.follows(Marker::That) => {
                self.return_to_core()
            }
            Some(Marker::Do | Marker::Use) if self.narrows_subject && self.follows_term() => self.return_to_core(),
            Some(Marker::Before) => self.role = Role::Before,
            // "Expire after 15 minutes" gives a value, not a moment.
            Some(Marker::After) if is_main && next.is_some_and(|next| matches!(next.kind, Kind::Number(_))) => {
                self.role = Role::Means;
            }
            Some(Marker::After | Marker::Without) => self.role = Role::After,
            // "…, as the addon needs it"
            Some(Marker::Means) if self.follows(Marker::Comma) && (next_is(Marker::The) || next_is(Marker::It)) => {
                self.role = Role::Aside
            }
            Some(Marker::Means) if is_main => self.role = Role::Means,
            Some(Marker::Place) if is_main => {
                self.is_fronted_place = !self.has_core;
                self.role = if self.has_core { Role::Place } else { Role::Condition };
            }
            Some(Marker::Use)
                if is_main && self.has_core && token.ending == Ending::Ing && !self.follows(Marker::Never) =>
            {
                self.role = Role::Means
            }
            Some(Marker::Use | Marker::Always) if self.is_fronted_place && self.follows_term() => self.return_to_core(),
            Some(Marker::Is) if is_main || self.is_fronted_place => self.return_to_core(),
            // "Write no comments" is a ban, and "a build with no cache" is not.
            Some(Marker::Not) if !is_main || self.role != Role::Core || (self.follows_term() && next.is_some()) => {
                self.role = if is_main { Role::Aside } else { self.role };
            }
            // "Keep emoji out of replies"
            Some(Marker::Omit)
                if self.role == Role::Core
                    && self.follows_term()
                    && self.parts.iter().any(|part| part.0.is(Marker::Do)) =>
            {
                self.role = Role::Place
            }
            Some(marker) if marker.sets_force() && (is_main || !self.has_core) => self.return_to_core(),
            // "… a line naming the model"
            None if is_main && token.ending == Ending::Ing && self.follows_term() && next_is(Marker::The) => {
                self.role = Role::Aside;
            }
            _ => {}
        }
    }

    /// Chinese puts "in X", "with Y" and "when Z" before the verb, and marks many of them at their end.
    fn read_chinese(&mut self, token: &Token, next: Option<&Token>) {
        let is_main = self.role <= Role::Place;
        match token.marker() {
            Some(Marker::Aside) => self.role = Role::Aside,
            Some(Marker::If) => self.role = Role::Condition,
            Some(Marker::Means) if is_main => self.role = Role::Means,
            Some(Marker::Place) if is_main => (self.role, self.phrase_start) = (Role::Place, self.parts.len()),
            Some(Marker::IfEnd)
                if next.is_none() && !self.parts.iter().any(|part| part.0.marker().is_some_and(Marker::sets_force)) =>
            {
                self.phrase_start = 0;
                self.close_phrase(Role::Condition);
            }
            Some(Marker::IfEnd) => self.close_phrase(Role::Condition),
            Some(Marker::BeforeEnd) => self.close_phrase(Role::Before),
            Some(Marker::AfterEnd) if self.follows_unit() => {}
            Some(Marker::AfterEnd) => self.close_phrase(Role::After),
            Some(Marker::PlaceEnd) => self.close_phrase(Role::Place),
            // A lone 不 before anything but a verb is part of some word.
            Some(Marker::Not) if token.span.len() == '不'.len_utf8() && !next.is_some_and(Token::is_bare_verb) => {
                self.role = Role::Aside;
            }
            Some(marker) if marker.sets_force() || marker == Marker::Always => self.return_to_core(),
            _ if is_main && token.is_bare_verb() && self.follows_term() => self.role = Role::Core,
            _ => {}
        }
    }

    fn follows(&self, marker: Marker) -> bool {
        self.parts.last().is_some_and(|(token, _)| token.is(marker))
    }

    fn follows_term(&self) -> bool {
        self.parts.last().is_some_and(|(token, _)| token.marker().is_none())
    }

    fn follows_unit(&self) -> bool {
        self.parts.last().and_then(|(token, _)| token.concept()).is_some_and(|concept| concept.unit.is_some())
    }

    fn return_to_core(&mut self) {
        (self.role, self.phrase_start) = (Role::Core, self.parts.len() + 1);
        (self.has_core, self.is_fronted_place, self.narrows_subject) = (true, false, false);
    }

    fn close_phrase(&mut self, role: Role) {
        self.parts.iter_mut().skip(self.phrase_start).for_each(|part| part.1 = part.1.max(role));
        (self.role, self.phrase_start) = (Role::Core, self.parts.len());
    }
}
