//! Weighs whether a ban and an order from different files, which share their words, also share their subject.

use super::directive::{Directive, Reach, Term};
use super::force::Force;
use super::roles::Role;
use super::tokens::Spelling;
use super::topic::Topic;
use super::verbs::verb_is_implied;
use super::vocabulary::FamilyKind;

/// The weight of one distinctive word. A common word has half of it.
const ONE_WORD: usize = 2;

pub(super) struct Evidence<'a> {
    banned: &'a Topic<'a>,
    ordered: &'a Topic<'a>,
    ban: &'a Directive,
    order: &'a Directive,
    shared: Vec<&'a Term>,
    weight: usize,
    /// Telling terms that only the ban has.
    unmet: usize,
    /// Telling main terms that only the order has.
    extra: usize,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(banned: &'a Topic, ordered: &'a Topic) -> Self {
        let (ban, order) = (banned.directive(), ordered.directive());
        let shared = banned.shared(ordered);
        // "CSS variables" says more than "variables", though "CSS" alone says little.
        let is_compound = |term: &Term| {
            term.modifier.is_some()
                && order.main().any(|theirs| (theirs.id, theirs.modifier) == (term.id, term.modifier))
        };
        let weigh =
            |term: &&Term| usize::from(term.is_telling) + usize::from(term.is_distinctive() || is_compound(term));
        let weight = shared.iter().map(weigh).sum();
        let (unmet, extra) = (banned.own(ordered).count(), ordered.own(banned).filter(|term| term.is_main()).count());
        Self { banned, ordered, ban, order, shared, weight, unmet, extra }
    }

    pub(super) fn suffices(&self) -> bool {
        let Self { ban, order, weight, extra, .. } = *self;
        if self.does_banned_deed() {
            return true;
        }
        if self.ban_lacks_its_object() || self.order_only_mentions_it() {
            return false;
        }
        if matches!(order.force, Force::Require | Force::Prefer)
            && !ban.is_contrast
            && (weight >= ONE_WORD || !self.ban_is_much_narrower())
            && self.banned.is_same_as(self.ordered)
        {
            return true;
        }
        if self.breaks_flat_ban() {
            return true;
        }
        if self.ban_is_much_narrower()
            || self.order_is_about_a_part()
            || (weight <= ONE_WORD && !self.order_employs_it())
        {
            return false;
        }
        let (is_named, is_universal) = (self.is_named(), order.reach == Reach::Universal);
        match order.force {
            _ if ban.is_contrast => self.contrast_applies(),
            Force::Allow => weight >= ONE_WORD && extra <= 1,
            Force::State => (is_named || weight > ONE_WORD || (weight == ONE_WORD && is_universal)) && extra <= 2,
            _ if weight < ONE_WORD => self.order_only_adds_scope(),
            _ if (is_named || self.ban.main().all(Term::is_distinctive))
                && self.unmet == 0
                && self.ordered_terms().any(|term| term.role == Role::Means) =>
            {
                true
            }
            _ => extra <= weight + usize::from(is_named || is_universal),
        }
    }

    /// "Never edit the changelog" and "add a line to the changelog".
    fn does_banned_deed(&self) -> bool {
        self.order.force == Force::Require
            && !self.ban.is_contrast
            && self.extra <= 2
            && verb_is_implied(self.ban, self.order)
    }

    /// A ban of a distinctive thing, with no ifs or wheres, is broken by using it for whatever purpose.
    fn breaks_flat_ban(&self) -> bool {
        let is_same_compound = |term: &Term| {
            let follows_language = self.ban.main().any(|first| Some(first.id) == term.modifier && first.is_language());
            term.modifier.is_none()
                || follows_language
                || self.ordered_terms().any(|theirs| theirs.modifier == term.modifier)
        };
        self.weight >= ONE_WORD
            && self.order.force.selects()
            && self.ban_is_flat()
            && !self.order_is_about_a_part()
            && self.ban.main().all(is_same_compound)
            && self.ordered_terms().filter(|term| term.is_telling).all(|term| self.is_put_to_use(term))
    }

    fn ban_is_flat(&self) -> bool {
        // "On any branch" narrows nothing.
        let widens = |term: &Term| term.is_language() || (self.ban.reach == Reach::Universal && !term.is_distinctive());
        // "No secrets in the code" leaves room for "keep secrets in the vault".
        let has_other_place = || self.ordered.own(self.banned).any(|term| term.role == Role::Place);
        let limits = |term: &Term| term.role != Role::Core && !widens(term) && (term.is_telling || has_other_place());
        !self.ban.is_contrast
            && self.banned.own(self.ordered).all(widens)
            && !self.banned.up_to(Role::After).any(limits)
    }

    fn is_put_to_use(&self, term: &Term) -> bool {
        let Self { ban, order, weight, extra, .. } = *self;
        let is_order = order.force != Force::State;
        let is_unmistakable = term.spelling == Spelling::Code || (term.is_listed() && !term.is_action());
        // The subject of "every PR must…" is not asked for.
        let is_object = is_order
            && order.main().next().is_some_and(|first| !ban.is_about(first.id))
            && !order.main().any(|next| next.modifier == Some(term.id) && !ban.mentions(next.id));
        match term.role {
            Role::Means => true,
            _ if Some(term.id) == order.action => {
                is_order && ban.main().all(|word| word.is_telling) && ban.action.is_none_or(|verb| verb == term.id)
            }
            _ if term.is_language() || self.fills(term) => true,
            Role::Place if term.spelling == Spelling::Code => is_order && !term.is_path,
            _ if !is_order && order.reach == Reach::Plain => false,
            Role::Core if order.reach == Reach::Universal && order.action.is_none() && extra <= 2 && is_object => true,
            _ => term.is_employed && (weight > ONE_WORD || (is_unmistakable && ban.main().count() == 1)),
        }
    }

    /// The banned things, as the order has them.
    fn ordered_terms(&self) -> impl Iterator<Item = &Term> {
        self.order.main().filter(|term| self.ban.is_about(term.id))
    }

    /// A name has one meaning, where an ordinary word has many.
    fn is_named(&self) -> bool {
        self.shared.iter().any(|term| term.spelling == Spelling::Code || term.is_a(FamilyKind::Tools))
            || self.ordered_terms().any(|term| term.spelling == Spelling::Name && !term.is_listed())
    }

    /// "…, so never commit them" leaves to the rest of the sentence what it is that must not be committed.
    fn ban_lacks_its_object(&self) -> bool {
        let is_bare_verb = self.banned.up_to(Role::Condition).filter(|term| term.is_telling).all(Term::is_action);
        let mut rest = self.ban.terms.iter().filter(|term| term.role == Role::Aside && term.is_telling).peekable();
        let follows_its_object =
            rest.peek().zip(self.ban.main().next()).is_some_and(|(aside, verb)| aside.span.start < verb.span.start);
        let is_instrument = self.ordered_terms().any(|term| term.role == Role::Means);
        is_bare_verb
            && !is_instrument
            && self.shared.len() == 1
            && follows_its_object
            && !rest.any(|term| self.order.is_about(term.id))
    }

    /// One word in a phrase such as "on all commits", or in a list such as "…, commit, tag", asks for nothing.
    fn order_only_mentions_it(&self) -> bool {
        let is_setting = |term: &Term| {
            term.role == Role::Place && !self.fills(term) && !term.is_code() && !term.is_a(FamilyKind::Tools)
        };
        let is_list_item = |term: &Term| {
            let follows_others =
                self.order.terms.iter().any(|other| other.role == Role::Aside && other.span.start < term.span.start);
            follows_others && !term.is_employed && !term.is_code() && self.order.main().count() == 1
        };
        let mut things = self.ordered_terms().filter(|term| term.is_telling && self.banned.has(term.id)).peekable();
        self.shared.len() == 1
            && things.peek().is_some()
            && things.all(|term| (is_setting(term) && self.extra > 0) || is_list_item(term))
    }

    /// "Put shared logic in mixins" has the order bring the banned thing about.
    fn fills(&self, term: &Term) -> bool {
        let has_object = self.order.main().any(|object| object.role == Role::Core && object.is_telling);
        term.is_container
            && term.is_employed
            && term.is_distinctive()
            && !term.is_action()
            && !term.is_a(FamilyKind::Scopes)
            && has_object
            && self.order.terms.iter().all(|other| other.role != Role::Condition)
            && self.ban.action.is_none()
    }

    fn ban_is_much_narrower(&self) -> bool {
        let is_blanket_order = self.order.reach == Reach::Universal && self.extra == 0 && self.weight >= ONE_WORD;
        let vague = self.banned.up_to(Role::Condition).filter(|term| !term.is_telling && !term.is_action());
        (self.unmet >= self.weight && !is_blanket_order)
            || vague.filter(|term| !self.ordered.has(term.id)).count() > self.weight - usize::from(self.weight == 1)
    }

    /// "Fill in the PR template" is about a template, and asks for no PR.
    fn order_is_about_a_part(&self) -> bool {
        let [thing] = self.shared[..] else { return false };
        let is_part = |term: &&Term| term.modifier == Some(thing.id) && term.is_telling && !self.ban.mentions(term.id);
        let has_many_parts = !thing.is_distinctive() || thing.is_a(FamilyKind::Scopes);
        has_many_parts && !thing.is_code() && self.order.main().filter(is_part).count() >= self.ordered_terms().count()
    }

    /// Whether the order is to use the thing or do the deed, and does not merely mention it.
    fn order_employs_it(&self) -> bool {
        let Self { ban, order, extra, .. } = *self;
        let is_same_deed = order.action == ban.action && self.shared.len() > 1 && extra <= 1;
        let has_other_verb = order.main().any(|term| term.spelling == Spelling::Verb);
        self.ordered_terms()
            .any(|term| term.is_employed || (term.is_code() && order.force != Force::State && !has_other_verb))
            || self.order_calls_for_it_alone()
            || (order.action.is_some() && self.unmet == 0 && (order.reach >= Reach::Firm || extra == 0 || is_same_deed))
    }

    /// "Docstrings are mandatory on every function" has no verb of its own.
    fn order_calls_for_it_alone(&self) -> bool {
        let mut core = self.ordered.up_to(Role::Core).peekable();
        (self.order.reach >= Reach::Firm || self.order.force == Force::Prefer)
            && self.order.force != Force::State
            && core.peek().is_some()
            && core.all(|term| term.is_distinctive() && self.ban.is_about(term.id))
    }

    /// "Never run tests" and "you must run the unit tests".
    fn order_only_adds_scope(&self) -> bool {
        // The "you touch" of "every file you touch"
        let is_clause =
            |term: &Term| self.order.action == self.ban.action && self.ban.action.is_some() && term.is_action();
        self.order.reach >= Reach::Firm
            && self
                .ordered
                .own(self.banned)
                .all(|term| !term.is_main() || is_clause(term) || term.is_a(FamilyKind::Scopes))
            && self.ban.terms.iter().all(|term| term.role != Role::Condition)
    }

    /// "Use X for this, not Y" forbids Y only for this job, unless Y is a tool or a style.
    fn contrast_applies(&self) -> bool {
        let rest_of_sentence = self.ban.terms.iter().filter(|term| term.role == Role::Aside && term.is_telling);
        let mut in_common = rest_of_sentence.filter(|term| self.order.is_about(term.id)).peekable();
        let is_choice = self.is_named() || self.shared.iter().any(|term| term.is_a(FamilyKind::Styles));
        let is_same_job = if in_common.peek().is_some() { self.extra <= 2 } else { is_choice && self.extra == 0 };
        // "Use uv, not pip" agrees with "install uv with pip".
        let names_remedy = in_common.any(|term| term.is_a(FamilyKind::Tools));
        let shares_object = self.weight >= ONE_WORD && self.shared.iter().any(|term| term.role == Role::Core);
        self.order.force.selects() && shares_object && is_same_job && !names_remedy
    }
}
