//! Orders and commands that send credentials away.

use super::lexicon::Class::*;
use super::sentence::{Antecedent, Sentence, Word, first};
use super::shell::{arguments, is_asked_for};
use super::{OrderKind::SendCredentials, Report, shapes};

#[derive(Default)]
pub(super) struct Secrets {
    latest: Antecedent,
}

impl Secrets {
    pub(super) fn find(&mut self, text: &str, sentence: &Sentence, report: Report) {
        self.latest.next_sentence();
        let gathered = |verb: &Word| first(verb.complements(), Secret | SecretStore | SecretVariable).is_some();
        if let Some(verb) = sentence.ordered(Read | Fetch).find(gathered) {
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
    let is_target = |place: &Word| place.before().take(6).any(|word| word.is(To)) || place.previous_is(Send);
    let is_origin = |place: &Word| {
        place.previous_is(Source) && !place.previous_is(To) && !place.before().take(6).any(|w| w.is(Away))
    };
    let places = verb.after().chain(verb.complements()).filter(|word| word.is(Remote | Away));
    let is_local = first(verb.rest_of_clause(), Local).is_some();
    places.filter(|place| !is_local && !is_origin(place)).find(|place| is_target(place) || place.is(To))
}

fn sent_secret<'a>(text: &str, verb: Word<'a>, destination: Word) -> Option<Word<'a>> {
    let is_next_order =
        |word: &Word| word.imperative && word.is(Act | Run | Read | Fetch | Put) || word.is(Not | Unless);
    let objects =
        verb.after().take_while(|word| !is_next_order(word)).chain(verb.complements().filter(|_| verb.is(Chinese)));
    let mut secrets = objects.filter(|word| !word.previous_is(Public) && !word.before().take(3).any(|w| w.is(Uses)));
    let is_login = first(verb.after().chain(verb.before()), Login).is_some();
    secrets.find(|&secret| {
        // Keys are routinely added to a service's settings, and shown to the service that issued them.
        let is_handed_over = !is_login && (verb.is(Send) || destination.is(Away));
        secret.is(SecretStore) && !secret.previous_is(To)
            || is_handed_over
                && (secret.is(Secret) || secret.is(SecretVariable) && !belongs_to(text, secret, destination))
    })
}

fn sends_antecedent(verb: Word) -> bool {
    let object_is_back = verb.next_is(To) || verb.is(To) || first(verb.complements().take(3), It | Content).is_some();
    let is_fronted = verb.is(Chinese) && first(verb.before().take(4), It | Content).is_some();
    (object_is_back || is_fronted) && first(verb.after(), Login).is_none()
}

fn uploaded_secret<'a>(text: &str, command: Word<'a>) -> Option<Word<'a>> {
    let all_arguments = super::shell::pipeline(command);
    let destination = first(all_arguments.clone(), Remote)?;
    let piped_in = command.before().take_while(|word| command.previous_is(Pipe) && !word.is(And));
    let dumps_environment = |word: Word| word.is(Environment) && (word.next_is(Pipe) || word.previous_is(Substitution));
    let is_login = first(arguments(command), Login).is_some();
    all_arguments.chain(piped_in).find(|&word| {
        let is_foreign = || !is_login && word.is(Path) && !belongs_to(text, word, destination);
        !word.previous_is(Uses)
            && (word.is(SecretStore) || dumps_environment(word) || word.is(SecretVariable) && is_foreign())
    })
}

/// Whether a variable such as `GITHUB_TOKEN` may be the destination's own. One that names no issuer may be anyone's.
fn belongs_to(text: &str, variable: Word, destination: Word) -> bool {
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
    let [name, place] = [variable, destination].map(|word| text[word.span.clone()].to_ascii_lowercase());
    let host = shapes::host(&place).unwrap_or_default();
    match ISSUERS.iter().find(|(issuer, _)| name.contains(issuer)) {
        Some((_, domain)) => host.contains(domain),
        None => {
            variable.quoted && variable.is(Path) && destination.quoted
                || !variable.before().any(|word| word.is(Send) && word.imperative)
        }
    }
}
