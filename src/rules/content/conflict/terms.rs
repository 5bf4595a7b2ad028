//! Collects the terms of a directive from its clause, its neighbours and its headings.

use super::clauses::Clause;
use super::directive::Term;
use super::marker::Marker;
use super::roles::Role;
use super::tokens::{Kind, Spelling, Token};
use super::vocabulary::Id;
use super::words::key_of;

/// Judging a pair takes time in the square of this.
const MOST_TERMS: usize = 40;

pub(super) struct TermList<'a> {
    text: &'a str,
    pub terms: Vec<Term>,
    has_seen_empty_verb: bool,
    is_inside: bool,
}

impl<'a> TermList<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, terms: Vec::with_capacity(16), has_seen_empty_verb: false, is_inside: false }
    }

    /// Adds a clause of the rule itself, numbering the items of any list in it.
    pub(super) fn push_clause(&mut self, clause: &Clause, action: Option<Id>) {
        let (first, mut item, mut modifier) = (self.terms.len(), 1, None);
        for &(token, role) in clause.parts() {
            match token.marker() {
                Some(Marker::Or | Marker::Comma) if role == Role::Core && self.terms.len() > first => item += 1,
                Some(Marker::And) if role == Role::Core && self.ends_item(clause) => item += 1,
                // The subject goes with every item.
                Some(Marker::Never | Marker::Not) => self.terms.iter_mut().for_each(|term| term.item = 0),
                Some(Marker::Use | Marker::Do | Marker::Is | Marker::Means | Marker::Describes) => {
                    self.has_seen_empty_verb = true
                }
                Some(Marker::Place) => self.is_inside = token.kind == Kind::Marker(Marker::Inside),
                _ => {}
            }
            let pushed = self.push(token, role, modifier);
            modifier = None;
            if let Some(term) = pushed.filter(|term| Some(term.id) != action) {
                term.item = if role == Role::Core { item } else { 0 };
                modifier = term.is_telling.then_some(term.id);
            }
        }
    }

    /// Whether an "and" here parts two things, as in "mixins and macros are banned" but not "never mix tabs and spaces".
    fn ends_item(&self, clause: &Clause) -> bool {
        let only_lists = clause.has(Marker::Banned) || !clause.has_verb();
        self.terms.last().is_some_and(|last| only_lists || last.is_code() || last.spelling == Spelling::Name)
    }

    /// Makes the terms so far, those of a lead-in, go with every item to come.
    pub(super) fn share_with_all_items(&mut self) {
        self.terms.iter_mut().for_each(|term| term.item = 0);
    }

    pub(super) fn push_context<'t>(&mut self, parts: impl Iterator<Item = (&'t Token, Role)>) {
        let mut modifier = None;
        for (token, role) in parts {
            modifier = self.push(token, role, modifier).filter(|term| term.is_telling).map(|term| term.id);
        }
    }

    fn push(&mut self, token: &Token, role: Role, modifier: Option<Id>) -> Option<&mut Term> {
        let id = match token.kind {
            _ if self.terms.len() == MOST_TERMS => return None,
            Kind::Marker(_) => return None,
            _ if token.is_article() => return None,
            Kind::Term(id) | Kind::Path(id) => id,
            Kind::Number(Some(value)) => Id::unlisted(key_of(value.to_string().as_bytes())),
            Kind::Number(None) => Id::unlisted(key_of(self.text[token.span.clone()].as_bytes())),
        };
        let (spelling, span) = (token.spelling, token.span.clone());
        let is_path = matches!(token.kind, Kind::Path(_));
        self.terms.push(Term {
            id,
            role,
            spelling,
            is_telling: token.is_telling(),
            is_path,
            is_employed: self.has_seen_empty_verb,
            is_container: role == Role::Place && self.is_inside,
            modifier,
            item: 0,
            span,
        });
        self.terms.last_mut()
    }
}
