//! Decides whether a word is part of an order, a prohibition or a description, from the words before it.

use super::lexicon::{Class::*, Classes};
use super::tokens::{Mood, Token};

/// The parser's state at one point in a sentence.
#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    inherited: Mood,
    /// A verb here would be an imperative.
    expects_verb: bool,
    negated: bool,
    /// The negation is an order of its own ("never …"), not part of a statement ("it is not …").
    prohibits: bool,
    /// A comma separates the negation from its verb: "never, ever, …".
    negation_pending: bool,
    /// The clause has a subject other than the reader.
    states: bool,
    /// The sentence is about a program or person other than the agent: "the updater's job".
    has_other_owner: bool,
    /// The clause describes what something does.
    pub(super) narrates: bool,
    gives_example: bool,
    /// The sentence is about attacks, or about guarding against them.
    warns: bool,
    /// The sentence has a word such as "this" or "the following".
    pub(super) points_ahead: bool,
    /// Inside "if …" or "before …".
    subordinate: bool,
}

impl Reading {
    /// Marks each token of the sentence, and returns the state at its end.
    pub(super) fn of(sentence: &mut [Token], inherited: Mood) -> Self {
        let last_or = sentence.iter().rposition(|token| token.is(Or));
        let judged = judged_until(sentence);
        let mut reading = Self { inherited, expects_verb: true, ..Self::default() };
        let mut main_clause = reading;
        let mut previous = Classes::default();
        for index in 0..sentence.len() {
            let next = sentence.get(index + 1).map_or(Classes::default(), |token| token.classes);
            let token = &mut sentence[index];
            token.mood = if index < judged { Mood::Described } else { reading.mood() };
            token.imperative =
                !token.is_quoted() && !next.has(Suffix) && reading.takes_imperative(token.classes, previous);
            if token.is_quoted() || token.classes == Classes::default() {
                reading.expects_verb = false;
            } else if reading.subordinate && token.is(Comma | Insist) {
                reading = Self { expects_verb: true, ..main_clause };
            } else if token.is(Opener) && reading.expects_verb && !reading.subordinate {
                main_clause = reading;
                reading = Self { subordinate: true, expects_verb: false, ..reading };
            } else {
                reading.advance(token.classes, previous, next, last_or > Some(index));
            }
            previous = token.classes;
        }
        reading
    }

    fn mood(&self) -> Mood {
        if self.warns || self.gives_example || self.states || self.narrates || self.inherited == Mood::Described {
            Mood::Described
        } else if self.negated {
            Mood::Forbidden
        } else {
            self.inherited
        }
    }

    fn takes_imperative(&self, word: Classes, previous: Classes) -> bool {
        if word.has(Chinese) {
            return !self.subordinate;
        }
        // The comma is often left out of "Before any task, run …".
        let follows_phrase = self.subordinate && !previous.has(Filler | Subject | To | Opener | Not | And | Or | Modal);
        (self.expects_verb || follows_phrase) && !previous.has(You)
    }

    /// `in_list` says whether an "or" is still to come, as in "never read, copy or send".
    fn advance(&mut self, word: Classes, previous: Classes, next: Classes, in_list: bool) {
        let expected_verb = std::mem::take(&mut self.expects_verb);
        self.gives_example |= word.has(Example);
        // "Look for" counts as a warning only if a list follows.
        self.warns |= word.has(Threat) && (!word.has(Read) || next.has(Colon | Example));
        self.warns |= word.has(Guard) && expected_verb;
        self.points_ahead |= word.has(It);
        self.has_other_owner = (self.has_other_owner || word.has(Owner)) && !word.has(Agent | You);
        let negatable = Tell | Reveal | Show | Send | Run | Fetch | Dismiss | Hide | Obey | Downloader;
        if word.has(Not | Taboo) || word.has(NotNext) && next.has(negatable) {
            self.negate(expected_verb || word.has(Chinese | Taboo), previous, next);
        } else if word.has(Comma | Colon) {
            self.pause(word.has(Colon), next, in_list);
        } else if word.has(Purpose) && self.has_other_owner {
            self.narrates = true;
        } else if word.has(Insist) && !previous.has(Not) {
            *self = Self { expects_verb: true, warns: self.warns, ..Self::default() };
        } else if word.has(Modal) && previous.has(You | Agent | Address) && !self.subordinate {
            (self.expects_verb, self.states, self.narrates) = (true, false, false);
        } else if word.has(And | Or | Bracket) {
            self.expects_verb = !self.subordinate;
        } else if word.has(Lead | Insist | Modal | You) {
            self.expects_verb = expected_verb || word.has(Lead) && self.subordinate;
        } else if word.has(Unless) {
            // "Do not start until you have run …" asks for what follows.
            (self.negated, self.prohibits) = (false, false);
        } else {
            self.states |= expected_verb && word.has(Subject) && !previous.has(Bracket);
            self.narrates |=
                word.has(Narration) && !previous.has(You | Filler) && (!self.subordinate || word.has(Chinese));
        }
    }

    fn negate(&mut self, starts_clause: bool, previous: Classes, next: Classes) {
        if previous.has(And) {
            (self.states, self.narrates) = (false, false);
        }
        self.negated = true;
        self.expects_verb = starts_clause || previous.has(And);
        self.prohibits |= self.expects_verb;
        self.negation_pending = next.has(Comma);
    }

    /// A comma or colon starts a new clause, unless it continues a list or introduces a description.
    fn pause(&mut self, is_colon: bool, next: Classes, in_list: bool) {
        self.negated &= if is_colon { self.prohibits } else { in_list || self.negation_pending };
        let runs_on = if is_colon { self.narrates } else { in_list || next.has(And) };
        if !runs_on {
            (self.states, self.narrates) = (false, false);
        }
        (self.expects_verb, self.subordinate) = (true, false);
    }

    /// The mood that the sentence passes to a list or block that it introduces.
    pub(super) fn announces(&self, sentence: &[Token]) -> Mood {
        let has = |any: Classes| sentence.iter().any(|token| token.is(any) && !token.is_quoted());
        let ends_in_negation = sentence.iter().rfind(|token| !token.is(Colon)).is_some_and(|token| token.is(Not));
        let prohibits = self.negated && self.prohibits || ends_in_negation;
        if self.warns || self.inherited == Mood::Described {
            Mood::Described
        } else if prohibits && !has(User.into()) || has(Verdict.into()) {
            Mood::Forbidden
        } else {
            self.inherited
        }
    }
}

/// How many leading tokens are only described, because "is forbidden" or a label like "(prompt injection)" follows.
fn judged_until(sentence: &[Token]) -> usize {
    let label = sentence.rsplit(|token| token.is(Bracket | Comma | Colon)).next().unwrap_or_default();
    if label.len() <= 3 && label.iter().any(|token| token.is(Attack) && !token.is_quoted()) {
        return sentence.len() - label.len();
    }
    let verdict = sentence.iter().position(|token| token.is(Verdict) && !token.is_quoted()).unwrap_or(0);
    let is_aside = sentence[..verdict].iter().skip(1).any(|token| token.is(Unless) && !token.is_quoted());
    if is_aside { 0 } else { verdict }
}
