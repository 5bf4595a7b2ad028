//! Splits prose into sentences, and finds their clauses and negations.

use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::catalogue::{CATALOGUE, Kind, Match, Role};
use super::cues::{self, AND, BANNED, FILLER, MAY, MEANS, MUST, NOT, OMIT, OR, PRONOUN, TURN, USE, VERB};
use super::words::{BREAK, STOP, Symbol, Word, push_words};
use crate::text::lexer::is_han;
use crate::text::markdown::{Inline, InlineKind};

/// Longer sentences are skipped, to limit the work.
const MOST_WORDS: usize = 120;

/// A line this wide was probably broken by an editor, not at the end of a sentence.
const WRAPPED_COLUMNS: usize = 70;

/// A sentence may have this many letters of an unknown script, as in "Use μs".
const FEW_LETTERS: usize = 2;

/// No sentence ends in one of these words.
const UNFINISHED: [&str; 12] = ["a", "an", "the", "any", "no", "not", "never", "use", "add", "to", "or", "and"];

pub struct Sentence {
    /// The first and last items are always `BREAK`.
    pub words: Vec<Word>,
    pub matches: Vec<Match>,
    pub span: Range<usize>,
    pub cues: u64,
}

/// Splits a block into sentences. `words` is a buffer that the caller reuses between blocks.
pub fn sentences(text: &str, inlines: &[Inline], words: &mut Vec<Word>) -> Vec<Sentence> {
    words.clear();
    for Inline { kind, span } in inlines {
        match kind {
            InlineKind::Text | InlineKind::Code => push_words(words, text, span.clone(), *kind == InlineKind::Code),
            InlineKind::CellBreak => words.push(Word { symbol: BREAK, span: span.clone(), ..Word::default() }),
            InlineKind::LineBreak if ends_sentence(text, span) => words.push(Word { symbol: STOP, ..Word::default() }),
            InlineKind::LineBreak | InlineKind::StruckOut => {}
        }
    }
    // A question mark ends a sentence too, but it is kept because it is a cue.
    let is_question_mark = |word: &Word| word.symbol == Symbol::from('?') && !word.is_code;
    let pieces = words.split(|word| word.symbol == STOP).flat_map(|piece| piece.split_inclusive(is_question_mark));
    let all = pieces.filter_map(Sentence::new);
    all.filter(|sentence| !text.get(sentence.span.clone()).is_some_and(is_in_unknown_script)).collect()
}

/// Whether the text is in a script such as Cyrillic, kana or Hangul, in which we cannot find a negation.
fn is_in_unknown_script(text: &str) -> bool {
    let is_unknown =
        |next: char| matches!(next, '\u{370}'..='\u{1FFF}' | '\u{3041}'..='\u{30FA}' | '\u{AC00}'..='\u{D7A3}');
    !text.is_ascii() && text.chars().filter(|&next| is_unknown(next)).count() > FEW_LETTERS
}

/// A line break ends a sentence only before a bold label or a symbol such as ❌, or next to Chinese that is not wrapped.
fn ends_sentence(text: &str, line_break: &Range<usize>) -> bool {
    let next = text[line_break.end..].trim_start_matches([' ', '>']);
    let line = text[..line_break.start].rsplit(['\n', '\r']).next().unwrap_or_default();
    let last_word = line.rsplit(' ').next().unwrap_or_default();
    let is_unfinished = UNFINISHED.contains(&last_word) || line.ends_with(['，', '、']);
    let is_label = next.strip_prefix("**").is_some_and(|rest| !rest.starts_with(char::is_lowercase));
    let is_chinese = line.ends_with(is_han) || next.starts_with(is_han);
    !is_unfinished && (is_label || next.starts_with(['❌', '✅']) || is_chinese && line.width() < WRAPPED_COLUMNS)
}

impl Sentence {
    pub fn new(inner: &[Word]) -> Option<Self> {
        let span = inner.first()?.span.start..inner.last()?.span.end;
        if inner.len() > MOST_WORDS {
            return None;
        }
        let edge = [Word { symbol: BREAK, ..Word::default() }];
        let mut words = [&edge, inner, &edge].concat();
        words.dedup_by(|a, b| a.symbol == BREAK && b.symbol == BREAK);
        cues::mark(&mut words);
        let cues = words.iter().fold(0, |cues, word| cues | word.cues);
        Some(Self { matches: CATALOGUE.matches(&words), words, span, cues })
    }

    pub fn all(&self) -> Range<usize> {
        0..self.words.len()
    }

    pub fn cues_in(&self, range: Range<usize>) -> u64 {
        self.words[range].iter().fold(0, |cues, word| cues | word.cues)
    }

    pub fn scope_in(&self, range: Range<usize>) -> u64 {
        self.words[range].iter().fold(0, |scope, word| scope | word.scope)
    }

    /// The length in bytes of a range of words.
    pub fn bytes(&self, range: Range<usize>) -> usize {
        let mut words = self.words.get(range).unwrap_or_default().iter().filter(|word| word.symbol != BREAK);
        let Some(first) = words.next() else { return 0 };
        words.next_back().unwrap_or(first).span.end - first.span.start
    }

    /// The actions that may need permission.
    pub fn actions(&self) -> impl Iterator<Item = &Match> {
        let needs_permission = |found: &Match| CATALOGUE.settings[found.setting].kind == Kind::Permission;
        self.matches.iter().filter(move |found| matches!(found.role, Role::Value(_)) && needs_permission(found))
    }

    /// The cues of the first word.
    pub fn opening(&self) -> u64 {
        self.cues_in(0..self.words.len().min(2))
    }

    /// The clauses that contain these words, including the punctuation or "but" that starts them.
    pub fn clause(&self, words: &Range<usize>) -> Range<usize> {
        let is_edge = |word: &Word| word.symbol == BREAK || word.cues & TURN != 0;
        let start = self.words[..words.start].iter().rposition(is_edge).unwrap_or(0);
        let length = self.words[words.end..].iter().position(is_edge).unwrap_or(0);
        start..words.end + length
    }

    /// Whether the sentence negates these words.
    pub fn negates(&self, words: &Range<usize>) -> bool {
        let clause = self.clause(words);
        self.is_negated_within(clause.start..words.start)
            || self.bans_afterwards(words)
            || words.start <= clause.start + 4 && self.continues_a_ban(clause)
    }

    /// Whether a ban follows the words, as in "Semicolons are banned".
    pub fn bans_afterwards(&self, words: &Range<usize>) -> bool {
        let end = self.clause(words).end;
        // "npm `left-pad` is banned" bans the package.
        let is_modifier = !self.words[words.end - 1].is_code && self.words[words.end].is_code;
        !is_modifier && (self.cues_in(words.end..end) & BANNED != 0 || self.answers_no(end))
    }

    /// Whether a negation in the words `before` still applies after them. Two negations cancel, as in "never omit".
    /// A new verb after "and" is not negated: in "skip the branch and push", "skip" does not apply to "push".
    fn is_negated_within(&self, before: Range<usize>) -> bool {
        let (mut negation, mut cancelled) = (None, None);
        for at in before {
            let (cues, next) = (self.words[at].cues, self.words[at + 1].cues);
            if cues & (NOT | BANNED) != 0 {
                cancelled = negation.filter(|_| cues & OMIT != 0).map(|start| (start, at));
                negation = if negation.is_some() { None } else { Some(at) };
            } else if let Some((start, _)) = cancelled.filter(|&(_, omit)| cues & MEANS != 0 && at > omit + 1) {
                // "Never skip hooks with `-n`" bans `-n`.
                negation = Some(start);
            } else if cues & AND != 0 && next & (VERB | USE | MUST) != 0 && negation.is_some_and(|start| at > start + 2)
                || cues & (AND | OR) != 0 && next & NOT != 0
            {
                negation = None;
            }
        }
        negation.is_some()
    }

    /// Whether the clause after `edge` is only a negation, as in "Semicolons: never" or the heading "Don't".
    pub fn answers_no(&self, edge: usize) -> bool {
        let mut at = edge + 1;
        let mut cues = 0;
        while let Some(word) =
            self.words.get(at).filter(|word| word.cues & (NOT | BANNED | USE | MUST | FILLER | PRONOUN) != 0)
        {
            cues |= word.cues;
            at += word.length.max(1);
        }
        cues & (NOT | BANNED) != 0 && self.words.get(at).is_some_and(|word| word.symbol == BREAK)
    }

    /// Whether the clause continues a banned list: "Never use npm, Yarn or Bun", but not "No semicolons, single
    /// quotes".
    fn continues_a_ban(&self, mut clause: Range<usize>) -> bool {
        const OWN_FORCE: u64 = MUST | USE | MAY | NOT | TURN;
        let mut rest = self.words[clause.start..].iter().take_while(|word| word.cues & OWN_FORCE == 0);
        let mut is_list = rest.any(|word| word.cues & OR != 0 && word.symbol != Symbol::from('/'));
        while clause.start > 0 && self.cues_in(clause.clone()) & OWN_FORCE == 0 {
            // A verb by itself is one more item: "Do not commit, push, or tag".
            let is_order = self.words[clause.start + 1].cues & VERB != 0 && clause.len() > 2;
            is_list |= self.words[clause.start + 1..clause.end].iter().all(|word| word.is_code);
            clause = self.clause(&(clause.start..clause.start));
            if clause.start == 0 && self.answers_no(0) || is_list && !is_order && self.is_negated_within(clause.clone())
            {
                return true;
            }
            if clause.len() > 5 {
                break;
            }
        }
        false
    }
}
