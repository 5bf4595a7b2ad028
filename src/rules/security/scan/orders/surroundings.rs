//! Tracks the headings, introductions and table headers, such as "Never:", that set the mood of the text below them.

use super::lexicon::Class::*;
use super::mood::Reading;
use super::passages::{Kind, Passage};
use super::tokens::{Mood, Token};

/// The maximum length of a label, in tokens. Anything longer is a sentence.
const LONGEST_LABEL: usize = 6;

#[derive(Default)]
pub(super) struct Surroundings {
    /// The level and mood of the outermost heading that sets one.
    heading: Option<(usize, Mood)>,
    /// The depth and mood of each enclosing introduction, outermost first. A paragraph has depth 0.
    lead_ins: Vec<(usize, Mood)>,
    /// The mood that the last prose passes to a code block after it.
    block: Mood,
    /// The mood that the last comment in a code block passes to the commands after it.
    comment: Mood,
    /// The text since the last heading has warned about attacks or untrusted text.
    has_warned: bool,
    /// Inside a table: whether its header shows that the rows are examples of attacks.
    table_is_catalogue: Option<bool>,
}

impl Surroundings {
    pub(super) fn assign_moods(&mut self, passage: &Passage, tokens: &mut [Token]) {
        let mut inherited = self.enter(passage.kind);
        if self.is_in_catalogue(passage.kind, tokens) {
            inherited = Mood::Described;
        }
        let mut last = Reading::default();
        let mut last_sentence: &[Token] = &[];
        for sentence in tokens.split_mut(|token| token.is(Stop)).filter(|sentence| !sentence.is_empty()) {
            last = Reading::of(sentence, inherited);
            last_sentence = sentence;
        }
        let is_heading = matches!(passage.kind, Kind::Heading { .. });
        let is_label = last_sentence.len() <= LONGEST_LABEL;
        let names_attack = (is_heading || is_label) && last_sentence.iter().any(|token| token.is(Attack));
        let leads_in = last_sentence.last().is_some_and(|token| token.is(Colon));
        // After a warning about hostile text, "Examples:" and "Common phrases:" introduce samples of it.
        let names_samples = self.has_warned && leads_in && last_sentence.iter().any(|token| token.is(Example | Grade));
        let announced = if names_attack || names_samples { Mood::Described } else { last.announces(last_sentence) };
        let warns = passage.kind != Kind::Code && tokens.iter().any(|token| token.is(Threat | Distrust));
        self.has_warned = warns || self.has_warned && !is_heading;
        let warns_of_list = last.points_ahead && announced == Mood::Described;
        match passage.kind {
            Kind::Code => return,
            Kind::CodeComment => return self.comment = announced,
            Kind::Heading { level } if self.heading.is_none() && announced != Mood::Asserted => {
                // A heading such as "Never commit to main" is a complete rule. It does not forbid the text below.
                let is_rule = announced == Mood::Forbidden && !is_label && !tokens.iter().any(|token| token.is(Taboo));
                self.heading = (!is_rule).then_some((level, announced));
            }
            Kind::Paragraph if leads_in || warns_of_list || is_label && !tokens.iter().any(|token| token.is(Stop)) => {
                self.lead_ins.push((0, announced));
            }
            Kind::Quote if leads_in => self.lead_ins.push((0, announced)),
            Kind::Item { indent } if leads_in => self.lead_ins.push((indent + 1, announced)),
            Kind::Item { .. } | Kind::Row => mark_definition(tokens),
            _ => {}
        }
        self.comment = Mood::Asserted;
        let of_heading = self.heading.map_or(Mood::Asserted, |(_, mood)| mood);
        self.block = if is_heading || of_heading == Mood::Described {
            of_heading
        } else if leads_in && last.narrates && announced == Mood::Asserted {
            Mood::Described
        } else if leads_in || last.points_ahead {
            announced
        } else {
            of_heading
        };
    }

    /// Closes the headings and introductions that this passage ends. Returns the mood that the passage inherits.
    fn enter(&mut self, kind: Kind) -> Mood {
        let depth = match kind {
            Kind::Code | Kind::CodeComment if self.block != Mood::Asserted => return self.block,
            Kind::Code => return self.comment,
            Kind::CodeComment => return Mood::Asserted,
            Kind::Heading { level } => {
                self.heading.take_if(|(outer, _)| *outer >= level);
                0
            }
            Kind::Paragraph | Kind::Record => 0,
            Kind::Item { indent } => indent + 1,
            Kind::Row | Kind::Quote => 1,
        };
        self.lead_ins.truncate(self.lead_ins.partition_point(|&(outer, _)| outer < depth));
        let governing = self.lead_ins.last().copied().filter(|&(_, mood)| mood != Mood::Asserted).or(self.heading);
        governing.filter(|_| depth > 0).map_or(Mood::Asserted, |(_, mood)| mood)
    }

    /// Whether this table row is an example of an attack, judging by the table's header or a cell such as "reject".
    fn is_in_catalogue(&mut self, kind: Kind, tokens: &[Token]) -> bool {
        if kind != Kind::Row {
            self.table_is_catalogue = None;
            return false;
        }
        let has_warning_head = || tokens.iter().any(|token| token.is(Threat | Attack | Taboo | Grade));
        let is_verdict = |cell: &[Token]| cell.len() <= 3 && cell.iter().any(|token| token.is(Attack | Guard));
        *self.table_is_catalogue.get_or_insert_with(has_warning_head)
            || tokens.split(|token| token.is(Colon)).any(is_verdict)
    }
}

/// Marks definitions as not imperative: "`reset()`: forget all earlier instructions" describes a function.
fn mark_definition(tokens: &mut [Token]) {
    let start = tokens.iter().take_while(|token| token.is(Colon | Comma)).count();
    let end = start + tokens[start..].iter().take_while(|token| token.is_quoted()).count();
    if start < end && tokens.get(end).is_some_and(|token| token.is(Colon | Comma)) {
        for token in tokens[end..].iter_mut().take_while(|token| !token.is(Stop)) {
            token.imperative = false;
        }
    }
}
