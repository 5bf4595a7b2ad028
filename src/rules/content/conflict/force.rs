//! Reads how hard a clause pushes, and which way.

use super::clauses::Clause;
use super::marker::Marker;
use super::roles::{Part, Role};
use super::tokens::{Kind, Spelling, Token};
use super::vocabulary::Id;
use super::words::Ending;

/// "Two-space indentation" needs no verb to be a rule, but a longer line does.
const MOST_FRAGMENT_TERMS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Force {
    Require,
    Prefer,
    Allow,
    /// "Strings are double-quoted": a convention or a mere fact.
    State,
    Forbid,
    AskFirst,
    GoAhead,
}

impl Force {
    pub(super) fn is_in_favour(self) -> bool {
        !matches!(self, Self::Forbid | Self::AskFirst)
    }

    pub(super) fn is_permission(self) -> bool {
        matches!(self, Self::AskFirst | Self::GoAhead)
    }

    /// Whether a value named with this force rules out other values.
    pub(super) fn selects(self) -> bool {
        matches!(self, Self::Require | Self::Prefer | Self::State)
    }

    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::Require | Self::State => "required",
            Self::Prefer => "preferred",
            Self::Allow => "allowed",
            Self::Forbid => "forbidden",
            Self::AskFirst => "ask first",
            Self::GoAhead => "go ahead",
        }
    }
}

/// The force that the clause's own markers give it, if any.
pub(super) fn marked_force(clause: &Clause) -> Option<Force> {
    permission(clause).or_else(|| {
        let leaves_alone = clause.has(Marker::Alone) && clause.opens_with_verb() && !clause.has(Marker::Means);
        let is_negated = clause.is_negative() || clause.is_contrast() || leaves_alone;
        Some(match (is_negated, clause.has(Marker::Omit)) {
            (true, true) => Force::Require,
            (true, false) | (false, true) => Force::Forbid,
            _ if clause.has(Marker::Needless) => Force::Forbid,
            _ if is_only_on_occasion(clause) => Force::Allow,
            _ if clause.has(Marker::May) && !clause.has(Marker::Only) => Force::Allow,
            _ if clause.has(Marker::Prefer) => Force::Prefer,
            _ if clause.has(Marker::Must) => Force::Require,
            _ => return None,
        })
    })
}

/// "Use mocks only when you must" asks for no mocks.
fn is_only_on_occasion(clause: &Clause) -> bool {
    let is_limit = |pair: &[Part]| {
        pair[0].0.is(Marker::Only)
            && pair[0].1 <= Role::Place
            && (pair[1].0.is(Marker::If) || pair[1].0.is(Marker::Place))
    };
    clause.has(Marker::Only) && clause.opens_with_verb() && clause.parts().windows(2).any(is_limit)
}

/// The force of a clause with no marker and no lead-in to lend it one; `None` if it cannot be a rule.
pub(super) fn unmarked_force(clause: &Clause) -> Option<Force> {
    let links = |token: &Token| {
        use Marker::{Colon, Describes, Do, Is, Means, Use};
        matches!(token.marker(), Some(Is | Use | Do | Colon | Means | Describes))
    };
    let is_chinese = clause.main().any(|token| token.spelling == Spelling::Han);
    let insists = is_chinese && (clause.has(Marker::Always) || clause.has(Marker::Only));
    let follows_only = clause.main().skip_while(|token| !token.is(Marker::Only)).nth(1);
    let names_only_way = clause.has(Marker::Only)
        && clause.has(Marker::Is)
        && follows_only.is_none_or(|token| matches!(token.marker(), Some(Marker::Means | Marker::Filler)));
    if clause.is_order() || insists || names_only_way {
        Some(Force::Require)
    } else {
        let is_fragment = clause.main().filter(|token| token.marker().is_none()).count() <= MOST_FRAGMENT_TERMS;
        let has_number = clause.main().any(|token| matches!(token.kind, Kind::Number(_)));
        let is_general = clause.starts_with(Marker::Every);
        (is_fragment || has_number || is_general || clause.main().any(links)).then_some(Force::State)
    }
}

/// The verb that opens the clause or follows its "must" or "never".
pub(super) fn action_of(clause: &Clause, force: Force) -> Option<Id> {
    let governs_verb = |token: &Token| match token.marker() {
        Some(Marker::Before) => force.is_permission(),
        Some(Marker::Banned | Marker::Omit | Marker::Instead) | None => false,
        Some(marker) => marker.sets_force() && !force.is_permission(),
    };
    let is_own = |role| role == Role::Core || (force.is_permission() && role == Role::Before);
    let tokens = clause.parts().iter().filter(|part| is_own(part.1)).map(|part| part.0);
    let start = tokens.clone().position(governs_verb);
    let is_word = |token: &&Token| matches!(token.marker(), None | Some(Marker::Use | Marker::Do));
    let mut predicate = tokens.skip(start.unwrap_or(0)).skip_while(|token| !is_word(token));
    let verb = predicate.next()?;
    // Without "must" or "never", the first word may as well be the subject: "Commit messages go in English".
    let is_subject = start.is_none()
        && (verb.ending == Ending::S
            || clause.opens_with_noun()
            || clause.opening().is_some_and(|token| token.is(Marker::Every) && !force.is_permission())
            || predicate.any(|token| token.is(Marker::Is) || token.kind == Kind::Marker(Marker::Set)));
    match verb.kind {
        Kind::Term(id) if verb.is_action() && verb.is_telling() && !is_subject => Some(id),
        _ => None,
    }
}

/// Whether the clause is about running something or about writing it.
pub(super) fn deed_of(clause: &Clause) -> Option<Marker> {
    let own = clause.parts().iter().filter(|(_, role)| matches!(role, Role::Core | Role::Before));
    let verb = own.map(|(token, _)| token).find(|token| token.is(Marker::Use) || token.is(Marker::Do))?;
    [Marker::Run, Marker::Write].into_iter().find(|&deed| verb.kind == Kind::Marker(deed))
}

fn permission(clause: &Clause) -> Option<Force> {
    let tokens = || clause.parts().iter().filter(|(_, role)| *role < Role::Aside).map(|(token, _)| *token);
    let Some(approval) = tokens().position(|token| token.is(Marker::Approval)) else {
        let force = if clause.is_negative() { Force::AskFirst } else { Force::GoAhead };
        return tokens().any(|token| token.is(Marker::Freely)).then_some(force);
    };
    let before = || tokens().take(approval);
    let negates = |token: &Token| token.marker().is_some_and(Marker::negates);
    let sets_terms = |token: &Token| {
        matches!(token.marker(), Some(Marker::Except | Marker::Before | Marker::If | Marker::Means | Marker::Comma))
    };
    // "Don't ask" denies the asking; "don't push until I agree" denies the pushing.
    let denies = |token: &Token| negates(token) || (token.is(Marker::Omit) && token.spelling != Spelling::Han);
    let denies_asking = before().filter(|token| denies(token)).count() == 1
        && !before().skip_while(|token| !denies(token)).any(sets_terms)
        && !before().any(|token| token.is(Marker::Except));
    let goes_ahead = if before().any(|token| token.is(Marker::Without)) {
        !tokens().any(negates)
    } else {
        clause.has(Marker::Needless) || denies_asking
    };
    Some(if goes_ahead { Force::GoAhead } else { Force::AskFirst })
}
