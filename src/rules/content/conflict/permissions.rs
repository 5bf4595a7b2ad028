//! One rule wants approval for what another lets the agent do unasked.

use super::directive::{Directive, Pair, Reach, Term};
use super::force::Force;
use super::marker::Marker;
use super::roles::Role;
use super::scope::{about_separate_acts, apart};
use super::subject::opposite_forces;
use super::topic::Topic;
use super::vocabulary::FamilyKind;

pub(super) fn judge(pair: Pair) -> Option<String> {
    let (ask_rule, go_rule) = pair.led_by(Force::AskFirst)?;
    let (ask, go) = (ask_rule.directive, go_rule.directive);
    // The order "commit after every change" leaves no room to ask, without saying so.
    let is_routine =
        go.force == Force::Require && go.action.is_some() && (go.reach == Reach::Universal || go.main().count() > 1);
    if !(go.force == Force::GoAhead || is_routine) || !concern_one_act(ask, go) {
        return None;
    }
    let (asked, granted) = (Topic::whole(ask_rule), Topic::whole(go_rule));
    let needs = || asked.up_to(Role::After).filter(|term| term.is_telling);
    let (met, all) = (needs().filter(|term| granted.has(term.id)).count(), needs().count());
    let is_sure = if pair.same_file {
        asked.is_same_as(&granted)
    } else if is_routine {
        met == all && ask.action == go.action && granted.own(&asked).all(|term| !term.is_main())
    } else {
        let is_broad = ask.action.is_none() || go.reach == Reach::Universal;
        met * 3 >= all * 2 || (met * 2 >= all && is_broad) || granted.own(&asked).next().is_none()
    };
    let are_apart = apart(&asked, &granted)
        || ((about_separate_acts(&asked, &granted) || share_only_verb(&asked, &granted)) && !has_case_of(ask, go));
    (met > 0 && is_sure && !are_apart && !asked.meets_by_chance(&granted))
        .then(|| opposite_forces(pair, &asked, &granted))
}

/// "Changes to the schema" and "change the docs", wherever in the sentence each has its object.
fn share_only_verb(a: &Topic, b: &Topic) -> bool {
    let is_thing =
        |term: &&Term| !term.is_action() && !term.is_language() && (term.is_telling || term.is_a(FamilyKind::Scopes));
    let has_things = |topic: &Topic| topic.up_to(Role::Before).any(|term| is_thing(&term));
    let is_plain_verb = |term: &Term| !term.is_distinctive() || term.is_a(FamilyKind::Scopes);
    a.shared(b).into_iter().all(is_plain_verb)
        && has_things(a)
        && has_things(b)
        && !a.up_to(Role::After).filter(is_thing).any(|term| b.has(term.id))
}

/// They share a verb, several other words or a case.
fn concern_one_act(ask: &Directive, go: &Directive) -> bool {
    share_verb(ask, go) || share_several_words(ask, go) || share_case(ask, go)
}

fn share_verb(ask: &Directive, go: &Directive) -> bool {
    let has_verb_of = |ours: &Directive, theirs: &Directive| theirs.action.is_none_or(|action| ours.mentions(action));
    // "Every invoice needs my approval" leaves the verb unsaid, and so does "plans need no approval".
    let covers_any_verb = ask.action.is_none() && ask.reach == Reach::Universal && !ask.main().any(Term::is_action);
    let frees_any_verb = is_verbless(go) && go.main().any(|term| term.is_distinctive() && ask.is_about(term.id));
    ((has_verb_of(ask, go) || covers_any_verb) && (has_verb_of(go, ask) || frees_any_verb))
        || ask.action.is_some_and(|action| go.chains_verb(action))
}

/// Each word in common makes it likelier that two verbs name one act.
fn share_several_words(ask: &Directive, go: &Directive) -> bool {
    let in_common = |outermost| {
        ask.terms.iter().filter(|term| term.role <= outermost && term.is_telling && go.is_about(term.id)).count()
    };
    in_common(Role::Place) > 2 || ((is_verbless(ask) || is_verbless(go)) && in_common(Role::After) > 1)
}

/// "When unsure, ask" and "when unsure, decide".
fn share_case(ask: &Directive, go: &Directive) -> bool {
    let only_says_to_ask = ask.action.is_none() && !ask.main().any(|term| term.is_telling);
    (has_case_of(ask, go) && (ask.action.is_none() || has_case_of(go, ask)))
        || (only_says_to_ask && has_case_of(go, ask))
}

fn is_verbless(rule: &Directive) -> bool {
    rule.action.is_none() && rule.deed != Some(Marker::Write)
}

fn has_case_of(ours: &Directive, theirs: &Directive) -> bool {
    let is_case =
        |term: &&Term| term.role == Role::Condition && term.is_distinctive() && !term.is_a(FamilyKind::Scopes);
    let mut cases = theirs.terms.iter().filter(is_case);
    cases.any(|case| ours.terms.iter().any(|term| term.id == case.id && term.role <= Role::Condition))
}
