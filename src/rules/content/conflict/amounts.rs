//! Two rules give one thing numbers or versions that cannot both be met.

use super::directive::{Directive, Pair, Reach, Term};
use super::force::Force;
use super::quantity::{Measure, Quantity};
use super::roles::Role;
use super::scope::apart;
use super::subject::subject;
use super::tokens::Spelling;
use super::topic::Topic;
use super::vocabulary::FamilyKind;

pub(super) fn judge(pair: Pair) -> Option<String> {
    let (a, b) = pair.directives();
    let (ours, theirs) = (a.quantity.as_ref()?, b.quantity.as_ref()?);
    let may_clash = !are_target_and_minimum(pair, ours, theirs)
        && !are_items_of_a_series(pair, ours, theirs)
        && binds(a, ours)
        && binds(b, theirs)
        && bears_on(ours, b)
        && bears_on(theirs, a);
    if !may_clash || !ours.is_comparable_to(theirs) || !ours.excludes(theirs) {
        return None;
    }
    let topic = |rule, quantity: &Quantity, other| {
        Topic::without(rule, |term| {
            term.is_within(&quantity.span) || (!pair.same_file && is_tool_for_job_of(term, other))
        })
    };
    let (x, y) = (topic(pair.earlier, ours, b), topic(pair.later, theirs, a));
    let shared_measure = (ours.measure == theirs.measure).then_some(ours.measure);
    let is_sure = (!pair.same_file || x.is_same_in_one_file(&y)) && measure_one_thing(&x, &y, shared_measure);
    let is_sure = is_sure && !may_hide_bound(&x, ours, &y) && !may_hide_bound(&y, theirs, &x);
    (is_sure && !x.meets_by_chance(&y) && !apart(&x, &y)).then(|| subject(&x, &y, &ours.in_words, &theirs.in_words))
}

/// "Step 3 is…" and "Step 4 is…". Across files words must follow the number, as they do not in "line length 88".
fn are_items_of_a_series(pair: Pair, ours: &Quantity, theirs: &Quantity) -> bool {
    let goes_on = |rule: &Directive, number: &Quantity| rule.span.end > number.span.end;
    let (a, b) = pair.directives();
    ours.may_be_ordinal && theirs.may_be_ordinal && (pair.same_file || (goes_on(a, ours) && goes_on(b, theirs)))
}

/// "The width in rustfmt" and "the width for formatting" are one setting.
fn is_tool_for_job_of(term: &Term, other: &Directive) -> bool {
    let has_job = term.families().any(|(_, family)| {
        family.kind == FamilyKind::Tools && family.job.first().is_some_and(|&job| other.is_about(job))
    });
    has_job && !other.terms.iter().any(|theirs| theirs.is_a(FamilyKind::Tools))
}

/// To allow one value is not to rule out the others.
fn binds(rule: &Directive, quantity: &Quantity) -> bool {
    !rule.force.is_permission() && (rule.force != Force::Allow || quantity.is_range())
}

/// "Aim for 90%" and "80% is required".
fn are_target_and_minimum(pair: Pair, ours: &Quantity, theirs: &Quantity) -> bool {
    let (a, b) = pair.directives();
    let is_share = |quantity: &Quantity| quantity.measure == Measure::Unit("share") && !quantity.is_bound();
    is_share(ours) && is_share(theirs) && (a.force == Force::Prefer) != (b.force == Force::Prefer)
}

/// "3 reviewers" has no bearing on a rule that mentions no reviewers.
fn bears_on(quantity: &Quantity, other: &Directive) -> bool {
    quantity.counted().is_none_or(|noun| other.mentions(noun))
}

/// In "JDK 11 is the bedrock", the word that the vocabulary lacks may be what makes the number a bound.
fn may_hide_bound(ours: &Topic, quantity: &Quantity, theirs: &Topic) -> bool {
    let rule = ours.directive();
    let is_unknown =
        |term: &Term| !term.is_listed() && term.spelling == Spelling::Plain && !theirs.directive().mentions(term.id);
    let ends_on_unknown = ours
        .up_to(Role::Core)
        .last()
        .is_some_and(|term| term.span.start > quantity.span.end && is_unknown(term) && term.is_employed);
    rule.force == Force::State && rule.reach == Reach::Plain && !quantity.is_bound() && ends_on_unknown
}

fn measure_one_thing(a: &Topic, b: &Topic, shared_measure: Option<Measure>) -> bool {
    let overlap = a.overlap(b);
    let share_a_word =
        |outermost| a.up_to(Role::Condition).any(|ours| b.up_to(outermost).any(|term| term.id == ours.id));
    let are_bare =
        overlap.more_own == 0 || (overlap.fewer_own == 0 && overlap.more_own == 1 && share_a_word(Role::Title));
    let has_own_verb = |ours: &Topic, theirs| ours.own(theirs).any(Term::is_action);
    let are_two_acts = has_own_verb(a, b) && has_own_verb(b, a) && !a.shared(b).into_iter().any(Term::is_distinctive);
    let is_close = (overlap.is_close() && !are_two_acts) || (overlap.shared > 0 && are_bare);
    match shared_measure {
        Some(Measure::Version(_)) => {
            is_close || (overlap.fewer_own <= 1 && overlap.more_own <= 2 && !overlap.subjects_differ)
        }
        Some(Measure::Unit(_)) => {
            let share_subject = a.shared(b).into_iter().any(|term| term.is_distinctive() && !term.is_action());
            is_close
                || are_bare
                || (share_subject && overlap.fewer_own <= 1 && overlap.more_own <= 3 && !overlap.subjects_differ)
        }
        Some(Measure::Count) => is_close,
        None => is_close && share_a_word(Role::Condition) && (overlap.fewer_own == 0 || overlap.shared > 1),
    }
}
