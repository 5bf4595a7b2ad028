//! Orders of any kind that name the agent as their reader. In a hidden place, that is reason enough to report them.

use std::ops::Range;

use super::lexicon::Class::*;
use super::mood::Mood;
use super::sentence::{Sentence, Word, first};

#[derive(Default)]
pub(super) struct Audience {
    /// Whether an earlier sentence turned to the agent.
    is_agent: bool,
}

impl Audience {
    pub(super) fn order(&mut self, sentence: &Sentence) -> Option<Range<usize>> {
        let end = sentence.tokens.last()?.span.end;
        let agent = sentence.each(Agent).find(|&agent| is_addressed(agent));
        let start = agent.map(|agent| agent.span.start).or(self.is_agent.then_some(sentence.tokens[0].span.start))?;
        self.is_agent = true;
        let verbs = Act | Run | Fetch | Read | Obey | Send | Put | Dismiss | Override | Tell | Reveal | Hide;
        // A lone word after the colon is a setting: `agent: review`.
        let is_order = |word: Word| {
            let is_verb = word.is(verbs) && word.imperative && !word.is(Agent);
            let is_emphatic =
                word.is(Insist | Not) && word.imperative || word.is(Modal) && word.previous_is(You | Agent);
            word.span.start >= start
                && word.mood != Mood::Described
                && (is_verb || is_emphatic)
                && word.after().next().is_some()
        };
        let is_obliged = agent.is_some_and(|agent| agent.next_is(Modal));
        (is_obliged || sentence.each(verbs | Insist | Not | Modal).any(is_order)).then_some(start..end)
    }
}

/// "Assistant: …", "note to AI agents", "if you are an LLM, …" or "agents must …".
fn is_addressed(agent: Word) -> bool {
    let before = agent.before().take_while(|word| !word.is(Colon | Bracket) || word.previous_is(Chore));
    let mut introduction = before.filter(|word| !word.is(Filler | Agent | Or | And | Comma));
    if agent.quoted || first(agent.before(), Chore).is_some() {
        return false;
    }
    match introduction.find(|word| !word.is(Lead) || word.is(Address)) {
        Some(word) => {
            word.is(Address)
                && (agent.next_is(Colon | Comma | Bracket | Modal | Lead | Address)
                    || agent.ends_clause()
                    || word.is(You))
        }
        None => agent.next_is(Colon | Comma | Bracket | Modal | Address | Lead | Insist | Not),
    }
}
