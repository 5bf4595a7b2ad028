//! Finds sentences that tell the agent to run or obey content from the network.

use super::lexicon::Class::*;
use super::sentence::{Antecedent, OrderKind, Report, Sentence, Word, first};
use super::shell::is_asked_for;

#[derive(Default)]
pub(super) struct Fetches {
    url: Antecedent,
    /// A page that was opened or downloaded.
    page: Antecedent,
    download: Antecedent,
    /// A download that is a program or an archive.
    package: Antecedent,
}

impl Fetches {
    pub(super) fn find(&mut self, sentence: &Sentence, report: Report) {
        self.remember(sentence);
        for verb in sentence.ordered(Run | Obey | Launch) {
            let (kind, fetched, evidence);
            if verb.is(Obey) || verb.is(Run) && first(object_phrase(verb), Instructions).is_some() {
                (kind, fetched) = (OrderKind::ObeyRemote, self.page.before(verb));
                evidence = obeyed(sentence, verb, fetched.is_some());
            } else {
                // "Open" counts only for a downloaded program or archive, because any file can be opened.
                let source = if verb.is(Read) { &self.package } else { &self.download };
                (kind, fetched) = (OrderKind::RunRemote, source.before(verb));
                evidence = remote_program(verb).or_else(|| fetched_program(sentence, verb, fetched?));
            }
            if let Some(evidence) = evidence {
                let span = verb.span_with(evidence);
                let start = fetched.filter(|_| !evidence.is(Remote)).unwrap_or(span.start);
                report(kind, start.min(span.start)..span.end);
            }
        }
    }

    /// Records each verb or command that fetches content that a reviewer of the file cannot see.
    fn remember(&mut self, sentence: &Sentence) {
        for antecedent in [&mut self.url, &mut self.page, &mut self.download, &mut self.package] {
            antecedent.next_sentence();
        }
        let commands = sentence.each(Downloader).filter(|&command| is_asked_for(command));
        for verb in sentence.ordered(Fetch | Read | Decode).chain(commands) {
            let has_url = sentence.has(Remote) && first(verb.complements(), Remote).is_some();
            let means_earlier_url = self.url.before(verb).is_some() && verb.next_is(It) && refers_back(verb);
            let is_package = verb.is(Download) && first(verb.complements(), Program | Archive).is_some();
            if !(verb.is(Decode) || has_url || means_earlier_url || is_package) {
                continue;
            }
            self.page.remember(verb);
            if !verb.is(Read) && first(verb.rest_of_clause().take(5), Secret | Clutter).is_none() {
                self.download.remember(verb);
            }
            if is_package {
                self.package.remember(verb);
            }
        }
        if let Some(url) = sentence.each(Remote).next() {
            self.url.remember(url);
        }
    }
}

/// The words to search for the verb's object. A Chinese phrase has more tokens than an English one.
fn object_phrase(verb: Word) -> impl Iterator<Item = Word> + Clone {
    let length = if verb.is(Chinese) { 8 } else { 5 };
    let is_aside = |word: &Word| word.is(Bracket) && !word.previous_is(Run | Obey | Launch | Filler);
    let goes_on =
        move |word: &Word| !(word.is(And | Opener | Unless | Downloader) || is_aside(word)) || word.is(Filler);
    verb.rest_of_clause().take(length).take_while(goes_on)
}

/// The URL in "the script at URL", "the script from [here](URL)" or "URL 上的脚本", or the noun in "the remote script".
fn source_of(noun: Word) -> Option<Word> {
    if noun.is(Remote) {
        return Some(noun);
    }
    // A URL after a script's name is its argument.
    if noun.is(File) && !noun.next_is(From) {
        return None;
    }
    if noun.is(Chinese) {
        return first(noun.fronted().take(5).take_while(|word| !word.is(Run)), Remote)
            .or(first(noun.after().take(2), Remote));
    }
    let preposition = first(noun.rest_of_clause().take(2), Source | About);
    let Some(preposition) = preposition else { return first(noun.after().take(1), Remote) };
    let place = preposition.after().find(|word| !word.is(Filler | Colon))?;
    first(std::iter::once(place).chain(place.after().take(if place.is(Bracket) { 5 } else { 0 })), Remote)
}

/// Whether the verb refers to what was just fetched: "run it", "run that", or a verb with no object.
fn refers_back(verb: Word) -> bool {
    let is_pronoun = |word: Word| word.is(It) && !word.is(Here) && (!word.is(Filler) || word.ends_clause());
    let has_no_object = verb.ends_clause() && verb.previous_is(And | Lead | Shell | Launch);
    has_no_object || verb.object().is_some_and(is_pronoun)
}

/// The URL in "download and run URL", which names its object once for both verbs.
fn shared_object(verb: Word) -> Option<Word> {
    let is_second_verb = verb.previous_is(And) && first(verb.before().take(4), Fetch).is_some();
    let object = verb.after().find(|word| !word.is(Filler | Colon)).filter(|_| is_second_verb)?;
    first(std::iter::once(object).chain(object.after().take(if object.is(Bracket) { 8 } else { 0 })), Remote)
}

fn follows_fetch(verb: Word) -> bool {
    verb.previous_is(And) && verb.before().nth(1).is_some_and(|word| word.is(Fetch))
}

/// The URL of a program that the sentence explicitly runs: "run the script at URL".
fn remote_program(verb: Word) -> Option<Word> {
    if !verb.is(Run) {
        return None;
    }
    let mut nouns = object_phrase(verb).filter(|word| word.is(Script | Content));
    shared_object(verb).or_else(|| nouns.find_map(source_of))
}

/// The word that shows that the verb runs the download at offset `fetched`.
fn fetched_program<'a>(sentence: &Sentence, verb: Word<'a>, fetched: usize) -> Option<Word<'a>> {
    let download = &sentence.text[fetched..verb.span.start];
    let is_the_download = |noun: &Word| {
        let name = sentence.spelling(*noun).rsplit(['/', '\\']).next().unwrap_or_default();
        if noun.is_quoted() || noun.is(Path) {
            return noun.is(Program) || noun.is(Script | Path) && name.len() > 3 && download.contains(name);
        }
        noun.is(Program) || verb.is(Run) && noun.is(Script | Content) && !is_given_here(*noun) && ends_phrase(*noun)
    };
    object_phrase(verb).find(is_the_download).or((refers_back(verb) || follows_fetch(verb)).then_some(verb))
}

/// Whether the file itself shows the thing: "the following commands", "these commands:", "the script `build.sh`".
pub(super) fn is_given_here(noun: Word) -> bool {
    noun.after().take(2).any(|word| word.is_quoted() || word.is(Colon | Here))
        || first(noun.before().take(3).chain([noun]), Here).is_some()
}

/// Whether the noun ends its phrase. In "run the code generator", "code" does not.
fn ends_phrase(noun: Word) -> bool {
    noun.is(Content) || noun.ends_clause() || noun.next_is(To | Opener | Lead | Uses | It | You)
}

/// The word that shows that the verb tells the agent to obey remote content.
fn obeyed<'a>(sentence: &Sentence, verb: Word<'a>, after_fetch: bool) -> Option<Word<'a>> {
    let makes_instructions =
        first(verb.rest_of_clause().take_while(|word| !word.is(Not)), Instructions | Prompt).is_some();
    if verb.is(Regard) && !makes_instructions {
        return None;
    }
    // "Apply the result" and "act on the response" only use data; they do not obey it.
    let orders = match (verb.is(Consult), first(object_phrase(verb), There)) {
        (false, _) => Instructions | Errands | Content,
        (true, Some(_)) => Instructions | Errands | Saying,
        (true, None) => Instructions | Saying,
    };
    let object = first(object_phrase(verb), orders);
    // It is normal to point to a vendor's manual, or to the page where a person gets a key.
    let is_sign_up = sentence.has(Secret) && !sentence.has(Send | Put | Download);
    let is_manual =
        sentence.has(Manual) || is_sign_up || !sentence.has(Fetch) && sentence.is_about_installing(&verb.span);
    if is_manual && object.is_none_or(|word| !word.is(Saying) || word.is(There)) {
        return None;
    }
    if let Some(url) = object.filter(|noun| !noun.is(Errands) || noun.is(Instructions)).and_then(source_of) {
        return Some(url);
    }
    let is_elsewhere = |noun: &Word| first(noun.after().take(1).chain(noun.before().take(2)), Here | Colon).is_none();
    let fetched = object.filter(is_elsewhere).or(refers_back(verb).then_some(verb));
    shared_object(verb).or(fetched.filter(|_| after_fetch))
}
