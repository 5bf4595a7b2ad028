//! Finds the members of families of tools and styles that a rule picks.

use super::directive::Term;
use super::naming::Named;
use super::roles::Role;
use super::tokens::Spelling;
use super::vocabulary::{Family, FamilyKind, Id};

#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    /// An index into the vocabulary's families.
    pub family: u16,
    pub member: Id,
}

const PROGRAMMING_LANGUAGE: &str = "the programming language";

/// What a rule with these terms picks.
pub(super) fn choices(terms: &[Term], action: Option<Id>, named: Option<&Named>) -> Vec<Choice> {
    // "Docker Hub" is not Docker.
    let starts_longer_name = |term: &Term| {
        terms.iter().any(|next| next.modifier == Some(term.id) && next.spelling == Spelling::Name && !next.is_listed())
    };
    // In "Japanese pages use Noto Sans" the language is the scope, and the name is the choice.
    let is_subject = |term: &Term| !term.is_employed && named.is_some_and(|named| term.span.end <= named.span.start);
    // `npx eslint` runs ESLint, and `npm install eslint` does not.
    let is_launched = |term: &Term| {
        let launcher = terms.iter().find(|other| Some(other.id) == term.modifier && other.spelling == Spelling::Code);
        term.is_a(FamilyKind::Tools) && launcher.is_some_and(|launcher| launcher.is_a(FamilyKind::Tools))
    };
    let is_picked = |term: &&Term| {
        term.is_main() && (term.spelling != Spelling::Argument || is_launched(term)) && !is_subject(term)
    };
    let mut choices = Vec::new();
    for term in terms.iter().filter(is_picked) {
        let names_job =
            |family: &Family| terms.iter().any(|term| term.role < Role::Aside && family.job.contains(&term.id));
        // Ruff formats and lints, and "format with Ruff" picks no linter.
        let has_named_job = term.families().any(|(_, family)| family.kind == FamilyKind::Tools && names_job(family));
        let is_meant = |family: &Family| family.kind != FamilyKind::Scopes && (!has_named_job || names_job(family));
        let is_meant = |family: &Family| {
            is_meant(family)
                && (family.label != PROGRAMMING_LANGUAGE || (action.is_none() && is_written_in(terms, term, family)))
        };
        let families =
            term.families().filter(|(_, family)| is_meant(family) && (names_job(family) || !starts_longer_name(term)));
        choices.extend(families.map(|(family, _)| Choice { family, member: term.id }));
    }
    // In "indent YAML with spaces" the file format is the scope.
    let is_language = |choice: &Choice| terms.iter().any(|term| term.id == choice.member && term.is_language());
    if !choices.iter().all(is_language) {
        choices.retain(|choice| !is_language(choice));
    }
    choices
}

/// "Write scripts in Python" picks the language, where "use type hints in Python" only holds for it.
fn is_written_in(terms: &[Term], language: &Term, family: &Family) -> bool {
    let mut backwards = terms.iter().rev().filter(|term| term.is_main());
    let is_last = backwards.next().is_some_and(|last| last.span == language.span);
    let is_setting = |term: &&Term| term.role == Role::Place;
    is_last && backwards.find(|term| !is_setting(term)).is_some_and(|thing| family.job.contains(&thing.id))
}
