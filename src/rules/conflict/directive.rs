//! One rule, as the comparison sees it.

use std::ops::Range;

use super::clauses::Role;
use super::force::Force;
use super::quantity::Quantity;
use super::tokens::Spelling;
use super::vocabulary::{Family, FamilyKind, Id, VOCABULARY};

#[derive(Clone, Debug)]
pub(super) struct Term {
    pub id: Id,
    pub role: Role,
    pub spelling: Spelling,
    /// How much it tells one rule from another: [`VAGUE`] or [`TELLING`].
    pub weight: u32,
    pub is_path: bool,
    /// The word just before it, as "access" is before "token".
    pub modifier: Option<Id>,
    /// Which item of "a, b or c" it belongs to, counting from 1; 0 if it goes with all.
    pub item: u8,
    pub span: Range<usize>,
}

pub(super) const VAGUE: u32 = 1;
pub(super) const TELLING: u32 = 4;

impl Term {
    pub(super) fn is_main(&self) -> bool {
        self.role <= Role::Place
    }

    pub(super) fn is_telling(&self) -> bool {
        self.weight >= TELLING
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
}

/// How far a rule shuts out the alternatives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Reach {
    Plain,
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
    pub terms: Vec<Term>,
    pub quantity: Option<Quantity>,
    /// The command, path or product named as the way to do the job.
    pub named: Option<Range<usize>>,
    /// The sentence.
    pub span: Range<usize>,
    /// Where the nearest heading starts.
    pub section: usize,
}

impl Directive {
    pub(super) fn main(&self) -> impl Iterator<Item = &Term> + Clone {
        self.terms.iter().filter(|term| term.is_main())
    }

    pub(super) fn in_role(&self, role: Role) -> impl Iterator<Item = &Term> + Clone {
        self.terms.iter().filter(move |term| term.role == role)
    }

    pub(super) fn mentions(&self, id: Id) -> bool {
        self.terms.iter().any(|term| term.id == id)
    }

    pub(super) fn is_about(&self, id: Id) -> bool {
        self.main().any(|term| term.id == id)
    }

    /// The members of tool and style families that the rule names, each with its family.
    pub(super) fn choices(&self) -> impl Iterator<Item = (u16, &Term)> {
        self.main().flat_map(|term| {
            let families = term.families().filter(|(_, family)| family.kind != FamilyKind::Scopes);
            families.map(move |(index, _)| (index, term))
        })
    }

    pub(super) fn is_in_name(&self, term: &Term) -> bool {
        self.named.as_ref().is_some_and(|span| span.contains(&term.span.start))
    }
}
