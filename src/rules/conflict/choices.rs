//! Two rules pick different members of one family of tools or styles for the same job.

use super::directive::{Directive, Pair, Reach, Term};
use super::force::Force;
use super::naming::{NameKind, Named};
use super::roles::Role;
use super::scope::apart;
use super::tokens::Spelling;
use super::topic::Topic;
use super::vocabulary::{Family, FamilyKind, Id, VOCABULARY};

#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    /// An index into the vocabulary's families.
    pub family: u16,
    member: Id,
}

/// What a rule with these terms picks.
pub(super) fn choices(terms: &[Term], named: Option<&Named>) -> Vec<Choice> {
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
        let families = term.families().filter(|(_, family)| is_meant(family) && !starts_longer_name(term));
        choices.extend(families.map(|(family, _)| Choice { family, member: term.id }));
    }
    // In "indent YAML with spaces" the file format is the scope.
    let is_language = |choice: &Choice| terms.iter().any(|term| term.id == choice.member && term.is_language());
    if !choices.iter().all(is_language) {
        choices.retain(|choice| !is_language(choice));
    }
    choices
}

pub(super) fn judge(pair: Pair) -> Option<String> {
    let (a, b) = pair.directives();
    if !a.force.selects() || !b.force.selects() {
        return None;
    }
    a.choices.iter().find_map(|ours| {
        let theirs = b.choices.iter().find(|theirs| theirs.family == ours.family)?;
        // "People install it with Yarn, pnpm or Bun" picks none of them.
        let lists_several = |rule: &Directive, one: &Choice| {
            rule.force == Force::State
                && rule.choices.iter().any(|other| other.family == one.family && other.member != one.member)
        };
        if lists_several(a, ours)
            || lists_several(b, theirs)
            || a.main().any(|term| term.is_in(ours.family) && b.is_about(term.id))
        {
            return None;
        }
        let family = &VOCABULARY.families[usize::from(ours.family)];
        let topic = |rule| Topic::without(rule, |term| term.is_in(ours.family) || family.job.contains(&term.id));
        let (x, y) = (topic(pair.earlier), topic(pair.later));
        let is_sure = if pair.same_file { x.is_same_in_one_file(&y) } else { are_for_one_job(&x, &y, family) };
        let name = |choice: &Choice| VOCABULARY.concept(choice.member).map_or("", |concept| concept.name);
        (is_sure && !apart(&x, &y)).then(|| format!("{}: {} or {}", family.label, name(ours), name(theirs)))
    })
}

fn are_for_one_job(a: &Topic, b: &Topic, family: &Family) -> bool {
    let overlap = a.overlap(b);
    let names_job = |topic: &Topic| family.job.iter().any(|&word| topic.directive().mentions(word));
    let both_name_job = names_job(a) && names_job(b);
    if family.kind == FamilyKind::Tools && (only_remarks_on_tool(a, family) || only_remarks_on_tool(b, family)) {
        return false;
    }
    // "Redis for the cache" and "Memcached for sessions"
    let is_for_job =
        |topic: &Topic| topic.directive().main().any(|term| term.role == Role::Place && family.job.contains(&term.id));
    let is_for_another =
        |ours: &Topic, theirs| !names_job(ours) && ours.own(theirs).any(|term| term.role == Role::Place);
    if (is_for_job(a) && is_for_another(b, a)) || (is_for_job(b) && is_for_another(a, b)) {
        return false;
    }
    if is_command(a) && is_command(b) && !do_one_task(a, b) && !do_one_task(b, a) {
        false
    } else if overlap.is_close()
        || (overlap.more_own == 0 && (!family.job.is_empty() || (a.is_same_as(b) && !name_other_things(a, b))))
    {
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

/// "Jest is slow" and "drop Jest" name the tool, but neither put it to use nor give it the job.
fn only_remarks_on_tool(topic: &Topic, family: &Family) -> bool {
    let rule = topic.directive();
    let is_put_to_use = |term: &Term| term.is_employed || term.is_code() || term.role != Role::Core;
    rule.reach == Reach::Plain
        && topic.up_to(Role::Core).any(|term| term.is_telling && !term.is_language())
        && !rule.main().any(|term| term.is_a(FamilyKind::Tools) && is_put_to_use(term))
        && !family.job.iter().any(|&word| rule.mentions(word))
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
