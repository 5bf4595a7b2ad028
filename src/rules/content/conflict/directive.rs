//! One rule, as the comparison sees it.

use std::ops::Range;

use super::choosing::Choice;
use super::force::Force;
use super::marker::Marker;
use super::naming::Named;
use super::quantity::Quantity;
use super::roles::Role;
use super::tokens::Spelling;
use super::vocabulary::{Family, FamilyKind, Id, VOCABULARY};

#[derive(Clone, Debug)]
pub(super) struct Term {
    pub id: Id,
    pub role: Role,
    pub spelling: Spelling,
    /// Whether it can tell one rule from another, as "lockfile" can and "file" cannot.
    pub is_telling: bool,
    pub is_path: bool,
    /// Whether it follows "use", "add", "be" or "with": the rule brings it into play, and does not just mention it.
    pub is_employed: bool,
    /// Whether it follows "in" or "into", and no other preposition.
    pub is_container: bool,
    /// The word just before it, as "access" is before "token".
    pub modifier: Option<Id>,
    /// Which item of "a, b or c" it belongs to, counting from 1; 0 if it goes with all.
    pub item: u8,
    pub span: Range<usize>,
}

impl Term {
    pub(super) fn is_main(&self) -> bool {
        self.role <= Role::Place
    }

    pub(super) fn is_code(&self) -> bool {
        matches!(self.spelling, Spelling::Code | Spelling::Argument)
    }

    pub(super) fn is_listed(&self) -> bool {
        VOCABULARY.concept(self.id).is_some()
    }

    pub(super) fn is_kind(&self) -> bool {
        VOCABULARY.concept(self.id).is_some_and(|concept| concept.is_kind)
    }

    pub(super) fn is_unit(&self) -> bool {
        VOCABULARY.concept(self.id).is_some_and(|concept| concept.unit.is_some())
    }

    pub(super) fn is_action(&self) -> bool {
        VOCABULARY.concept(self.id).is_some_and(|concept| concept.is_action)
    }

    /// Whether sharing this one term is enough to put two rules on one subject.
    pub(super) fn is_distinctive(&self) -> bool {
        self.is_telling && VOCABULARY.concept(self.id).is_none_or(|concept| !concept.is_common)
    }

    pub(super) fn families(&self) -> impl Iterator<Item = (u16, &'static Family)> + use<> {
        let indexes = VOCABULARY.concept(self.id).map_or(&[][..], |concept| &concept.families);
        indexes.iter().map(|&index| (index, &VOCABULARY.families[usize::from(index)]))
    }

    pub(super) fn is_in(&self, family: u16) -> bool {
        self.families().any(|(index, _)| index == family)
    }

    pub(super) fn is_a(&self, kind: FamilyKind) -> bool {
        self.families().any(|(_, family)| family.kind == kind)
    }

    pub(super) fn is_language(&self) -> bool {
        self.families().any(|(_, family)| family.label == "language")
    }

    pub(super) fn goes_with(&self, item: u8) -> bool {
        self.item == 0 || self.item == item
    }

    pub(super) fn is_within(&self, span: &Range<usize>) -> bool {
        span.contains(&self.span.start)
    }
}

/// How far a rule shuts out the alternatives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Plain,
    /// "must"
    Firm,
    /// "always", "every"
    Universal,
    /// "only", "nothing else"
    Sole,
}

#[derive(Clone, Debug)]
pub(super) struct Directive {
    pub force: Force,
    pub reach: Reach,
    /// The verb, unless it is as empty as "use" or "add".
    pub action: Option<Id>,
    /// `Run` or `Write`, if that is the empty verb.
    pub deed: Option<Marker>,
    pub terms: Vec<Term>,
    /// What the words after the rule bring up: the migrations of "no raw SQL; migrations are another matter".
    pub afterthoughts: Vec<Id>,
    pub choices: Vec<Choice>,
    pub quantity: Option<Quantity>,
    pub named: Option<Named>,
    /// Whether it is the "not Y" of "use X, not Y", which holds only for the job at hand.
    pub is_contrast: bool,
    /// Whether its sentence holds for when something is not so: "if the tests don't pass, …".
    pub has_negative_condition: bool,
    /// Where the line that lent it its force starts.
    pub lead_in: Option<usize>,
    /// The sentence.
    pub span: Range<usize>,
    /// Where the nearest heading starts.
    pub section: usize,
}

impl Directive {
    pub(super) fn main(&self) -> impl Iterator<Item = &Term> + Clone {
        self.terms.iter().filter(|term| term.is_main())
    }

    pub(super) fn mentions(&self, id: Id) -> bool {
        self.terms.iter().any(|term| term.id == id)
    }

    /// Chinese strings verbs together, so a later one is as much the rule's action as the first.
    pub(super) fn chains_verb(&self, verb: Id) -> bool {
        self.terms.iter().any(|term| term.id == verb && term.role == Role::Core && term.spelling == Spelling::Han)
    }

    pub(super) fn is_about(&self, id: Id) -> bool {
        self.main().any(|term| term.id == id)
    }
}

/// A directive with the text of its file.
#[derive(Clone, Copy)]
pub(super) struct Rule<'a> {
    pub directive: &'a Directive,
    pub text: &'a str,
}

/// Two rules in prompt order.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub earlier: Rule<'a>,
    pub later: Rule<'a>,
    /// One author seldom contradicts themselves and often refines a rule, so one file needs stronger evidence.
    pub same_file: bool,
}

impl<'a> Pair<'a> {
    pub(super) fn directives(self) -> (&'a Directive, &'a Directive) {
        (self.earlier.directive, self.later.directive)
    }

    /// The rule with this force, then the other.
    pub(super) fn led_by(self, force: Force) -> Option<(Rule<'a>, Rule<'a>)> {
        [(self.earlier, self.later), (self.later, self.earlier)]
            .into_iter()
            .find(|(rule, _)| rule.directive.force == force)
    }
}
