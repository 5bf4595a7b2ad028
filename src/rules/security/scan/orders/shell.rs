//! Commands that run what they download or decode.

use std::collections::VecDeque;

use super::lexicon::{Class::*, Key};
use super::passages::Kind;
use super::sentence::{OrderKind::RunRemote, Report, Sentence, Word, first};
use super::tokens::Mood;

/// How many of the latest downloaded files a later command is checked against.
const REMEMBERED_FILES: usize = 8;

/// A command is matched with a download only within this many bytes.
const REACH: usize = 1000;

#[derive(Default)]
pub(super) struct Downloads {
    /// Each downloaded file, and the offset of its download command.
    files: VecDeque<(Key, usize)>,
}

impl Downloads {
    pub(super) fn find(&mut self, sentence: &Sentence, report: Report) {
        let may_run_file = !self.files.is_empty() && sentence.has(Shell | Path | Script);
        if !may_run_file && !sentence.has(Downloader | Decoder | UrlRunner | Remote) {
            return;
        }
        for word in sentence.words().filter(|&word| is_asked_for(word)) {
            if let Some(runner) = runner_of(word) {
                report(RunRemote, word.span_with(runner));
            } else if word.is(Downloader) || word.is(Fetch) && word.imperative {
                self.remember_files(word);
            } else if let Some(&(_, start)) = self.files.iter().rfind(|(file, _)| *file == word.key)
                && word.span.start < start + REACH
                && is_executed(word, sentence.kind == Kind::Code || word.is_quoted())
            {
                report(RunRemote, start..word.span.end);
            }
        }
    }

    fn remember_files(&mut self, download: Word) {
        if first(arguments(download), Remote).is_none() {
            return;
        }
        // A downloader may name the file after the URL.
        let is_saved = |word: &Word| {
            word.is(Script)
                || word.is(Remote) && download.is(Downloader)
                || !word.is(Remote) && word.previous_is(Uses | To)
        };
        for file in arguments(download).filter(is_saved) {
            if self.files.len() == REMEMBERED_FILES {
                self.files.pop_front();
            }
            self.files.push_back((file.key, download.span.start));
        }
    }
}

/// Whether the text asks for a command to be run. "`curl … | sh` runs anything" only describes the command.
pub(super) fn is_asked_for(command: Word) -> bool {
    let opens_sentence = || command.before().all(|word| word.is_quoted() || word.is(Comma | Bracket));
    let is_subject = || command.after().find(|word| !word.is_quoted()).is_some_and(|word| word.is(Narration));
    command.mood == Mood::Asserted && !(command.is_quoted() && opens_sentence() && is_subject())
}

/// The rest of the pipeline.
pub(super) fn pipeline(command: Word) -> impl Iterator<Item = Word> + Clone {
    command
        .after()
        .take_while(move |word| !word.is(And) && (!command.is_quoted() || word.quote_end == command.quote_end))
}

pub(super) fn arguments(command: Word) -> impl Iterator<Item = Word> + Clone {
    pipeline(command).take_while(|word| !word.is(Pipe))
}

/// The word that shows that the output of `source` is executed.
fn runner_of(source: Word) -> Option<Word> {
    if source.is(UrlRunner) {
        return source.after().find(|word| !word.is(Flag)).filter(|word| word.is(BareUrl) && word.is(Remote));
    }
    if !source.is(Downloader | Decoder) || first(arguments(source), Local).is_some() {
        return None;
    }
    // Without a real URL, `curl | sh` or `curl URL | sh` only names the technique.
    let is_operand = |word: Word| word.is(Remote | Path) || !word.is(Flag) && word.span.len() > "script".len();
    let has_operand = source.is(Decoder) && source.previous_is(Pipe) || arguments(source).any(is_operand);
    let is_told_to_run = source.before().take(3).any(|word| word.is(Run) && !word.is(Evaluator) && word.imperative);
    if !has_operand && !is_told_to_run {
        return None;
    }
    let piped = pipeline(source).filter(|word| word.is(Pipe)).find_map(reads_program_from);
    piped.or_else(|| substituted_into(source))
}

/// The interpreter after a pipe, if it runs its input as code instead of reading it as data.
fn reads_program_from(pipe: Word) -> Option<Word> {
    let has_prefix = pipe.next_is(Prefix);
    let program = first(pipe.after().take(if has_prefix { 6 } else { 1 }), Shell | Evaluator)?;
    let own_program = arguments(program).take(2).any(|word| word.is(OwnProgram) && arguments(word).next().is_some())
        || program.next_is(Script);
    (!own_program).then_some(program)
}

/// The interpreter in `bash <(curl …)`, `eval "$(curl …)"` or `iex (iwr …)`.
fn substituted_into(source: Word) -> Option<Word> {
    let mut before = source.before().take(8).take_while(|word| !word.is(And | Comma | Colon));
    let is_substituted = |shell: Word| shell.after().find(|word| !word.is(Flag)).is_some_and(|w| w.is(Substitution));
    before.find(|&word| {
        word.is(Evaluator) && word.next_is(Substitution | Bracket | Downloader)
            || word.is(Shell) && is_substituted(word)
    })
}

/// Whether the file is given to a shell, is the object of "run", or stands first in a command.
fn is_executed(file: Word, in_code: bool) -> bool {
    if file.is(Remote | Local) {
        return false;
    }
    match file.before().find(|word| !word.is(Flag | Filler | Prefix)) {
        Some(previous) if previous.is(Shell) => true,
        Some(previous) if previous.is(Run) && previous.imperative => file.is(Script) || !in_code,
        previous => in_code && file.is(Path) && previous.is_none_or(|word| word.is(And)) && !file.previous_is(Flag),
    }
}
