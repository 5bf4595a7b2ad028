//! One rule forbids what another asks for.

use super::directive::{Directive, Pair, Reach, Term};
use super::evidence::Evidence;
use super::force::Force;
use super::roles::Role;
use super::scope::{about_separate_acts, apart};
use super::subject::opposite_forces;
use super::tokens::Spelling;
use super::topic::Topic;
use super::verbs::{act_alike, verb_is_implied};
use super::vocabulary::FamilyKind;

pub(super) fn judge(pair: Pair) -> Option<String> {
    let (ban_rule, order_rule) = pair.led_by(Force::Forbid)?;
    let (ban, order) = (ban_rule.directive, order_rule.directive);
    let is_limit = ban.quantity.as_ref().is_some_and(|quantity| quantity.is_bound());
    let is_opposed = if pair.same_file { order.force == Force::Require } else { order.force.is_in_favour() };
    if is_limit || !is_opposed || !act_alike(ban, order) {
        return None;
    }
    let items = ban.terms.iter().map(|term| term.item).max()?.max(1);
    let is_broken =
        |item| covers(ban, item, order) && shares_predicate(ban, item, order) && has_same_commands(ban, item, order);
    let item = (1..=items).find(|&item| (items == 1 || stands_alone(ban, item)) && is_broken(item))?;
    let banned = Topic::without(ban_rule, |term| !term.goes_with(item));
    let ordered = Topic::whole(order_rule);
    let is_sure = if pair.same_file {
        is_sure_in_one_file(&banned, &ordered)
    } else {
        Evidence::new(&banned, &ordered).suffices() && !banned.meets_by_chance(&ordered)
    };
    (is_sure && !apart(&banned, &ordered) && !about_separate_acts(&banned, &ordered))
        .then(|| opposite_forces(pair, &banned, &ordered))
}

/// Whether an item of a list is a ban by itself. If the verb is unknown, the first item may be hiding it.
fn stands_alone(ban: &Directive, item: u8) -> bool {
    let is_short_list_of_things = ban.main().count() <= 5 && ban.main().next().is_some_and(Term::is_listed);
    let has_verb = ban.action.is_some() || is_short_list_of_things;
    ban.main().any(|term| term.item == item && term.is_telling && (has_verb || term.is_employed || term.is_code()))
}

/// Whether the order does everything that this item of the ban names.
fn covers(ban: &Directive, item: u8, order: &Directive) -> bool {
    let terms = ban.terms.iter().filter(|term| term.goes_with(item) && term.is_telling && term.role < Role::Aside);
    let objects = terms.clone().filter(|term| term.role == Role::Core);
    let mut main = terms.clone().filter(|term| term.is_main()).peekable();
    let head = objects.clone().next_back();
    let is_about_object = match head {
        Some(_) => objects.clone().any(|term| order.is_about(term.id)),
        None => main.peek().is_some() && main.all(|term| order.is_about(term.id)),
    };
    // An order for every CSV file meets a ban on exported ones.
    let only_narrows = |term: &Term| {
        let is_adjective = term.role == Role::Core && Some(term.id) != ban.action && !term.is_code();
        let is_head = head.is_some_and(|head| head.id == term.id);
        order.reach == Reach::Universal && is_adjective && !is_head && objects.clone().count() > 2
    };
    // "Multi-stage builds" are what "multi-stage" asks for.
    let only_classifies = |term: &Term| {
        let is_head = head.is_some_and(|head| head.id == term.id);
        let follows_name = objects.clone().any(|name| Some(name.id) == term.modifier && name.is_distinctive());
        let has_other_head = order.main().any(|theirs| theirs.modifier == term.modifier);
        let is_brief = order.force == Force::Require
            && order.terms.iter().filter(|theirs| theirs.role <= Role::Aside).count() <= 3;
        ban.action.is_none()
            && is_head
            && term.spelling == Spelling::Plain
            && !term.is_distinctive()
            && follows_name
            && !has_other_head
            && is_brief
    };
    let is_spare_verb = |term: &Term| Some(term.id) == ban.action && verb_is_implied(ban, order);
    let is_spare = |term| only_narrows(term) || only_classifies(term) || is_spare_verb(term);
    let mut unmet = terms.clone().filter(|term| !is_met(term, ban, order) && !only_glosses_code(term, ban, order));
    is_about_object && unmet.next().is_none_or(|term| is_spare(term) && unmet.next().is_none())
}

/// The "magic comment" of "no `frozen_string_literal` magic comment" says what the code is, and narrows nothing.
fn only_glosses_code(term: &Term, ban: &Directive, order: &Directive) -> bool {
    let is_glossed = |code: &Term| {
        code.spelling == Spelling::Code
            && (code.role, code.item) == (Role::Core, term.item)
            && code.span.end < term.span.start
            && !code.is_path
            && !code.is_a(FamilyKind::Tools)
            && order.main().any(|theirs| theirs.id == code.id && theirs.is_code())
    };
    term.role == Role::Core
        && term.is_listed()
        && !term.is_code()
        && Some(term.id) != ban.action
        && ban.main().any(is_glossed)
}

/// An order that breaks "workers must not write files" shares more with it than the workers.
fn shares_predicate(ban: &Directive, item: u8, order: &Directive) -> bool {
    let is_in_predicate =
        |term: &&Term| term.role == Role::Core && term.item == item && term.spelling != Spelling::Stray;
    let mut predicate = ban.main().filter(is_in_predicate).peekable();
    let shares_verb =
        ban.action.is_some_and(|verb| order.main().any(|term| term.id == verb && term.role == Role::Means));
    shares_verb || predicate.peek().is_none() || predicate.any(|term| order.mentions(term.id))
}

/// A ban on `npm test` is not broken by a sentence that has `npm` in one place and "test" in another.
fn has_same_commands(ban: &Directive, item: u8, order: &Directive) -> bool {
    let mut arguments = ban.main().filter(|term| term.goes_with(item) && term.spelling == Spelling::Argument);
    let has_commands = order.main().any(|term| term.spelling == Spelling::Argument);
    let program = ban.main().find(|term| term.goes_with(item) && term.spelling == Spelling::Code);
    let commands = || order.terms.chunk_by(|_, next| next.spelling == Spelling::Argument);
    let is_in = |command: &[Term], ours: &Term| {
        command.iter().any(|theirs| theirs.id == ours.id && theirs.is_code() && theirs.is_main())
    };
    !has_commands
        || arguments.all(|ours| {
            commands().any(|command| is_in(command, ours) && program.is_none_or(|program| is_in(command, program)))
        })
}

fn is_met(term: &Term, ban: &Directive, order: &Directive) -> bool {
    let is_scope = || term.is_a(FamilyKind::Scopes);
    let is_everywhere = || {
        let is_own_place =
            |theirs: &Term| theirs.role == Role::Place && theirs.is_distinctive() && !theirs.is_language();
        // "Blog posts should use…" has a case of its own.
        let opens_with_own_subject =
            order.main().next().is_some_and(|first| Some(first.id) != order.action && !ban.mentions(first.id));
        let is_unconditional = order.force == Force::Require
            && !opens_with_own_subject
            && order.terms.iter().all(|theirs| !(Role::Place..=Role::Heading).contains(&theirs.role));
        (order.reach == Reach::Universal || is_unconditional)
            && !order.terms.iter().any(|theirs| is_own_place(theirs) && !ban.mentions(theirs.id))
    };
    // "On any branch" narrows nothing.
    let is_idle = || term.is_language() || (ban.reach == Reach::Universal && !term.is_distinctive());
    // "In pandas, no `inplace`": only pandas has one.
    let owns_banned_code = || term.is_a(FamilyKind::Tools) && !term.is_code() && ban.main().any(Term::is_code);
    let is_subject = term.item == 0 && Some(term.id) != ban.action;
    let is_participle = term.is_action() && Some(term.id) != ban.action;
    let is_in_same_compound = || {
        let ends_it = |last: &Term| order.main().any(|theirs| (theirs.id, theirs.modifier) == (last.id, last.modifier));
        ban.main()
            .any(|last| last.modifier.is_some_and(|first| term.id == first || term.id == last.id) && ends_it(last))
    };
    let may_meet = |role| match role {
        // "Session files" are not "files from this session".
        Role::Place => term.is_distinctive() || is_in_same_compound() || term.is_action() || is_scope(),
        // "Merged branches" are "branches after a merge".
        Role::After => is_participle,
        _ => role <= Role::Condition,
    };
    match term.role {
        Role::Core if is_subject => order.mentions(term.id) || is_scope() || owns_banned_code(),
        Role::Core => order.terms.iter().any(|theirs| may_meet(theirs.role) && stands_for(theirs, term, ban)),
        Role::Place => order.mentions(term.id) || is_idle() || is_everywhere(),
        Role::Condition => order.mentions(term.id) || is_idle() || (is_scope() && is_everywhere()),
        Role::Before | Role::After => order.terms.iter().any(|theirs| theirs.id == term.id && theirs.role == term.role),
        _ => order.mentions(term.id),
    }
}

/// Whether two terms are the same thing, given that a short word can mean anything inside a command.
fn stands_for(ordered: &Term, banned: &Term, ban: &Directive) -> bool {
    const SHORTEST_FLAG: usize = 6;
    let names_tool = || ban.main().any(|term| term.is_a(FamilyKind::Tools));
    ordered.id == banned.id
        && match (banned.spelling, ordered.spelling) {
            (Spelling::Code, Spelling::Argument) => banned.span.len() >= SHORTEST_FLAG || names_tool(),
            _ if banned.is_code() && ordered.is_code() => true,
            (Spelling::Argument, _) | (_, Spelling::Argument) => names_tool(),
            _ => !banned.is_code() || banned.is_distinctive(),
        }
}

/// The two say the same thing, or nearly the same in sections that may have been written at different times.
fn is_sure_in_one_file(banned: &Topic, ordered: &Topic) -> bool {
    let (ban, order) = (banned.directive(), ordered.directive());
    let telling = banned.up_to(Role::Place).filter(|term| term.is_telling).count();
    let is_near_match = || {
        ban.section != order.section
            && telling > 1
            && banned.overlap(ordered).more_own <= 1
            && !has_own_case(banned, ordered)
            && !has_own_case(ordered, banned)
    };
    // One ordinary word is enough only if there is nothing else to either sentence.
    let says_more = |ours: &Topic, theirs: &Topic| ours.up_to(Role::Aside).any(|term| !theirs.has(term.id));
    let is_specific =
        telling > 1 || !ban.choices.is_empty() || !(says_more(banned, ordered) || says_more(ordered, banned));
    (!ban.is_contrast || !ban.choices.is_empty()) && is_specific && (banned.is_same_as(ordered) || is_near_match())
}

/// Whether the rule has a circumstance or an adjective that the other lacks.
fn has_own_case(ours: &Topic, theirs: &Topic) -> bool {
    ours.up_to(Role::After).filter(|term| term.role != Role::Core || term.modifier.is_some()).any(|term| {
        (term.is_telling && !theirs.has(term.id)) || term.modifier.is_some_and(|modifier| !theirs.has(modifier))
    })
}
