//! Builds directives from the blocks of a file.

use std::ops::{ControlFlow, Range};

use super::clauses::{Clause, Role, clauses};
use super::directive::{Directive, Reach, TELLING, Term, VAGUE};
use super::force::{Force, marked_force, only_describes, unmarked_force};
use super::markdown::{Block, Lead, for_each_block};
use super::marker::Marker;
use super::quantity::quantity;
use super::tokens::{Kind, Spelling, Token};
use super::vocabulary::{FamilyKind, Id};
use super::words::key_of;

/// More than fit in any prompt. The rest of a file is not read.
const MOST_DIRECTIVES: usize = 20_000;
/// A longer sentence says too much to be compared safely.
const MOST_SENTENCE_TOKENS: usize = 72;
const MOST_TERMS: usize = 48;

#[derive(Default)]
pub(super) struct Extracted {
    pub directives: Vec<Directive>,
    pub overrides_outer: bool,
}

pub(super) fn extract(text: &str) -> Extracted {
    let mut extracted = Extracted::default();
    for_each_block(text, |block| {
        extracted.read_block(&block, text);
        if extracted.directives.len() < MOST_DIRECTIVES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    });
    extracted
}

impl Extracted {
    fn read_block(&mut self, block: &Block, text: &str) {
        let sentences = || block.tokens.split(|token| token.is(Marker::Stop)).filter(|tokens| !tokens.is_empty());
        self.overrides_outer |= sentences().chain(block.leads.last().map(|lead| &lead.tokens[..])).any(claims_override);
        let is_set_aside = |lead: &Lead| has(&lead.tokens, Marker::Mention) || states_exception(&lead.tokens);
        if block.leads.last().is_some_and(is_set_aside) || states_exception(block.tokens) {
            return;
        }
        let lent = block.leads.last().and_then(lent_force);
        for sentence in sentences().filter(|tokens| tokens.len() <= MOST_SENTENCE_TOKENS) {
            let clauses = clauses(sentence);
            let mentions =
                |clause: &Clause| clause.parts.iter().any(|part| part.0.is(Marker::Mention) && part.1 < Role::Aside);
            let rules = &clauses[..clauses.iter().position(mentions).unwrap_or(clauses.len())];
            let reader = Reader { text, block, sentence, clauses: rules, lent: lent.as_ref() };
            self.directives.extend(rules.iter().filter_map(|clause| reader.directive(clause)));
        }
    }
}

fn has(tokens: &[Token], marker: Marker) -> bool {
    tokens.iter().any(|token| token.is(marker))
}

/// A rule that admits an exception may have been written with the other rule in mind. "Unless I ask" is a permission.
fn states_exception(tokens: &[Token]) -> bool {
    let followed_by_approval = |at: usize| tokens[at..].iter().take(7).any(|token| token.is(Marker::Approval));
    tokens.iter().enumerate().any(|(at, token)| token.is(Marker::Except) && !followed_by_approval(at))
}

/// "These rules override the global ones", but not "the root file overrides this" or "never override the root file".
fn claims_override(sentence: &[Token]) -> bool {
    sentence.iter().position(|token| token.is(Marker::Overrides)).is_some_and(|at| {
        let (before, after) = sentence.split_at(at);
        has(after, Marker::Outer) && !before.iter().filter_map(Token::marker).any(Marker::negates)
    })
}

/// What a line such as "Never log:" gives to the items below it.
struct Lent<'a> {
    force: Force,
    clause: Clause<'a>,
}

fn lent_force(lead: &Lead) -> Option<Lent<'_>> {
    let last_sentence = lead.tokens.rsplit(|token| token.is(Marker::Stop)).next()?;
    let clause = clauses(last_sentence).pop()?;
    let is_open_ended = clause.main().filter(|token| token.marker().is_none()).count() <= 2;
    let force = marked_force(&clause).or(clause.has(Marker::Always).then_some(Force::Require))?;
    is_open_ended.then_some(Lent { force, clause })
}

struct Reader<'a> {
    text: &'a str,
    block: &'a Block<'a>,
    sentence: &'a [Token],
    clauses: &'a [Clause<'a>],
    lent: Option<&'a Lent<'a>>,
}

impl Reader<'_> {
    fn directive(&self, clause: &Clause) -> Option<Directive> {
        if only_describes(clause) {
            return None;
        }
        let marked = marked_force(clause);
        let lent = self.lent.filter(|_| marked.is_none());
        let force = match lent {
            Some(lent) if lent.force.is_in_favour() => lent.force,
            // Under "Never", what follows the first clause is a remedy or a reason, and a lone order may be one too.
            Some(_) if clause.has(Marker::Always) || !self.opens_block(clause) => return None,
            Some(lent) => lent.force,
            None => marked.unwrap_or_else(|| unmarked_force(clause)),
        };
        let mut terms = Vec::new();
        let mut action = None;
        for source in lent.map(|lent| &lent.clause).into_iter().chain([clause]) {
            action = action.or(action_of(source));
            self.push_own_terms(&mut terms, source, action);
        }
        let is_permission = matches!(force, Force::AskFirst | Force::GoAhead);
        if !is_permission && !terms.iter().any(Term::is_main) {
            return None;
        }
        self.push_surroundings(&mut terms, clause);
        let heading = self.block.leads.iter().rfind(|lead| lead.is_heading()).and_then(|lead| lead.tokens.first());
        Some(Directive {
            force,
            reach: self.reach(clause),
            action,
            terms,
            quantity: quantity(clause, force == Force::Forbid, self.text),
            named: named(clause, self.text),
            span: self.span()?,
            section: heading.map_or(0, |token| token.span.start),
        })
    }

    fn opens_block(&self, clause: &Clause) -> bool {
        clause.parts.first().zip(self.block.tokens.first()).is_some_and(|(part, first)| std::ptr::eq(part.0, first))
    }

    fn span(&self) -> Option<Range<usize>> {
        let (start, end) = (self.sentence.first()?.span.start, self.sentence.last()?.span.end);
        Some(with_backticks(self.text, start..end.max(start)))
    }

    fn reach(&self, clause: &Clause) -> Reach {
        let says = |marker| {
            let is_remark = |other: &&Clause| !other.has_content();
            let sources = self.clauses.iter().filter(is_remark).chain(self.lent.map(|lent| &lent.clause));
            sources.chain([clause]).any(|source| source.has(marker))
        };
        if says(Marker::Only) {
            Reach::Sole
        } else if says(Marker::Always) {
            Reach::Universal
        } else {
            Reach::Plain
        }
    }

    fn push_own_terms(&self, terms: &mut Vec<Term>, clause: &Clause, action: Option<Id>) {
        let (mut item, mut previous) = (1_u8, None);
        let first = terms.len();
        for &(token, role) in &clause.parts {
            match token.marker() {
                Some(Marker::Or | Marker::Comma) if role == Role::Core && terms.len() > first => item += 1,
                // The subject goes with every item.
                Some(marker) if marker.negates() && marker != Marker::Banned => {
                    terms.iter_mut().for_each(|term| term.item = 0);
                }
                _ => {}
            }
            let Some(mut term) = self.term(token, role) else {
                previous = None;
                continue;
            };
            term.modifier = previous;
            previous = (Some(term.id) != action && term.is_telling()).then_some(term.id);
            term.item = if role == Role::Core && Some(term.id) != action { item } else { 0 };
            terms.push(term);
        }
        terms.truncate(MOST_TERMS);
    }

    /// Adds the rest of the sentence and the headings. A condition on the first clause governs the later ones.
    fn push_surroundings(&self, terms: &mut Vec<Term>, clause: &Clause) {
        let others = self.clauses.iter().enumerate().filter(|(_, other)| !std::ptr::eq(*other, clause));
        let neighbours = others.flat_map(|(index, other)| {
            let governs = move |role| index == 0 && matches!(role, Role::Condition | Role::Time);
            other.parts.iter().map(move |&(token, role)| (token, if governs(role) { role } else { Role::Aside }))
        });
        let leads = self.block.leads.iter().rev().flat_map(|lead| &lead.tokens).map(|token| (token, Role::Heading));
        let room = MOST_TERMS.saturating_sub(terms.len());
        terms.extend(neighbours.chain(leads).filter_map(|(token, role)| self.term(token, role)).take(room));
    }

    fn term(&self, token: &Token, role: Role) -> Option<Term> {
        let id = match token.kind {
            Kind::Marker(_) => return None,
            Kind::Term(id) | Kind::Path(id) => id,
            Kind::Number(_) => Id::unlisted(key_of(self.text[token.span.clone()].as_bytes())),
        };
        let is_vague = token.spelling == Spelling::Stray
            || (token.spelling != Spelling::Code && token.concept().is_some_and(|concept| concept.is_vague));
        Some(Term {
            id,
            role,
            spelling: token.spelling,
            weight: if is_vague { VAGUE } else { TELLING },
            is_path: matches!(token.kind, Kind::Path(_)),
            modifier: None,
            item: 0,
            span: token.span.clone(),
        })
    }
}

/// The verb that opens the clause or follows its "must" or "never".
fn action_of(clause: &Clause) -> Option<Id> {
    let governs_verb =
        |token: &Token| token.marker().is_some_and(|marker| marker.sets_force() && marker != Marker::Banned);
    let has_modal = clause.main().any(governs_verb);
    let mut predicate = clause
        .parts
        .iter()
        .filter(|part| part.1 == Role::Core)
        .map(|part| part.0)
        .skip_while(|token| has_modal && !governs_verb(token));
    let verb = predicate.find(|token| matches!(token.marker(), None | Some(Marker::Use | Marker::Do)))?;
    let is_verb = verb.is_action() && (has_modal || verb.ending != super::words::Ending::S && !clause.has(Marker::Is));
    if let (true, Kind::Term(id)) = (is_verb, verb.kind) { Some(id) } else { None }
}

/// The one name in the clause that follows "use", "with", "is" or a colon.
fn named(clause: &Clause, text: &str) -> Option<Range<usize>> {
    let is_name = |token: &Token| match (token.spelling, token.concept()) {
        (Spelling::Code, _) => true,
        (spelling, None) => spelling == Spelling::Name && matches!(token.kind, Kind::Term(_)),
        (_, Some(_)) => token.concept().is_some_and(|concept| {
            concept
                .families
                .iter()
                .any(|&index| super::vocabulary::VOCABULARY.families[usize::from(index)].kind == FamilyKind::Tools)
        }),
    };
    let (mut found, mut is_introduced): (Option<Range<usize>>, bool) = (None, false);
    let mut previous_was_name = false;
    for token in clause.main() {
        if is_name(token) {
            match &mut found {
                Some(span) if previous_was_name => span.end = token.span.end,
                None if is_introduced => found = Some(token.span.clone()),
                _ => {}
            }
        } else if !matches!(token.marker(), Some(Marker::Filler | Marker::The | Marker::Only | Marker::Always)) {
            is_introduced = matches!(
                token.marker(),
                Some(Marker::Use | Marker::Means | Marker::Is | Marker::Colon | Marker::Place)
            );
        }
        previous_was_name = is_name(token) && found.as_ref().is_some_and(|span| span.end == token.span.end);
    }
    found.map(|span| with_backticks(text, span))
}

/// Widens a span that starts or ends inside inline code to the whole of that code.
fn with_backticks(text: &str, span: Range<usize>) -> Range<usize> {
    let is_sign = |byte: &u8| byte.is_ascii_punctuation() || *byte == b' ';
    let bytes = text.as_bytes();
    let lead = bytes[..span.start]
        .iter()
        .rev()
        .take(4)
        .take_while(|byte| byte.is_ascii_punctuation())
        .position(|&byte| byte == b'`');
    let start = span.start - lead.map_or(0, |distance| distance + 1);
    let is_open = memchr::memchr_iter(b'`', &bytes[start..span.end]).count() % 2 == 1;
    let tail = bytes[span.end..].iter().take(12).take_while(|byte| is_sign(byte)).position(|&byte| byte == b'`');
    start..span.end + tail.filter(|_| is_open).map_or(0, |distance| distance + 1)
}
