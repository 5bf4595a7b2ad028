//! Reads how hard a clause pushes, and which way.

use super::clauses::{Clause, Role};
use super::marker::Marker;
use super::tokens::{Spelling, Token};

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
        let negations = clause.main().filter_map(Token::marker).filter(|marker| marker.negates()).count();
        let is_negated = negations > 0 || clause.opening().is_some_and(|token| token.is(Marker::Above));
        Some(match (is_negated, clause.has(Marker::Omit)) {
            (true, true) => Force::Require,
            (true, false) | (false, true) => Force::Forbid,
            _ if clause.has(Marker::Needless) => Force::Forbid,
            _ if clause.has(Marker::May) && !clause.has(Marker::Only) => Force::Allow,
            _ if clause.has(Marker::Prefer) => Force::Prefer,
            _ if clause.has(Marker::Must) => Force::Require,
            _ => return None,
        })
    })
}

/// The force of a clause with no marker and no lead-in to lend it one.
pub(super) fn unmarked_force(clause: &Clause) -> Force {
    let insists = clause.has(Marker::Always) || clause.has(Marker::Only);
    if clause.is_imperative() || insists { Force::Require } else { Force::State }
}

/// "The cache does not expire" tells what something does, not what to do.
pub(super) fn only_describes(clause: &Clause) -> bool {
    let is_order = clause.has(Marker::Must) || clause.has(Marker::Banned) || clause.is_imperative();
    !is_order && clause.has(Marker::Describes)
}

fn permission(clause: &Clause) -> Option<Force> {
    let tokens = || clause.parts.iter().filter(|(_, role)| *role < Role::Aside).map(|(token, _)| *token);
    let is_negated = clause.main().filter_map(Token::marker).any(Marker::negates);
    let Some(approval) = tokens().position(|token| token.is(Marker::Approval)) else {
        return (clause.has(Marker::Freely) && !is_negated).then_some(Force::GoAhead);
    };
    let before = || tokens().take(approval);
    let negates = |token: &Token| token.marker().is_some_and(Marker::negates);
    let is_waived = before().any(|token| token.is(Marker::Without));
    let is_needless = clause.has(Marker::Needless);
    // "Don't ask" denies the asking; "don't push until I agree" denies the pushing.
    let denies_asking = before().any(negates)
        && !before().any(|token| matches!(token.marker(), Some(Marker::Except | Marker::Time | Marker::If)))
        && before()
            .skip_while(|token| !negates(token))
            .all(|token| !token.is_action() || token.spelling == Spelling::Han);
    let goes_ahead = if is_waived { !is_negated } else { is_needless || denies_asking };
    Some(if goes_ahead { Force::GoAhead } else { Force::AskFirst })
}
