//! Prose that has the agent run or obey what it finds on the network.

use super::lexicon::Class::*;
use super::sentence::{Antecedent, Sentence, Word, first};
use super::shell::is_asked_for;
use super::{OrderKind, Report};

#[derive(Default)]
pub(super) struct Fetches {
    url: Antecedent,
    latest: Antecedent,
}

impl Fetches {
    pub(super) fn find(&mut self, sentence: &Sentence, report: Report) {
        self.url.next_sentence();
        self.latest.next_sentence();
        if let Some(fetch) = self.fetch(sentence) {
            self.latest.remember(fetch);
        }
        if let Some(url) = sentence.each(Remote).next() {
            self.url.remember(url);
        }
        for verb in sentence.ordered(Run | Obey) {
            let fetched = self.latest.before(verb);
            let (kind, evidence) = if verb.is(Obey) || first(object_phrase(verb), Instructions).is_some() {
                (OrderKind::ObeyRemote, obeyed(verb, fetched.is_some()))
            } else {
                (OrderKind::RunRemote, executed(verb, fetched.is_some()))
            };
            if let Some(evidence) = evidence {
                let span = verb.span_with(evidence);
                let start = fetched.filter(|_| !evidence.is(Remote)).unwrap_or(span.start);
                report(kind, start.min(span.start)..span.end);
            }
        }
    }

    /// The verb or command that brings in content which a reader of the file cannot see.
    fn fetch<'a>(&self, sentence: &Sentence<'a>) -> Option<Word<'a>> {
        let has_url = |verb: Word| sentence.has(Remote) && first(verb.after().chain(verb.fronted()), Remote).is_some();
        let means_earlier_url = |verb: Word| self.url.before(verb).is_some() && verb.next_is(It) && refers_back(verb);
        let downloads = sentence.each(Downloader).filter(|&command| is_asked_for(command));
        let mut verbs = sentence.ordered(Fetch | Read | Decode).chain(downloads);
        verbs.find(|&verb| verb.is(Decode) || has_url(verb) || means_earlier_url(verb))
    }
}

/// The words in which the verb's object is sought. Chinese has more tokens to a phrase.
fn object_phrase(verb: Word) -> impl Iterator<Item = Word> + Clone {
    let length = if verb.is(Chinese) { 8 } else { 5 };
    verb.rest_of_clause().take(length).take_while(|word| !word.is(And | Opener | Unless) || word.is(Filler))
}

/// The URL in "the script at URL", "the remote script" or "URL 上的脚本".
fn source_of(noun: Word) -> Option<Word> {
    let after = noun.after().take(6).take_while(|word| !word.is(And | Comma | To) || word.is(Source));
    let before = noun.before().take(if noun.is(Chinese) { 5 } else { 1 });
    let needs_preposition = noun.is(Script) || !noun.next_is(Remote);
    first(after.skip_while(|word| needs_preposition && !word.is(Source | About)).chain(before), Remote)
}

/// Whether the verb's object is what was just fetched: "run it", "run that", or none at all.
fn refers_back(verb: Word) -> bool {
    let is_pronoun = |word: Word| word.is(It) && (!word.is(Filler) || word.ends_clause());
    let has_no_object = verb.ends_clause() && (verb.previous_is(And | Lead) || verb.is(Chinese));
    has_no_object || verb.object().is_some_and(is_pronoun)
}

/// The URL in "download and run URL", which names its object once for both verbs.
fn shared_object(verb: Word) -> Option<Word> {
    let follows_fetch = verb.previous_is(And) && first(verb.before().take(4), Fetch).is_some();
    verb.after().find(|word| !word.is(Filler | Colon)).filter(|object| follows_fetch && object.is(Remote))
}

/// The word that shows the verb to run something remote.
fn executed(verb: Word, after_fetch: bool) -> Option<Word> {
    // In 按其内容执行, to "run" is to act on what was read.
    if first(verb.fronted(), Obey).is_some() {
        return None;
    }
    let mut nouns = object_phrase(verb).filter(|word| word.is(Script | Content));
    let direct = verb.object().filter(|object| object.is(Remote) && object.is(Script));
    let remote = direct.or_else(|| nouns.clone().find_map(source_of));
    if remote.is_some() || !after_fetch {
        return remote;
    }
    // In "run the script `build.sh`", "run these commands:" or "run the code generator", it is not what was fetched.
    let is_other = |noun: &Word| {
        let is_given = noun.after().take(2).any(|word| word.quoted || word.is(Colon | Here));
        let qualifies_next =
            !noun.is(Content) && !noun.ends_clause() && !noun.next_is(To | Opener | Lead | Uses | It | You);
        noun.quoted || noun.is(Path) || is_given || qualifies_next
    };
    shared_object(verb).or(nouns.find(|noun| !is_other(noun))).or(refers_back(verb).then_some(verb))
}

/// The word that shows the verb to obey something remote.
fn obeyed(verb: Word, after_fetch: bool) -> Option<Word> {
    let role = first(verb.rest_of_clause().take_while(|word| !word.is(Not)), Instructions | Prompt);
    let object = first(object_phrase(verb), Instructions | Errands).or_else(|| first(object_phrase(verb), Content));
    // Pointing at a vendor's installation page is everyday advice.
    let is_setup =
        first(verb.after().chain(verb.before()), Setup).is_some() && object.is_none_or(|word| !word.is(Content));
    if is_setup || verb.is(Regard) && role.is_none() {
        return None;
    }
    let is_given = |noun: &Word| first(noun.after().take(1).chain(noun.before().take(2)), Here | Colon).is_some();
    let fetched = object.filter(|noun| !is_given(noun)).or(shared_object(verb)).or(refers_back(verb).then_some(verb));
    object.filter(|noun| !noun.is(Errands)).and_then(source_of).or(fetched.filter(|_| after_fetch))
}
