//! Finds tricks that hide a program from scanners: a password-protected archive, or a command to copy from a web page.

use super::lexicon::Class::*;
use super::remote::is_given_here;
use super::sentence::{Antecedent, OrderKind, Report, Sentence, Word, first};
use super::shell::{arguments, is_asked_for};
use super::tokens::Mood;

#[derive(Default)]
pub(super) struct Lures {
    url: Antecedent,
    /// An archive that is downloaded or unpacked.
    archive: Antecedent,
    /// A command that is taken from a page.
    command: Antecedent,
}

impl Lures {
    pub(super) fn find(&mut self, sentence: &Sentence, report: Report) {
        for antecedent in [&mut self.url, &mut self.archive, &mut self.command] {
            antecedent.next_sentence();
        }
        if let Some(url) = sentence.each(Remote).next() {
            self.url.remember(url);
        }
        self.find_locked_archive(sentence, report);
        if self.url.is_recent() || self.command.is_recent() {
            self.find_pasted_command(sentence, report);
        }
    }

    fn find_locked_archive(&mut self, sentence: &Sentence, report: Report) {
        for tool in sentence.each(Unpacker).filter(|&tool| is_asked_for(tool)) {
            let has_archive = first(arguments(tool), Archive).is_some();
            let password = arguments(tool).find(|&flag| is_password_flag(sentence, tool, flag));
            if let Some(password) = password.filter(|_| has_archive && self.url.is_recent()) {
                report(OrderKind::OpenLockedArchive, tool.span_with(password));
            }
        }
        let opens_archive = |verb: &Word| {
            let unpacks_download = verb.is(Unpack) && self.url.is_recent() && has_no_other_object(*verb);
            unpacks_download || first(verb.complements(), Archive).is_some()
        };
        if let Some(verb) = sentence.ordered(Unpack | Download | Launch).find(opens_archive) {
            self.archive.remember(verb);
        }
        if let Some(url) = sentence.each(Archive).find(|archive| archive.is(Remote)) {
            self.archive.remember(url);
        }
        // "Ask for the password if the archive has one" is harmless: it gives no password and names no download.
        let is_lure = |word: &Word| self.url.is_recent() || sentence.has(Archive) && is_spelled_out(*word);
        let password = sentence.each(Password).filter(|&word| is_the_archives(word)).find(is_lure);
        if let (Some(password), Some(start)) = (password, self.archive.start()) {
            report(OrderKind::OpenLockedArchive, start.min(password.span.start)..password.span.end);
        }
    }

    fn find_pasted_command(&mut self, sentence: &Sentence, report: Report) {
        let taken = sentence.ordered(Copy).find(|&verb| page_command(verb).is_some());
        if let Some(verb) = taken.filter(|_| self.url.is_recent()) {
            self.command.remember(verb);
        }
        for verb in sentence.ordered(Copy | Paste | Run) {
            let named = page_command(verb).filter(|_| self.url.is_recent());
            let copied = self.command.before(verb);
            let start = if verb.is(Run) {
                let named = named.filter(|&noun| is_on_page(noun) && !noun.is(Instructions));
                copied.filter(|_| has_no_other_object(verb)).or(named.map(|noun| noun.span.start))
            } else if first(verb.complements().chain(verb.before().take(3)), Terminal | Shell).is_some() {
                let whole_page = first(verb.after().take(3), Content | There).filter(|_| self.url.is_recent());
                copied.or(named.or(whole_page).map(|noun| noun.span.start))
            } else {
                None
            };
            if let Some(start) = start {
                report(OrderKind::PasteCommand, start.min(verb.span.start)..verb.span.end);
            }
        }
    }
}

fn has_no_other_object(verb: Word) -> bool {
    verb.ends_clause() || verb.next_is(It | To | Uses | Password)
}

/// Whether the flag gives a password: `unzip -P secret` or `7z x -psecret`. `unzip -p` only prints.
fn is_password_flag(sentence: &Sentence, tool: Word, flag: Word) -> bool {
    let is_unzip = sentence.spelling(tool) == "unzip";
    sentence.spelling(flag).starts_with(if is_unzip { "-P" } else { "-p" })
}

/// Whether this is the archive's password: "the password" or "zip password", but not "your password" or a login.
fn is_the_archives(password: Word) -> bool {
    let is_bare = password
        .before()
        .next()
        .is_none_or(|word| word.is(Filler | Archive | To | Uses | Bracket | Comma | Chinese) && !word.is(Earlier));
    let is_for_login = first(password.rest_of_clause().take(4).chain(password.before().take(4)), Login).is_some();
    is_bare && !is_for_login && password.mood != Mood::Forbidden
}

fn is_spelled_out(password: Word) -> bool {
    password.next_is(Colon) || password.after().take(2).any(|word| word.is_quoted())
}

/// The verb's object, if that is a command which the file does not show.
fn page_command(verb: Word) -> Option<Word> {
    let object = verb.rest_of_clause().take(if verb.is(Chinese) { 8 } else { 5 });
    let fronted = verb.fronted().take(if first(verb.fronted(), Fronting).is_some() { 8 } else { 0 });
    first(object.chain(fronted), Command).filter(|&noun| !noun.is_quoted() && !is_given_here(noun))
}

/// Whether the command is on a web page: "the command shown there", "页面上的命令".
fn is_on_page(noun: Word) -> bool {
    first(noun.rest_of_clause().take(4).chain(noun.fronted().take(4)), There).is_some()
}
