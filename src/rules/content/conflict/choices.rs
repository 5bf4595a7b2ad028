//! Two rules pick different members of one family of tools or styles for the same job.

use super::choosing::Choice;
use super::directive::{Directive, Pair, Reach, Term};
use super::force::Force;
use super::naming::NameKind;
use super::roles::Role;
use super::scope::apart;
use super::tokens::Spelling;
use super::topic::Topic;
use super::vocabulary::{Family, FamilyKind, VOCABULARY};

pub(super) fn judge(pair: Pair) -> Option<String> {
    let (a, b) = pair.directives();
    if !a.force.selects() || !b.force.selects() {
        return None;
    }
    a.choices.iter().find_map(|ours| {
        let theirs = b.choices.iter().find(|theirs| theirs.family == ours.family)?;
        let pick_one_member = a.main().any(|term| term.is_in(ours.family) && b.is_about(term.id));
        if pick_one_member || lists_several(a, ours) || lists_several(b, theirs) {
            return None;
        }
        let family = &VOCABULARY.families[usize::from(ours.family)];
        let is_value = |term: &Term| term.is_in(ours.family) || family.job.contains(&term.id);
        let topic =
            |rule, other| Topic::without(rule, |term| is_value(term) || (!pair.same_file && sets_scene(term, other)));
        let (x, y) = (topic(pair.earlier, b), topic(pair.later, a));
        let is_sure = if pair.same_file { x.is_same_in_one_file(&y) } else { are_for_one_job(&x, &y, family) };
        let name = |choice: &Choice| VOCABULARY.concept(choice.member).map_or("", |concept| concept.name);
        (is_sure && !apart(&x, &y)).then(|| format!("{}: {} or {}", family.label, name(ours), name(theirs)))
    })
}

/// "People install it with Yarn, pnpm or Bun" picks none of them.
fn lists_several(rule: &Directive, one: &Choice) -> bool {
    rule.force == Force::State
        && rule.choices.iter().any(|other| other.family == one.family && other.member != one.member)
}

/// The "in React" of a rule only sets the scene, unless the other rule names a rival.
fn sets_scene(term: &Term, other: &Directive) -> bool {
    let has_rival = || term.families().any(|(family, _)| other.terms.iter().any(|theirs| theirs.is_in(family)));
    term.is_a(FamilyKind::Tools) && term.role == Role::Condition && !term.is_code() && !has_rival()
}

fn are_for_one_job(a: &Topic, b: &Topic, family: &Family) -> bool {
    let rules_out = |ours, theirs| {
        only_remarks_on_tool(ours, family)
            || is_for_another_job(ours, theirs, family)
            || tells_of_others(ours, theirs, family)
    };
    let are_other_commands = is_command(a) && is_command(b) && !do_one_task(a, b) && !do_one_task(b, a);
    if rules_out(a, b) || rules_out(b, a) || are_other_commands {
        return false;
    }
    let overlap = a.overlap(b);
    let both_name_job = names_job(a, family) && names_job(b, family);
    let job_goes_without_saying = || !family.job.is_empty() || (a.is_same_as(b) && !name_other_things(a, b));
    if overlap.is_close() || (overlap.more_own == 0 && job_goes_without_saying()) {
        true
    } else if family.kind == FamilyKind::Tools {
        let has_own_case = |ours: &Topic, theirs| ours.own(theirs).any(|term| term.role == Role::Condition);
        let are_separate_cases = overlap.subjects_differ && (has_own_case(a, b) || has_own_case(b, a));
        let share_job = both_name_job || overlap.shared > 0;
        (share_job && overlap.fewer_own <= 1 && overlap.more_own <= 3 && !are_separate_cases)
            || (overlap.more_own <= 2 && (is_blanket_tool(a, b) || is_blanket_tool(b, a)))
    } else {
        let is_blanket =
            |ours: &Topic, theirs| ours.own(theirs).next().is_none() && (both_name_job || takes_in(ours, theirs));
        overlap.more_own <= 2 && (is_blanket(a, b) || is_blanket(b, a))
    }
}

fn names_job(topic: &Topic, family: &Family) -> bool {
    family.job.iter().any(|&word| topic.directive().mentions(word))
}

/// "Memcached for sessions" beside "Redis for the cache".
fn is_for_another_job(ours: &Topic, theirs: &Topic, family: &Family) -> bool {
    theirs.directive().main().any(|term| term.role == Role::Place && family.job.contains(&term.id))
        && !names_job(ours, family)
        && ours.own(theirs).any(|term| term.role == Role::Place)
}

/// "Jest is slow" and "drop Jest" name the tool, but neither put it to use nor give it the job.
fn only_remarks_on_tool(topic: &Topic, family: &Family) -> bool {
    let rule = topic.directive();
    let is_put_to_use = |term: &Term| term.is_employed || term.is_code() || term.role != Role::Core;
    family.kind == FamilyKind::Tools
        && rule.reach == Reach::Plain
        && topic.up_to(Role::Core).any(|term| term.is_telling && !term.is_language())
        && !rule.main().any(|term| term.is_a(FamilyKind::Tools) && is_put_to_use(term))
        && !names_job(topic, family)
}

/// "The mirror uses Yarn" is a fact about something that the other rule does not name.
fn tells_of_others(ours: &Topic, theirs: &Topic, family: &Family) -> bool {
    let rule = ours.directive();
    let is_own_subject = |term: &Term| {
        term.role == Role::Core
            && !term.is_employed
            && !term.is_action()
            && !term.is_code()
            && ours.own(theirs).any(|own| own.id == term.id)
    };
    rule.force == Force::State
        && rule.reach == Reach::Plain
        && !names_job(ours, family)
        && ours.overlap(theirs).shared == 0
        && rule.terms.first().is_some_and(is_own_subject)
}

/// `npm run docs` picks npm for one job, and says nothing of the others.
fn is_command(topic: &Topic) -> bool {
    let is_tool_with_argument =
        |pair: &[Term]| pair[0].is_main() && pair[0].is_a(FamilyKind::Tools) && pair[1].spelling == Spelling::Argument;
    let rule = topic.directive();
    rule.named.as_ref().is_some_and(|named| named.kind == NameKind::Command)
        || rule.terms.windows(2).any(is_tool_with_argument)
}

/// `npm test` and `pnpm test` do, but the words of one command in the prose around another are chance.
fn do_one_task(a: &Topic, b: &Topic) -> bool {
    let is_alike = |ours: &Term, theirs: &Term| ours.id == theirs.id && (ours.is_listed() || !ours.is_code());
    a.up_to(Role::Condition).any(|ours| {
        (ours.is_telling || ours.is_action())
            && b.up_to(Role::Heading).any(|theirs| is_alike(ours, theirs) && ours.is_code() == theirs.is_code())
    })
}

/// "Use pnpm" holds for whatever a package manager does.
fn is_blanket_tool(ours: &Topic, theirs: &Topic) -> bool {
    !is_command(ours) && ours.own(theirs).count() <= usize::from(ours.directive().reach == Reach::Sole)
}

/// "Numbers" and "text" are too vague to count as topics, but are still not each other.
fn name_other_things(a: &Topic, b: &Topic) -> bool {
    let has_own = |ours: &Topic, theirs: &Topic| {
        ours.up_to(Role::Core).any(|term| term.is_listed() && !term.is_action() && !theirs.has(term.id))
    };
    has_own(a, b) && has_own(b, a)
}

/// "All files" takes in "component files".
fn takes_in(ours: &Topic, theirs: &Topic) -> bool {
    let mut vague = ours.up_to(Role::Condition).filter(|term| !term.is_telling && !term.is_action());
    ours.directive().reach >= Reach::Universal && vague.any(|term| theirs.has(term.id))
}
