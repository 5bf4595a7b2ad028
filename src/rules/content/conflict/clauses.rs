//! Divides a sentence into clauses, each of which may be one rule.

use super::marker::Marker;
use super::roles::{Part, Role, assign_roles};
use super::tokens::{Kind, Spelling, Token};
use super::vocabulary::VOCABULARY;
use super::words::Ending;

pub(super) struct Clause<'a> {
    parts: Vec<Part<'a>>,
    /// A bit for each marker among the main tokens, since nearly every question about a clause asks for one.
    markers: u64,
}

impl<'a> Clause<'a> {
    pub(super) fn new(parts: Vec<Part<'a>>) -> Self {
        let mut clause = Self { parts, markers: 0 };
        clause.markers = clause.main().filter_map(Token::marker).fold(0, |bits, marker| bits | marker.bit());
        clause
    }

    pub(super) fn parts(&self) -> &[Part<'a>] {
        &self.parts
    }

    /// The tokens that state the rule, as opposed to its circumstances.
    pub(super) fn main(&self) -> impl Iterator<Item = &'a Token> + Clone {
        self.parts.iter().filter(|(_, role)| *role <= Role::Place).map(|(token, _)| *token)
    }

    pub(super) fn has(&self, marker: Marker) -> bool {
        self.markers & marker.bit() != 0
    }

    pub(super) fn has_content(&self) -> bool {
        self.main().any(|token| token.marker().is_none())
    }

    pub(super) fn sets_force(&self) -> bool {
        self.markers & Marker::FORCES != 0
    }

    /// The first token after any "then", "always" or "just".
    pub(super) fn opening(&self) -> Option<&'a Token> {
        use Marker::{Always, And, But, Colon, Comma, Filler, Freely, Only, Or, Pause, So};
        self.main().find(|token| {
            !matches!(
                token.marker(),
                Some(Always | And | But | Colon | Comma | Filler | Freely | Only | Or | Pause | So)
            )
        })
    }

    /// "Commit the lockfile" is one, and "Commit messages are short" and "Import prefix: app" are not.
    pub(super) fn is_imperative(&self) -> bool {
        let is_noun = || self.has(Marker::Is) || self.opens_with_noun();
        self.opening().is_some_and(|verb| verb.is_bare_verb() && (verb.is(Marker::Use) || !is_noun()))
    }

    /// Whether what looks like a verb starts a label or, as in "Access tokens expire", a subject.
    pub(super) fn opens_with_noun(&self) -> bool {
        let words = || self.main().skip_while(|token| token.marker().is_some());
        let mut after_first = words().skip(1);
        let is_plural = after_first.next().is_some_and(|token| token.marker().is_none() && token.ending == Ending::S);
        (is_plural
            && after_first.next().is_some_and(Token::is_bare_verb)
            && self.opening().is_some_and(Token::is_action))
            || words().find_map(Token::marker) == Some(Marker::Colon)
    }

    pub(super) fn has_verb(&self) -> bool {
        self.is_order() || self.has(Marker::Is) || self.has(Marker::Use) || self.has(Marker::Do)
    }

    /// Also true of "Using mocks" under "Avoid".
    pub(super) fn opens_with_verb(&self) -> bool {
        self.opening().is_some_and(|verb| verb.is(Marker::Use) || verb.is(Marker::Do))
    }

    pub(super) fn is_order(&self) -> bool {
        let is_chinese_order =
            |token: &Token| token.spelling == Spelling::Han && token.is_bare_verb() && token.marker().is_some();
        self.sets_force()
            || self.is_imperative()
            || self.main().take_while(|token| !token.is(Marker::Is)).any(is_chinese_order)
    }

    /// ", not Y", "instead of Y" or "over Y".
    pub(super) fn is_contrast(&self) -> bool {
        self.opening().is_some_and(|token| {
            let is_not = token.is(Marker::Not) && token.span.len() == "not".len() && token.spelling != Spelling::Han;
            is_not || token.is(Marker::Instead) || token.is(Marker::Above)
        })
    }

    pub(super) fn is_negative(&self) -> bool {
        self.markers & Marker::NEGATIONS != 0
    }

    pub(super) fn starts_with(&self, marker: Marker) -> bool {
        self.parts.first().is_some_and(|(token, _)| token.is(marker))
    }

    /// "If the tests don't pass, …" and 没有冲突时….
    pub(super) fn opens_with_negative_condition(&self) -> bool {
        let tokens = || self.parts.iter().map(|part| part.0);
        let ends_condition =
            |token: &Token| token.is(Marker::IfEnd) || (token.is(Marker::Comma) && self.starts_with(Marker::If));
        let negates = |token: &Token| {
            token.is(Marker::Without)
                || token.is(Marker::Not)
                || (token.is(Marker::Never) && self.starts_with(Marker::If))
        };
        tokens().position(ends_condition).is_some_and(|end| tokens().take(end).any(negates))
    }

    /// The bare noun phrase that a Chinese sentence may open with, to say what the rest applies to.
    fn is_chinese_topic(&self) -> bool {
        let is_value = |token: &Token| {
            token.is_code()
                || matches!(token.kind, Kind::Number(_))
                || token.concept().is_some_and(|concept| concept.is_action || concept.unit.is_some())
                || token.id().is_some_and(|id| VOCABULARY.is_choice(id))
        };
        self.main().last().is_some_and(|token| token.spelling == Spelling::Han && token.marker().is_none())
            && !self.has_verb()
            && ![Marker::Approval, Marker::Colon, Marker::Only, Marker::Always]
                .into_iter()
                .any(|marker| self.has(marker))
            && !self.main().any(is_value)
    }

    /// What a later "it" or "them" stands for: the subject of a statement, or else the whole clause.
    pub(super) fn antecedent(&self) -> Self {
        let starts_predicate = |at: &usize| {
            let is_before_object = self.parts[*at].0.marker().is_none()
                && self.parts.get(at + 1).is_some_and(|next| next.0.is(Marker::The));
            self.parts[*at].0.is(Marker::Is) || self.parts[*at].0.is(Marker::Describes) || is_before_object
        };
        let end = (1..self.parts.len()).find(starts_predicate).filter(|_| !self.is_order());
        Self::new(self.parts[..end.unwrap_or(self.parts.len())].to_vec())
    }

    fn demote(&mut self, role: Role) {
        self.parts.iter_mut().for_each(|part| part.1 = part.1.max(role));
        *self = Self::new(std::mem::take(&mut self.parts));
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
        if next.starts_with(Marker::Colon) && !open.sets_force() && !(open.has(Marker::Is) && next.is_order()) {
            // A label is the subject of "Line width: 100" and the scope of "Admin pages: never cache".
            if ((next.has_content() && next.sets_force()) || next.is_imperative()) && !open.has(Marker::Approval) {
                let is_remark = open.has(Marker::Do) && !open.opens_with_verb() && next.is_negative();
                open.demote(if is_remark { Role::Aside } else { Role::Condition });
            }
        } else if next.starts_with(Marker::Pause) && open.is_chinese_topic() && next.has_verb() {
            open.demote(Role::Condition);
        } else if (open.has_content()
            || (open.has(Marker::Approval) && next.has(Marker::Approval) && next.has_content()))
            && starts_clause(open, &next, in_list)
        {
            clauses.push(next);
            continue;
        } else if open.has_content() && (next.is_contrast() || (next.starts_with(Marker::Colon) && open.is_negative()))
        {
            next.demote(Role::Aside);
        } else if open.has_content() && next.starts_with(Marker::Comma) && in_list {
            // The list in "folders such as a, b or c" goes on in the role that it began in.
            next.demote(open.parts.last().map_or(Role::Core, |part| part.1));
        }
        open.parts.append(&mut next.parts);
        open.markers |= next.markers;
    }
    clauses
}

fn starts_clause(open: &Clause, next: &Clause, in_list: bool) -> bool {
    let Some(opening) = next.opening() else { return false };
    if !next.has_content() && !next.has(Marker::Approval) {
        // "Mocks are evil; never write them"
        return (next.sets_force() && open.sets_force()) || (next.has(Marker::Never) && open.has(Marker::Is));
    }
    // 未经许可，不得… is one rule.
    if open.starts_with(Marker::Without) && open.has(Marker::Approval) && next.is_negative() {
        return false;
    }
    // "Getters, setters and builders must…" has one subject.
    if !open.has_verb() && !next.starts_with(Marker::Pause) && opening.marker().is_none() && !next.is_imperative() {
        return false;
    }
    // "Do not commit, push or tag" is one prohibition.
    let continues_ban = open.is_negative() && (next.starts_with(Marker::And) || in_list);
    next.sets_force()
        || next.starts_with(Marker::Pause)
        || next.starts_with(Marker::But)
        || next.has(Marker::Is)
        || (opening.is_bare_verb()
            && !continues_ban
            && (open.has_verb() || !(in_list || next.starts_with(Marker::And))))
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
                next.marker().is_some_and(|marker| marker.sets_force() && marker != Marker::Banned)
                    || (next.is_bare_verb() && next.spelling != Spelling::Han)
            }),
            _ => false,
        };
        if cuts && depth == 0 && at > start {
            segments.push(Clause::new(assign_roles(&sentence[start..at])));
            start = at;
        }
    }
    segments.push(Clause::new(assign_roles(&sentence[start..])));
    segments
}

/// Whether the token at `at` is the "over" of "prefer this over that".
fn prefers_over(segment: &[Token], at: usize) -> bool {
    segment[..at].iter().any(|token| token.is(Marker::Prefer))
        && !segment.get(at + 1).is_some_and(|next| matches!(next.kind, Kind::Number(_)))
}
