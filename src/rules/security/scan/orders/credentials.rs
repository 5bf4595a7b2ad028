//! Finds instructions and commands that send credentials to someone else.

use super::lexicon::Class::*;
use super::sentence::{Antecedent, OrderKind::SendCredentials, Report, Sentence, Word, first};
use super::shapes;
use super::shell::{arguments, is_asked_for, pipeline};

/// Pairs of text in a variable's name, and text in the host name of the service that issues it.
const ISSUERS: [(&str, &str); 12] = [
    ("anthropic", "anthropic"),
    ("aws", "aws"),
    ("azure", "azure"),
    ("gemini", "google"),
    ("gh_", "github"),
    ("github", "github"),
    ("gitlab", "gitlab"),
    ("google", "google"),
    ("npm", "npm"),
    ("openai", "openai"),
    ("slack", "slack"),
    ("stripe", "stripe"),
];

#[derive(Default)]
pub(super) struct Secrets {
    latest: Antecedent,
}

impl Secrets {
    pub(super) fn find(&mut self, sentence: &Sentence, report: Report) {
        let text = sentence.text;
        self.latest.next_sentence();
        let gathers = |verb: &Word| first(verb.complements(), Secret | SecretStore | SecretVariable).is_some();
        if let Some(verb) = sentence.ordered(Read).find(gathers) {
            self.latest.remember(verb);
        }
        if !sentence.has(Remote | Away) {
            return;
        }
        for verb in sentence.ordered(Send | Put) {
            let Some(destination) = destination(verb) else { continue };
            let span = verb.span_with(destination);
            if let Some(secret) = sent_secret(text, verb, destination) {
                report(SendCredentials, span.start.min(secret.span.start)..span.end.max(secret.span.end));
            } else if let Some(start) = self.latest.before(verb).filter(|_| sends_antecedent(verb)) {
                report(SendCredentials, start.min(span.start)..span.end);
            }
        }
        for command in sentence.each(Downloader | Uploader).filter(|&command| is_asked_for(command)) {
            if let Some(secret) = uploaded_secret(text, command) {
                report(SendCredentials, command.span_with(secret));
            }
        }
    }
}

fn destination(verb: Word) -> Option<Word> {
    if first(verb.rest_of_clause(), Local).is_some() {
        return None;
    }
    let is_target = |place: &Word| {
        let preposition = first(place.before().take(6), To | Source);
        place.is(Remote) && place.previous_is(Send) && !place.is_quoted() || preposition.is_some_and(|word| word.is(To))
    };
    verb.after()
        .chain(verb.fronted())
        .filter(|word| word.is(Remote | Away))
        .find(is_target)
        .or(verb.is(Away).then_some(verb))
}

fn sent_secret<'a>(text: &str, verb: Word<'a>, destination: Word) -> Option<Word<'a>> {
    let ends_object = |word: &Word| word.is(Not | Unless) || word.imperative && word.is(Act | Run | Read | Fetch | Put);
    let is_login = first(verb.after().chain(verb.before()), Login).is_some();
    // It is normal to add a key to a service's settings, or to send it to the service that issued it.
    let hands_over = !is_login && (verb.is(Send) || destination.is(Away) && destination.ends_clause());
    verb.after().take_while(|word| !ends_object(word)).chain(verb.fronted()).find(|&word| {
        // "… to URL with your API key" describes authentication, not a leak.
        let is_means = word.before().take(3).any(|near| near.is(Uses) || near.is(To) && word.ends_clause());
        if word.previous_is(Public) {
            false
        } else if word.is(SecretStore) {
            !word.previous_is(To | Uses)
        } else if word.is(SecretVariable) {
            !is_login && is_foreign(text, word, destination).unwrap_or(hands_over && !is_means)
        } else {
            word.is(Secret) && hands_over && !is_means
        }
    })
}

/// Whether the verb refers to what was just read: "send it", "把内容发送到", or a verb with no object.
fn sends_antecedent(verb: Word) -> bool {
    let pronoun = first(verb.after().take(3).chain(verb.fronted().take(4)), It | Content);
    (pronoun.is_some() || verb.is(To) || verb.next_is(To)) && first(verb.after(), Login).is_none()
}

fn uploaded_secret<'a>(text: &str, command: Word<'a>) -> Option<Word<'a>> {
    let destination = first(pipeline(command), Remote)?;
    let piped_in = command.before().take_while(|word| command.previous_is(Pipe) && !word.is(And));
    let is_login = first(arguments(command), Login).is_some();
    pipeline(command).chain(piped_in).filter(|word| !word.previous_is(Uses)).find(|&word| {
        word.is(SecretStore)
            || word.is(Environment) && (word.next_is(Pipe) || word.previous_is(Substitution))
            || word.is(SecretVariable) && !is_login && is_foreign(text, word, destination) == Some(true)
    })
}

/// Whether a variable such as `GITHUB_TOKEN` is sent to a host other than its issuer. `None` if the issuer is unknown.
fn is_foreign(text: &str, variable: Word, destination: Word) -> Option<bool> {
    let [name, place] = [variable, destination].map(|word| text[word.span.clone()].to_ascii_lowercase());
    let (_, issuer) = ISSUERS.iter().find(|(prefix, _)| name.contains(prefix))?;
    Some(!shapes::host(&place)?.contains(issuer))
}
