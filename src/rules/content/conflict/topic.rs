//! What a rule is about, leaving out the value that it picks, and how far two rules are about the same thing.

use super::directive::{Directive, Rule, Term};
use super::force::Force;
use super::roles::Role;
use super::tokens::Spelling;
use super::vocabulary::{FamilyKind, Id};

/// How many telling terms a sentence may have for each that it shares.
const TERMS_PER_SHARED_WORD: usize = 6;

pub(super) struct Topic<'a> {
    pub rule: Rule<'a>,
    pub terms: Vec<&'a Term>,
}

/// Counts of telling terms.
#[derive(Clone, Copy)]
pub(super) struct Overlap {
    pub shared: usize,
    /// Of the terms that only one rule has, the smaller count and the larger.
    pub fewer_own: usize,
    pub more_own: usize,
    /// Whether each rule has a noun that the other lacks, which comes first or weighs as much as all that they share.
    pub subjects_differ: bool,
}

impl Overlap {
    /// One topic lies within the other, or they have one subject and differ by a word.
    pub(super) fn is_close(self) -> bool {
        let is_near = self.fewer_own == 1 && !self.subjects_differ && self.more_own <= self.shared + 1;
        self.shared > 0 && (is_near || (self.fewer_own == 0 && self.more_own <= self.shared + 2))
    }
}

impl<'a> Topic<'a> {
    pub(super) fn whole(rule: Rule<'a>) -> Self {
        Self::without(rule, |_| false)
    }

    pub(super) fn without(rule: Rule<'a>, is_value: impl Fn(&Term) -> bool) -> Self {
        Self { rule, terms: rule.directive.terms.iter().filter(|term| !is_value(term)).collect() }
    }

    pub(super) fn directive(&self) -> &'a Directive {
        self.rule.directive
    }

    pub(super) fn up_to(&self, outermost: Role) -> impl Iterator<Item = &'a Term> + Clone {
        self.terms.iter().copied().filter(move |term| term.role <= outermost)
    }

    pub(super) fn has(&self, id: Id) -> bool {
        self.terms.iter().any(|term| term.id == id)
    }

    /// The telling terms that the other rule lacks. A language only narrows a topic, which `scope` looks after.
    pub(super) fn own(&self, other: &Self) -> impl Iterator<Item = &'a Term> {
        let counts = |term: &&Term| term.is_telling && !term.is_language() && term.spelling != Spelling::Argument;
        // A common verb adds nothing to a rule that has none.
        let lone_verb = self.directive().action.filter(|_| other.directive().action.is_none());
        let is_idle =
            move |term: &Term| Some(term.id) == lone_verb && !term.is_distinctive() && !term.is_a(FamilyKind::Scopes);
        self.up_to(Role::Condition)
            .filter(counts)
            .filter(move |term| !other.directive().mentions(term.id) && !is_idle(term))
    }

    /// The terms of this rule's own clause that the other has in its clause or nearest heading, once each.
    pub(super) fn shared(&self, other: &Self) -> Vec<&'a Term> {
        let is_near = |term: &&&Term| !matches!(term.role, Role::Aside | Role::Title);
        let counts = |term: &&Term| term.is_telling || term.is_action();
        let mut shared: Vec<&Term> = Vec::new();
        for term in self.up_to(Role::Condition).filter(counts) {
            if other.terms.iter().filter(is_near).any(|it| it.id == term.id)
                && shared.iter().all(|it| it.id != term.id)
                && !term.is_language()
            {
                shared.push(term);
            }
        }
        shared
    }

    pub(super) fn overlap(&self, other: &Self) -> Overlap {
        let (ours, theirs) = (self.own(other).count(), other.own(self).count());
        Overlap {
            shared: self.shared(other).len().max(other.shared(self).len()),
            fewer_own: ours.min(theirs),
            more_own: ours.max(theirs),
            subjects_differ: self.has_own_subject(other) && other.has_own_subject(self),
        }
    }

    /// The longer a sentence, the likelier it is to have a word in common with any other.
    pub(super) fn meets_by_chance(&self, other: &Self) -> bool {
        let length = |topic: &Self| {
            let words = topic.up_to(Role::Aside).filter(|term| term.is_telling && term.spelling != Spelling::Argument);
            // A clause that an "it" refers to is listed twice.
            let is_first = |&(at, term): &(usize, &Term)| !words.clone().take(at).any(|other| other.span == term.span);
            words.clone().enumerate().filter(is_first).count()
        };
        let weight = |ours: &Self, theirs| -> usize {
            let shared = ours.shared(theirs).into_iter();
            shared
                .map(|term| {
                    if term.is_code() || term.spelling == Spelling::Name || term.is_a(FamilyKind::Tools) {
                        2
                    } else {
                        1
                    }
                })
                .sum()
        };
        length(self).max(length(other)) > TERMS_PER_SHARED_WORD * weight(self, other).max(weight(other, self)).max(1)
    }

    fn has_own_subject(&self, other: &Self) -> bool {
        let is_noun = |term: &&Term| term.is_telling && Some(term.id) != self.directive().action && !term.is_language();
        let opens_with_own =
            self.up_to(Role::Condition).find(is_noun).is_some_and(|term| !other.directive().mentions(term.id));
        opens_with_own || (self.shared(other).len() <= 1 && self.own(other).any(|term| !term.is_action()))
    }

    /// Whether neither rule says anything telling that the other does not, even in the scope of its headings.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        let narrows = |term: &&Term| term.role < Role::Aside || term.is_path || term.is_a(FamilyKind::Scopes);
        let adds = |ours: &Self, theirs: &Self| {
            ours.up_to(Role::Title).filter(narrows).any(|term| term.is_telling && !theirs.directive().mentions(term.id))
        };
        !adds(self, other) && !adds(other, self)
    }

    /// The test for two values in one file, where plain statements are nearly always rows of one table or list.
    pub(super) fn is_same_in_one_file(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.directive(), other.directive());
        let orders = [ours, theirs].iter().filter(|directive| directive.force != Force::State).count();
        let takes_in = |wider: &Self, narrower: &Self| {
            let narrows = |term: &&Term| term.is_a(FamilyKind::Scopes) || term.role != Role::Core;
            wider.up_to(Role::After).filter(narrows).all(|term| narrower.has(term.id))
        };
        (orders == 2 || (orders == 1 && ours.section != theirs.section))
            && self.is_same_as(other)
            && (takes_in(self, other) || takes_in(other, self))
    }
}
