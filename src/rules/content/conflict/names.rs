//! Two rules each name a different command, path or product as the way to do one job.

use super::directive::{Directive, Pair, Reach, Rule, Term};
use super::force::Force;
use super::naming::{NameKind, Named};
use super::roles::Role;
use super::scope::{apart, are_nested, folder};
use super::subject::{subject, tidy};
use super::tokens::Spelling;
use super::topic::{Overlap, Topic};
use super::vocabulary::FamilyKind;

const MOST_QUOTED_CHARACTERS: usize = 48;

pub(super) fn judge(pair: Pair) -> Option<String> {
    let (a, b) = pair.directives();
    let (ours, theirs) = (a.named.as_ref()?, b.named.as_ref()?);
    let may_clash = !pair.same_file || (ours.kind == theirs.kind && a.reach.min(b.reach) >= Reach::Universal);
    if !may_clash || !a.force.selects() || !b.force.selects() || is_repeated(a, b) || is_repeated(b, a) {
        return None;
    }
    let topic = |rule, named: &Named| Topic::without(rule, |term| term.is_within(&named.span));
    let (x, y) = (topic(pair.earlier, ours), topic(pair.later, theirs));
    let overlap = x.overlap(&y);
    let is_sure = match (ours.kind, theirs.kind) {
        _ if pair.same_file => x.is_same_in_one_file(&y),
        (NameKind::Path, NameKind::Path) => {
            let (here, there) = (folder(pair.earlier, &ours.span), folder(pair.later, &theirs.span));
            a.reach.max(b.reach) >= Reach::Firm && overlap.more_own == 0 && !are_nested(here, there)
        }
        (NameKind::Path, _) | (_, NameKind::Path) => false,
        (NameKind::Syntax, _) | (_, NameKind::Syntax) if ours.kind != theirs.kind => false,
        (NameKind::Product, NameKind::Product) => are_rival_products(a, b, overlap),
        // A command may well be how the product is run.
        (NameKind::Product, _) | (_, NameKind::Product) => {
            (claims_only_way(a) || claims_only_way(b)) && overlap.more_own == 0
        }
        (NameKind::Command, NameKind::Command) if a.reach.min(b.reach) >= Reach::Firm && overlap.is_close() => true,
        _ if claims_only_way(a) || claims_only_way(b) => {
            let both_insist = a.reach.min(b.reach) >= Reach::Universal;
            overlap.is_close() && (both_insist || shuts_out(&x, &y) || shuts_out(&y, &x))
        }
        // A project often has several commands for one job, so one of the rules must insist.
        _ => match a.reach.max(b.reach) {
            Reach::Plain => false,
            Reach::Firm => overlap.more_own == 0,
            _ => overlap.fewer_own == 0 && overlap.more_own <= 1,
        },
    };
    let both_insist = a.reach.min(b.reach) >= Reach::Firm && overlap.more_own <= 1;
    let is_sure = is_sure && !names_other_object(&x, &y) && !names_other_object(&y, &x);
    (is_sure && (share_job(&x, &y) || (both_insist && overlap.shared > 0)) && !x.meets_by_chance(&y) && !apart(&x, &y))
        .then(|| subject(&x, &y, &quote(pair.earlier, ours), &quote(pair.later, theirs)))
}

/// "Generate Protobuf" and "generate mocks": here the language is the object, and no mere scope.
fn names_other_object(ours: &Topic, theirs: &Topic) -> bool {
    ours.up_to(Role::Core).any(|term| term.is_language() && term.is_telling && !theirs.directive().mentions(term.id))
        && theirs.own(ours).any(|term| term.role == Role::Core && term.is_distinctive())
}

fn name_terms(directive: &Directive) -> impl Iterator<Item = &Term> {
    directive.terms.iter().filter(|term| directive.named.as_ref().is_some_and(|named| term.is_within(&named.span)))
}

/// `pytest` and `uv run pytest -q` are one way.
fn is_repeated(ours: &Directive, theirs: &Directive) -> bool {
    // The words of `pre-commit install` turn up in any sentence about installing hooks.
    let is_plain_words = name_terms(ours).count() > 1 && !name_terms(ours).any(|term| term.is_a(FamilyKind::Tools));
    let repeats = |term: &Term| {
        theirs.terms.iter().any(|other| other.id == term.id && (other.is_code() || !term.is_code() || !is_plain_words))
    };
    name_terms(ours).all(repeats)
}

fn claims_only_way(directive: &Directive) -> bool {
    directive.reach == Reach::Sole
        && (directive.force != Force::State
            || directive.named.as_ref().is_some_and(|named| named.kind == NameKind::Command))
}

/// The only way to build images says nothing of how to build anything else.
fn shuts_out(ours: &Topic, theirs: &Topic) -> bool {
    let is_as_wide = ours.own(theirs).filter(|term| !term.is_action()).count() < ours.overlap(theirs).shared;
    claims_only_way(ours.directive()) && is_as_wide
}

fn are_rival_products(a: &Directive, b: &Directive, overlap: Overlap) -> bool {
    let is_firm = a.reach.max(b.reach) > Reach::Plain;
    let are_mere_facts = a.force == Force::State && b.force == Force::State && !is_firm;
    // Two listed tools are rivals only if one family has them both.
    let are_listed = [a, b].into_iter().all(|rule| name_terms(rule).any(|term| term.is_a(FamilyKind::Tools)));
    let differ_by_a_word = overlap.more_own == 1 && (overlap.shared > 1 || (is_firm && overlap.fewer_own == 0));
    let is_close = overlap.is_close() && (differ_by_a_word || claims_only_way(a) || claims_only_way(b));
    !are_mere_facts && !are_listed && (overlap.more_own == 0 || is_close)
}

/// "Lint" is a job that has one command, and "edit" is not.
fn share_job(a: &Topic, b: &Topic) -> bool {
    let is_job = |term: &Term| {
        let is_scope = term.is_a(FamilyKind::Scopes);
        let is_chore = term.is_action() && (is_scope || !term.is_telling);
        term.spelling != Spelling::Argument && (is_chore || (term.is_distinctive() && !is_scope))
    };
    [a.shared(b), b.shared(a)].into_iter().any(|terms| terms.len() > 1 || terms.into_iter().any(is_job))
}

fn quote(rule: Rule, named: &Named) -> String {
    let mut name = tidy(&rule.text[named.span.clone()]);
    if let Some((end, _)) = name.char_indices().nth(MOST_QUOTED_CHARACTERS) {
        name.replace_range(end.., "…");
    }
    // A command from a code block comes without backticks.
    if named.kind == NameKind::Command && !name.contains('`') { format!("`{name}`") } else { name }
}
