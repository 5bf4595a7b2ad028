//! Divides a sentence into clauses, and says what part each token plays in its clause.

use super::marker::Marker;
use super::tokens::{Kind, Spelling, Token};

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
    Time,
    /// A reason, an example, a bracket or a neighbouring clause.
    Aside,
    Heading,
}

pub(super) type Part<'a> = (&'a Token, Role);

#[derive(Default)]
pub(super) struct Clause<'a> {
    pub parts: Vec<Part<'a>>,
}

impl<'a> Clause<'a> {
    /// The tokens that state the rule, as opposed to its circumstances.
    pub(super) fn main(&self) -> impl Iterator<Item = &'a Token> + Clone {
        self.parts.iter().filter(|(_, role)| *role <= Role::Place).map(|(token, _)| *token)
    }

    pub(super) fn has(&self, marker: Marker) -> bool {
        self.main().any(|token| token.is(marker))
    }

    pub(super) fn has_content(&self) -> bool {
        self.main().any(|token| token.marker().is_none())
    }

    pub(super) fn sets_force(&self) -> bool {
        self.main().filter_map(Token::marker).any(Marker::sets_force)
    }

    /// The first token after any "then", "always" or "just".
    pub(super) fn opening(&self) -> Option<&'a Token> {
        use Marker::{Always, And, But, Colon, Comma, Filler, Freely, Only, Or, Pause};
        self.main().find(|token| {
            !matches!(token.marker(), Some(Always | And | But | Colon | Comma | Filler | Freely | Only | Or | Pause))
        })
    }

    /// "Commit the lockfile" is one, and "Commit messages are short" is not.
    pub(super) fn is_imperative(&self) -> bool {
        self.opening().is_some_and(|verb| verb.is_bare_verb() && !(verb.is_action() && self.has(Marker::Is)))
    }

    fn is_negative(&self) -> bool {
        self.main().filter_map(Token::marker).any(Marker::negates)
    }

    fn starts_with(&self, marker: Marker) -> bool {
        self.parts.first().is_some_and(|(token, _)| token.is(marker))
    }

    fn demote(&mut self, role: Role) {
        self.parts.iter_mut().for_each(|part| part.1 = part.1.max(role));
    }
}

pub(super) fn clauses(sentence: &[Token]) -> Vec<Clause<'_>> {
    let mut clauses: Vec<Clause> = Vec::new();
    let last_or = sentence.iter().rfind(|token| token.is(Marker::Or)).map(|token| token.span.start);
    for mut next in segments(sentence) {
        let Some(open) = clauses.last_mut() else {
            clauses.push(next);
            continue;
        };
        let in_list = next.parts.first().is_some_and(|(token, _)| Some(token.span.end) <= last_or);
        if next.starts_with(Marker::Colon) && !open.sets_force() {
            // A label is the subject of "Line width: 100" and the scope of "Admin pages: never cache".
            if next.has_content() && (next.sets_force() || next.is_imperative()) && !open.has(Marker::Approval) {
                open.demote(Role::Condition);
            }
        } else if open.has_content() && starts_clause(open, &next, in_list) {
            clauses.push(next);
            continue;
        } else if next.starts_with(Marker::Colon) && open.has_content() && open.is_negative() {
            next.demote(Role::Aside);
        }
        open.parts.append(&mut next.parts);
    }
    clauses
}

fn starts_clause(open: &Clause, next: &Clause, in_list: bool) -> bool {
    let Some(opening) = next.opening() else { return false };
    if !next.has_content() && !next.has(Marker::Approval) {
        return next.sets_force() && open.sets_force();
    }
    // "Do not commit, push or tag" is one prohibition.
    let continues_ban = open.is_negative() && (next.starts_with(Marker::And) || in_list);
    next.sets_force()
        || next.starts_with(Marker::Pause)
        || next.starts_with(Marker::But)
        || next.has(Marker::Is)
        || (opening.is_bare_verb() && !continues_ban)
}

/// Cuts before each comma, colon and turn of the sentence that is outside brackets.
fn segments(sentence: &[Token]) -> Vec<Clause<'_>> {
    let (mut segments, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, token) in sentence.iter().enumerate() {
        let cuts = match token.marker() {
            Some(Marker::Open) => {
                depth += 1;
                false
            }
            Some(Marker::Close) => {
                depth = depth.saturating_sub(1);
                false
            }
            Some(Marker::Comma | Marker::Pause | Marker::Colon | Marker::But | Marker::Instead) => true,
            Some(Marker::Above) => prefers_over(&sentence[start..], at - start),
            Some(Marker::And) => sentence.get(at + 1).is_some_and(|next| {
                next.marker().is_some_and(Marker::sets_force) || (next.is_bare_verb() && next.spelling != Spelling::Han)
            }),
            _ => false,
        };
        if cuts && depth == 0 && at > start {
            segments.push(assign_roles(&sentence[start..at]));
            start = at;
        }
    }
    segments.push(assign_roles(&sentence[start..]));
    segments
}

/// Whether the token at `at` is the "over" of "prefer this over that".
fn prefers_over(segment: &[Token], at: usize) -> bool {
    segment[..at].iter().any(|token| token.is(Marker::Prefer))
        && !segment.get(at + 1).is_some_and(|next| matches!(next.kind, Kind::Number(_)))
}

fn assign_roles(segment: &[Token]) -> Clause<'_> {
    let mut parts: Vec<Part> = Vec::with_capacity(segment.len());
    let (mut role, mut depth, mut phrase_start, mut has_core) = (Role::Core, 0_usize, 0, false);
    for token in segment {
        let is_chinese = token.spelling == Spelling::Han;
        match token.marker() {
            Some(Marker::Open) => depth += 1,
            Some(Marker::Close) => depth = depth.saturating_sub(1),
            _ if depth > 0 || role == Role::Aside => {}
            Some(Marker::Aside) => role = Role::Aside,
            Some(Marker::If) => role = Role::Condition,
            Some(Marker::Time) => role = Role::Time,
            Some(Marker::Place) if role <= Role::Place => {
                role = if has_core || is_chinese { Role::Place } else { Role::Condition };
                phrase_start = parts.len();
            }
            Some(Marker::Means) if role <= Role::Place => role = Role::Means,
            Some(Marker::Use) if is_chinese && role <= Role::Place => (role, has_core) = (Role::Core, true),
            // Chinese marks a phrase at its end.
            Some(end @ (Marker::IfEnd | Marker::TimeEnd | Marker::PlaceEnd)) => {
                let closed = match end {
                    Marker::IfEnd => Role::Condition,
                    Marker::TimeEnd => Role::Time,
                    _ => Role::Place,
                };
                let phrase = parts[phrase_start..].iter_mut();
                phrase.for_each(|part| part.1 = part.1.max(closed));
                (role, phrase_start) = (Role::Core, parts.len());
            }
            // The rule itself starts here in "For scripts never use…".
            Some(marker) if marker.sets_force() || marker == Marker::Always => {
                let is_in_condition = role >= Role::Condition && (has_core || marker == Marker::Not);
                if !is_in_condition && (marker != Marker::Always || is_chinese) {
                    (role, phrase_start, has_core) = (Role::Core, parts.len() + 1, true);
                }
            }
            Some(Marker::Use | Marker::Do | Marker::Approval) | None => has_core |= role == Role::Core,
            Some(_) => {}
        }
        parts.push((token, if depth > 0 { Role::Aside } else { role }));
    }
    Clause { parts }
}
