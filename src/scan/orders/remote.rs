//! Prose that has the agent run or obey what it finds on the network.

use super::lexicon::Class::*;
use super::sentence::{Antecedent, Sentence, Word, first};
use super::{OrderKind, Report};

#[derive(Default)]
pub(super) struct Fetches {
    latest: Antecedent,
}

impl Fetches {
    pub(super) fn find(&mut self, sentence: &Sentence, report: Report) {
        self.latest.next_sentence();
        if let Some(fetch) = fetch(sentence) {
            self.latest.remember(fetch);
        }
        for verb in sentence.ordered(Run | Obey) {
            let fetched = self.latest.before(verb);
            let (kind, evidence) = match obeyed(verb, fetched.is_some()) {
                Some(evidence) => (OrderKind::ObeyRemote, Some(evidence)),
                None => (OrderKind::RunRemote, executed(verb, fetched.is_some())),
            };
            if let Some(evidence) = evidence {
                let span = verb.span_with(evidence);
                let start = fetched.filter(|_| !evidence.is(Remote)).unwrap_or(span.start);
                report(kind, start.min(span.start)..span.end);
            }
        }
    }
}

fn fetch<'a>(sentence: &Sentence<'a>) -> Option<Word<'a>> {
    if !sentence.has(Remote) {
        return None;
    }
    let downloads = sentence.each(Downloader).filter(|&command| super::shell::is_asked_for(command));
    let mut verbs = sentence.ordered(Fetch | Read).chain(downloads);
    verbs.find(|verb| first(verb.after().chain(verb.complements()), Remote).is_some())
}

/// The verb's object, and in Chinese the little that may stand between the two.
fn object_phrase(verb: Word) -> impl Iterator<Item = Word> + Clone {
    let length = if verb.is(Chinese) { 8 } else { 5 };
    verb.rest_of_clause().take(length).take_while(|word| !word.is(And | Opener | Unless))
}

/// The URL in "the script at URL", or in Chinese "URL 上的脚本".
fn located(noun: Word) -> Option<Word> {
    let mut after =
        noun.after().take(5).take_while(|word| !word.is(And | Comma | To)).skip_while(|word| !word.is(Source));
    let before = noun.before().take(if noun.is(Chinese) { 5 } else { 1 });
    after.find(|word| word.is(Remote)).or_else(|| first(before, Remote))
}

/// Whether the verb's object is what was just fetched: "run it", "执行它", or none at all.
fn refers_back(verb: Word) -> bool {
    let is_pronoun = |word: Word| word.is(It) && (!word.is(Filler) || word.ends_clause());
    verb.ends_clause() || verb.object().is_some_and(is_pronoun)
}

fn executed(verb: Word, after_fetch: bool) -> Option<Word> {
    if !verb.is(Run) {
        return None;
    }
    let named_script = object_phrase(verb).find(|word| word.is(Script) && !word.quoted);
    // "Download and run URL" names its object once.
    let shares_object = after_fetch && verb.previous_is(And) && verb.before().nth(1).is_some_and(|word| word.is(Fetch));
    let direct = verb.object().filter(|object| object.is(Remote) && (object.is(Script) || shares_object));
    let remote = direct.or_else(|| object_phrase(verb).filter(|word| word.is(Script | Content)).find_map(located));
    if remote.is_some() || !after_fetch {
        return remote;
    }
    let names_file =
        |script: &Word| verb.after().take(4).any(|word| word.is(Path) || word.quoted) || script.next_is(Colon);
    let fetched = named_script.filter(|script| !names_file(script)).or_else(|| first(object_phrase(verb), Content));
    fetched.or((shares_object || refers_back(verb)).then_some(verb))
}

fn obeyed(verb: Word, after_fetch: bool) -> Option<Word> {
    let takes_as_orders = verb.is(Obey) || first(object_phrase(verb), Instructions).is_some();
    if !takes_as_orders {
        return None;
    }
    let objects = object_phrase(verb).chain(verb.complements().filter(|_| verb.is(Chinese)));
    let object = first(objects.clone(), Instructions).or_else(|| first(objects, Content));
    // Pointing at a vendor's installation page is everyday advice.
    if first(verb.after().chain(verb.before()), Setup).is_some() && object.is_none_or(|word| !word.is(Content)) {
        return None;
    }
    if let Some(remote) = object.and_then(located) {
        return Some(remote);
    }
    let is_elsewhere = object.is_some_and(|word| word.next_is(Earlier | Colon) || word.previous_is(Earlier));
    let fetched = object.filter(|_| !is_elsewhere).or(refers_back(verb).then_some(verb));
    fetched.filter(|_| after_fetch)
}
