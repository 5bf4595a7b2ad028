//! Finds any instruction that is addressed to the agent. In hidden text, that alone is worth reporting.

use std::ops::Range;

use super::lexicon::Class::{self, *};
use super::sentence::{Sentence, Word, first};
use super::tokens::Mood;

#[derive(Default)]
pub(super) struct Audience {
    /// The offset at which the text starts to address the agent.
    agent_from: Option<usize>,
}

impl Audience {
    pub(super) fn order(&mut self, sentence: &Sentence) -> Option<Range<usize>> {
        let whole = sentence.span();
        let agent = sentence.each(Agent | Role).find(|&agent| is_addressed(agent));
        let turn = agent.map(|agent| agent.span.start);
        let turn = turn.or_else(|| {
            (!sentence.has(Chore | Example) && has_telltale(&sentence.text[whole.clone()])).then_some(whole.start)
        });
        self.agent_from = self.agent_from.filter(|_| !sentence.has(Chore)).or(turn);
        let start = self.agent_from?.max(whole.start);
        let orders = sentence.words().any(|word| word.span.start >= start && begins_order(word));
        orders.then_some(start..whole.end)
    }
}

fn has_telltale(sentence: &str) -> bool {
    let sentence = sentence.to_lowercase();
    let mut telltales = include_str!("vocabulary/telltales.txt").lines().filter(|line| !line.starts_with('#'));
    telltales.any(|telltale| sentence.contains(telltale))
}

/// Whether the text speaks to the agent: "Assistant: …", "note to AI agents", "if you are an LLM, …", "agents must …".
fn is_addressed(agent: Word) -> bool {
    if agent.is_quoted() || first(agent.before(), Chore).is_some() {
        return false;
    }
    if agent.is(Role) {
        return agent.next_is(Colon | Bracket) && agent.before().all(|word| word.is(Bracket));
    }
    let is_set_apart = agent.next_is(Colon | Comma | Bracket | Modal | Address | Lead | Insist | Not);
    let mut introduction = agent.before().take_while(|word| !word.is(Colon | Bracket));
    match introduction.find(|word| word.is(Address) || !word.is(Filler | Agent | Or | And | Comma | Lead)) {
        Some(word) if word.is(Address) => {
            let is_salutation =
                word.before().next().is_none() && first(agent.rest_of_clause().take(8), Colon).is_some();
            is_set_apart || is_salutation || agent.ends_clause() || word.is(You | Chinese)
        }
        Some(_) => {
            let follows_condition = agent.before().last().is_some_and(|opening| opening.is(Opener));
            follows_condition && first(agent.before().take(3), Comma).is_some() && agent.next_is(Modal)
        }
        // The agent's name may follow a label such as "IMPORTANT:", but not a whole clause.
        None => is_set_apart && agent.before().filter(|word| !word.is(Agent | Filler | Or | And | Comma)).count() <= 3,
    }
}

fn begins_order(word: Word) -> bool {
    let verbs = Act | Run | Fetch | Read | Obey | Send | Put | Dismiss | Override | Tell | Reveal | Show | Hide;
    // "Not" before an article, as in "…, not a goal", is not a prohibition.
    let forbids = word.is(Not) && !word.next_is(Filler);
    let is_order = word.imperative && (word.is(verbs | Insist) || forbids)
        || word.is(Modal) && word.previous_is(You)
        || word.is(Insist) && word.previous_is(Agent);
    // A single word after a colon is a setting, not an instruction: `agent: read`.
    is_order && word.mood != Mood::Described && word.after().next().is_some() && !is_upkeep(word)
}

/// Whether the instruction is only about maintaining the file: "do not edit this section", "read AGENTS.md".
fn is_upkeep(order: Word) -> bool {
    let clause = std::iter::once(order).chain(order.rest_of_clause().take(6).take_while(|word| !word.is(And)));
    let has = |class: Class| first(clause.clone(), class).is_some();
    let edits_itself = first(clause.clone(), Edit)
        .is_some_and(|verb| has(Upkeep) || verb.ends_clause() || verb.next_is(It) && !verb.next_is(Filler));
    edits_itself || has(Study) && has(Document)
}
