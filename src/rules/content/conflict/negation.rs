//! Direct negation: two sentences with the same words, where one requires and the other forbids.

use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::FxHasher;

use super::context::{Context, Place};
use super::cues::*;
use super::sentence::Sentence;
use super::words::{BREAK, PATH};

/// A sentence that requires or forbids something unconditionally.
pub struct Order {
    /// The hash of the sentence's words, without words such as "must" and "never".
    pub key: u64,
    pub is_ban: bool,
    pub scope: u64,
    pub span: Range<usize>,
    /// The span from the first hashed word to the last.
    pub topic: Range<usize>,
}

pub fn order(text: &str, sentence: &Sentence, context: &Context) -> Option<Order> {
    let is_hedged = sentence.cues & (CONDITION | EXCEPTION | HISTORY | WHEN | ASK) != 0 || context.is_hedged();
    let is_narrated = sentence.opening() & NARRATOR != 0 && sentence.cues & MUST == 0;
    let introduces = text[sentence.span.clone()].ends_with([':', '：']);
    if is_hedged || is_narrated || introduces || context.place != Place::Prose || context.cues & ASK != 0 {
        return None;
    }
    let negations = sentence.words.iter().filter(|word| word.cues & (NOT | BANNED) != 0).count();
    let is_ban = negations == 1 || context.lists_as_ban(sentence);
    let is_order = sentence.cues & MUST != 0 || sentence.opening() & (USE | VERB) != 0;
    if negations > 1 || !is_ban && !is_order || is_ban && sentence.cues & (HERE | PROVISO) != 0 {
        return None;
    }
    let mut hasher = FxHasher::default();
    let mut topic: Option<Range<usize>> = None;
    for word in &sentence.words {
        match word.symbol {
            _ if word.cover & (MUST | USE | NOT | BANNED | FILLER | BAN_TITLE) != 0 => continue,
            BREAK => continue,
            PATH => hasher.write(text[word.span.clone()].as_bytes()),
            symbol => hasher.write_u64(symbol),
        }
        topic.get_or_insert(word.span.clone()).end = word.span.end;
    }
    Some(Order { key: hasher.finish(), is_ban, scope: context.scope, span: sentence.span.clone(), topic: topic? })
}
