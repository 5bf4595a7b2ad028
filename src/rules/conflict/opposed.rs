//! Opposite force on one action: "never" against "always", and "ask first" against "go ahead".

use super::directive::{Directive, Pair, Reach, Term};
use super::force::Force;
use super::roles::Role;
use super::scope::apart;
use super::subject::subject;
use super::tokens::Spelling;
use super::topic::Topic;
use super::vocabulary::FamilyKind;

/// One rule forbids what the other asks for.
pub(super) fn ban_and_order(pair: Pair) -> Option<String> {
    let (ban_rule, order_rule) = pair.led_by(Force::Forbid)?;
    let (ban, order) = (ban_rule.directive, order_rule.directive);
    if !order.force.is_in_favour() || ban.quantity.as_ref().is_some_and(|quantity| quantity.is_bound()) {
        return None;
    }
    if ban.action.is_some_and(|action| !order.mentions(action)) || !does_the_same(ban, order) {
        return None;
    }
    let items = ban.terms.iter().map(|term| term.item).max()?.max(1);
    let item = (1..=items).find(|&item| (items == 1 || stands_alone(ban, item)) && covers(ban, item, order))?;
    let banned = Topic::without(ban_rule, |term| term.item != 0 && term.item != item);
    let ordered = Topic::whole(order_rule);
    let is_sure = if pair.same_file { is_sure_in_one_file(&banned, &ordered) } else { is_sure(&banned, &ordered) };
    (is_sure && !apart(&banned, &ordered)).then(|| opposite_forces(pair, &banned, &ordered))
}

/// Whether an item of a list is a ban by itself. If the verb is unknown, the first item may be hiding it.
fn stands_alone(ban: &Directive, item: u8) -> bool {
    let is_short_list_of_things = ban.main().count() <= 5 && ban.main().next().is_some_and(Term::is_listed);
    let has_verb = ban.action.is_some() || is_short_list_of_things;
    ban.main().any(|term| term.item == item && term.is_telling && (has_verb || term.is_employed || term.is_code()))
}

/// Whether the order does everything that this item of the ban names.
fn covers(ban: &Directive, item: u8, order: &Directive) -> bool {
    let terms = ban.terms.iter().filter(|term| (term.item == 0 || term.item == item) && term.role < Role::Aside);
    let objects = || terms.clone().filter(|term| term.role == Role::Core && term.is_telling);
    let is_met = |term: &Term| match term.role {
        Role::Core if term.item == 0 && Some(term.id) != ban.action => {
            order.mentions(term.id) || term.is_a(FamilyKind::Scopes)
        }
        Role::Core => order.terms.iter().any(|theirs| theirs.role <= Role::Condition && stands_for(theirs, term, ban)),
        Role::Means => order.mentions(term.id),
        Role::Before | Role::After => order.terms.iter().any(|theirs| theirs.id == term.id && theirs.role == term.role),
        // "On any branch" narrows nothing.
        Role::Place | Role::Condition
            if term.is_language() || (ban.reach == Reach::Universal && !term.is_distinctive()) =>
        {
            true
        }
        // A ban in one place meets an order for every place.
        Role::Place => order.mentions(term.id) || order.reach == Reach::Universal,
        _ => order.mentions(term.id) || (term.is_a(FamilyKind::Scopes) && order.reach == Reach::Universal),
    };
    let places = || terms.clone().filter(|term| term.is_main() && term.is_telling);
    let is_touched = |term: &Term| order.is_about(term.id);
    let has_object = if objects().next().is_some() {
        objects().any(is_touched)
    } else {
        places().next().is_some() && places().all(is_touched)
    };
    // An order for every CSV file meets a ban on exported ones.
    let is_narrowing = |term: &Term| {
        let is_head = objects().last().is_some_and(|head| head.id == term.id);
        order.reach == Reach::Universal
            && term.role == Role::Core
            && Some(term.id) != ban.action
            && !is_head
            && !term.is_code()
            && objects().count() > 2
    };
    let mut unmet = terms.clone().filter(|term| term.is_telling && !is_met(term));
    has_object && unmet.next().is_none_or(|term| is_narrowing(term) && unmet.next().is_none())
}

/// Whether two terms with one id are the same thing, given that a word can mean anything inside a command.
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

/// "Never use mocks" meets "test with mocks", but not "delete the mocks".
fn does_the_same(ban: &Directive, order: &Directive) -> bool {
    let is_means = |term: &Term| {
        (term.role == Role::Means
            || (term.role == Role::Place
                && (term.spelling == Spelling::Code || term.modifier.is_some_and(|id| ban.is_about(id)))
                && !term.is_path))
            && ban.is_about(term.id)
    };
    order.action.is_none_or(|action| {
        ban.mentions(action) || order.main().any(|term| is_means(term) && ban.action.is_none_or(|id| id == term.id))
    })
}

fn is_sure(banned: &Topic, ordered: &Topic) -> bool {
    let (ban, order) = (banned.directive(), ordered.directive());
    let shared = banned.shared(ordered);
    let is_named = shared.iter().any(|term| term.spelling == Spelling::Code || term.is_a(FamilyKind::Tools))
        || order.main().any(|term| term.spelling == Spelling::Name && !term.is_listed() && ban.is_about(term.id));
    // "CSS variables" says more than "variables", though "CSS" alone says little.
    let is_shared_compound = |term: &Term| {
        term.modifier.is_some() && order.main().any(|it| (it.id, it.modifier) == (term.id, term.modifier))
    };
    let weight =
        |term: &&Term| usize::from(term.is_telling) + usize::from(term.is_distinctive() || is_shared_compound(term));
    let evidence: usize = shared.iter().map(weight).sum();
    let extra = ordered.own(banned).filter(|term| term.is_main()).count();
    let unmet = banned.own(ordered).count();
    let vague = banned.up_to(Role::Condition).filter(|term| !term.is_telling && !term.is_action());
    if matches!(order.force, Force::Require | Force::Prefer) && !ban.is_contrast && banned.is_same_as(ordered) {
        return true;
    }
    let is_blanket_order = order.reach == Reach::Universal && extra == 0 && evidence > 1;
    if (unmet >= evidence && !is_blanket_order) || vague.filter(|term| !ordered.has(term.id)).count() > evidence {
        return false;
    }
    // With one word in common, the order must be about using that thing, and not merely mention it.
    let is_employed = order
        .main()
        .any(|term| (term.is_employed || (term.is_code() && order.force != Force::State)) && ban.is_about(term.id))
        || (shared.len() > 1 && unmet == 0 && extra <= 1 && order.action.is_some() && order.action == ban.action)
        || (order.action.is_some() && unmet == 0 && (order.reach >= Reach::Firm || extra == 0));
    if evidence <= 2 && !is_employed {
        return false;
    }
    match order.force {
        _ if ban.is_contrast => {
            let is_choice = is_named || shared.iter().any(|term| term.is_a(FamilyKind::Styles));
            let is_same_job = if shares_circumstances(banned, ordered) { extra <= 2 } else { is_choice && extra == 0 };
            // "Use uv, not pip" agrees with "install uv with pip".
            let names_remedy = ban
                .terms
                .iter()
                .any(|term| term.role == Role::Aside && term.is_a(FamilyKind::Tools) && order.is_about(term.id));
            !names_remedy
                && evidence > 1
                && order.force.selects()
                && shared.iter().any(|term| term.role == Role::Core)
                && is_same_job
        }
        Force::Allow => evidence > 1 && extra <= 1,
        Force::State => (is_named || evidence > 2 || (evidence == 2 && order.reach == Reach::Universal)) && extra <= 2,
        _ if evidence == 1 => {
            let adds_only_scope = ordered.own(banned).all(|term| !term.is_main() || term.is_a(FamilyKind::Scopes));
            adds_only_scope && order.reach >= Reach::Firm && ban.terms.iter().all(|term| term.role != Role::Condition)
        }
        _ if is_named && unmet == 0 && order.main().any(|term| term.role == Role::Means && ban.is_about(term.id)) => {
            true
        }
        _ => extra <= evidence + usize::from(is_named || order.reach == Reach::Universal),
    }
}

fn shares_circumstances(banned: &Topic, ordered: &Topic) -> bool {
    banned.terms.iter().any(|term| term.role == Role::Aside && term.is_telling && ordered.directive().is_about(term.id))
}

fn is_sure_in_one_file(banned: &Topic, ordered: &Topic) -> bool {
    let (ban, order) = (banned.directive(), ordered.directive());
    let has_own_case = |ours: &Topic, theirs: &Topic| {
        let is_case = |term: &&Term| (Role::Means..Role::Aside).contains(&term.role) || term.modifier.is_some();
        ours.up_to(Role::After).filter(is_case).any(|term| {
            (term.is_telling && !theirs.has(term.id)) || term.modifier.is_some_and(|modifier| !theirs.has(modifier))
        })
    };
    let overlap = banned.overlap(ordered);
    let is_near_match = ban.section != order.section
        && banned.up_to(Role::Place).filter(|term| term.is_telling).count() >= 2
        && overlap.more_own <= 1
        && !has_own_case(banned, ordered)
        && !has_own_case(ordered, banned);
    (!ban.is_contrast || !ban.choices.is_empty())
        && matches!(order.force, Force::Require | Force::GoAhead)
        && (is_near_match || banned.is_same_as(ordered))
}

/// One rule wants approval for what the other lets the agent do unasked.
pub(super) fn ask_and_go_ahead(pair: Pair) -> Option<String> {
    let (ask_rule, go_rule) = pair.led_by(Force::AskFirst)?;
    let (ask, go) = (ask_rule.directive, go_rule.directive);
    let is_routine = go.force == Force::Require && go.reach == Reach::Universal && go.action.is_some();
    let acts_alike = |ours: &Directive, theirs: &Directive| ours.action.is_none_or(|action| theirs.mentions(action));
    // "When unsure, ask" and "when unsure, decide" differ in their verbs by nature.
    let has_case = |ours: &Directive, theirs: &Directive| {
        let mut cases = ours
            .terms
            .iter()
            .filter(|term| term.role == Role::Condition && term.is_distinctive() && !term.is_a(FamilyKind::Scopes));
        cases.any(|term| theirs.terms.iter().any(|other| other.id == term.id && other.role <= Role::Condition))
    };
    let share_case = has_case(ask, go) && has_case(go, ask) || (ask.action.is_none() && has_case(go, ask));
    let is_same_act = share_case || (acts_alike(ask, go) && acts_alike(go, ask));
    if !(go.force == Force::GoAhead || is_routine) || !is_same_act {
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
        met * 3 >= all * 2
            || granted.own(&asked).next().is_none()
            || (met * 2 >= all && (ask.action.is_none() || go.reach == Reach::Universal))
    };
    (met > 0 && is_sure && !apart(&asked, &granted)).then(|| opposite_forces(pair, &asked, &granted))
}

fn opposite_forces(pair: Pair, a: &Topic, b: &Topic) -> String {
    let (earlier, later) = pair.directives();
    subject(a, b, earlier.force.describe(), later.force.describe())
}
