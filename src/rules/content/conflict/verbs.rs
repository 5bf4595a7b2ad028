//! Decides whether a ban and an order are about the same deed.

use super::directive::{Directive, Term};
use super::marker::Marker;
use super::roles::Role;
use super::tokens::Spelling;
use super::vocabulary::{FamilyKind, Id, VOCABULARY};

/// "Never use mocks" meets "test with mocks", but not "delete the mocks".
pub(super) fn act_alike(ban: &Directive, order: &Directive) -> bool {
    let is_instrument = |term: &Term| {
        let is_specific = term.spelling == Spelling::Code
            || term.spelling == Spelling::Name
            || term.modifier.is_some_and(|id| ban.is_about(id));
        term.role == Role::Means || (term.role == Role::Place && is_specific && !term.is_path)
    };
    let is_banned = |term: &Term| ban.is_about(term.id) && ban.action.is_none_or(|action| action == term.id);
    let uses_banned_thing = || order.main().any(|term| is_instrument(term) && is_banned(term));
    let bans_specific_thing = || ban.action.is_none() && ban.main().filter(|term| term.is_telling).count() > 1;
    let produces_it = |action| bans_specific_thing() && is_productive(action);
    let is_ordered = |action| order.mentions(action) || verb_is_implied(ban, order);
    let is_forbidden =
        |action| ban.mentions(action) || uses_banned_thing() || produces_it(action) || verb_is_implied(ban, order);
    ban.action.is_some_and(|action| order.chains_verb(action))
        || (ban.action.is_none_or(is_ordered) && order.action.is_none_or(is_forbidden))
}

/// Whether the order does the banned deed under another verb.
pub(super) fn verb_is_implied(ban: &Directive, order: &Directive) -> bool {
    let Some(verb) = ban.action.and_then(|action| VOCABULARY.concept(action)) else { return false };
    let mut things = order.main().filter(|term| term.is_distinctive() && ban.is_about(term.id));
    match verb.name {
        // To add a line to the changelog is to edit it.
        "edit" => {
            // A test for a migration leaves the migration as it is.
            let is_other_work =
                |term: &Term| term.is_a(FamilyKind::Scopes) && Some(term.id) != order.action && !ban.mentions(term.id);
            (order.deed == Some(Marker::Write) || order.action.is_some_and(is_productive))
                && things.any(|term| term.role == Role::Place)
                && !order.main().any(is_other_work)
        }
        // "Keep" is too empty to be an action.
        "preserve" => order.action.is_none() && things.any(|term| term.is_employed),
        _ => verb.is_productive && order.action.is_none_or(is_productive) && put_one_thing_in_one_place(ban, order),
    }
}

fn is_productive(action: Id) -> bool {
    VOCABULARY.concept(action).is_some_and(|concept| concept.is_productive)
}

/// "Never embed trackers in emails" and "add trackers to emails": with thing and place alike, the verb hardly matters.
fn put_one_thing_in_one_place(ban: &Directive, order: &Directive) -> bool {
    let in_both = |role| order.main().filter(move |term| term.role == role && term.is_telling && ban.is_about(term.id));
    let is_thing = |term: &Term| term.is_distinctive() && Some(term.id) != ban.action;
    let is_one_place = in_both(Role::Place).any(is_thing) || in_both(Role::Place).count() > 1;
    in_both(Role::Core).any(is_thing) && is_one_place
}
