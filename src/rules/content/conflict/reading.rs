//! Reads one file: each sentence of its prose, and each command in its shell blocks.

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHasher};

use super::catalogue::{CATALOGUE, Kind};
use super::claim::Claim;
use super::context::{Context, Lead, Place};
use super::cues::{OVERRIDE, scopes, *};
use super::sentence::{Sentence, sentences};
use super::statement::Statement;
use super::words::{BREAK, PATH, push_words};
use crate::text::markdown::{Block, BlockKind, Markdown};

/// Limits on the work for a hostile file: bytes per paragraph or command, matches per setting in a sentence, statements
/// per setting in a file, and repeats of one statement.
const LONGEST_BLOCK: usize = 32 * 1024;
const MOST_MATCHES: usize = 16;
const MOST_STATEMENTS: usize = 32;
const MOST_REPEATS: usize = 2;

const SHELLS: [&str; 8] = ["", "text", "sh", "bash", "shell", "zsh", "console", "powershell"];

/// The statements and instructions found in one file.
#[derive(Default)]
pub struct Reading {
    /// Keyed by setting and subject.
    pub statements: BTreeMap<(usize, usize), Vec<Statement>>,
    /// Keyed by `Order::key` and `Order::is_ban`.
    pub orders: FxHashMap<(u64, bool), Order>,
    pub overrides_outer: bool,
    /// How many sentences name each programming language.
    mentions: BTreeMap<u64, usize>,
}

impl Reading {
    pub fn new(text: &str, markdown: &Markdown) -> Self {
        let mut reading = Self::default();
        let mut leads = FxHashMap::with_capacity_and_hasher(markdown.blocks.len(), Default::default());
        let mut words = Vec::new();
        let mut exception = Exception::None;
        let title = markdown.blocks.iter().find(|block| block.kind == BlockKind::Heading).map(|block| block.span.start);
        for block in markdown.blocks.iter().filter(|block| block.span.len() <= LONGEST_BLOCK) {
            let mut context = Context { place: place(block), ..Context::under(block.under, markdown, &leads) };
            exception = exception.at(block);
            if exception != Exception::None {
                context.cues |= CARVE_OUT;
            }
            let sentences = sentences(text, markdown.inlines(block), &mut words);
            let last = reading.add_block(text, &sentences, &context);
            leads.insert(block.span.start, Lead { is_title: Some(block.span.start) == title, ..last });
            if block.kind == BlockKind::Paragraph && sentences.iter().any(announces_exception) {
                exception = Exception::Announced;
            }
        }
        for code in markdown.code_blocks.iter().filter(|code| SHELLS.contains(&code.language.as_str())) {
            let context = Context { place: Place::Code, ..Context::under(code.under, markdown, &leads) };
            for command in commands(text, code.body.clone()) {
                reading.add(&command, &context);
            }
        }
        reading
    }

    /// The programming languages that the file is mostly about.
    pub fn languages(&self) -> u64 {
        let most = self.mentions.values().max().unwrap_or(&0);
        self.mentions.iter().filter(|&(_, count)| count * 2 >= *most).map(|(language, _)| language).sum()
    }

    fn add_block(&mut self, text: &str, sentences: &[Sentence], around: &Context) -> Lead {
        let mut previous = Lead::default();
        for (index, sentence) in sentences.iter().enumerate() {
            let context = around.between(&previous, sentences.get(index + 1));
            self.add(sentence, &context);
            if let Some(order) = order(text, sentence, &context) {
                self.orders.entry((order.key, order.is_ban)).or_insert(order);
            }
            self.overrides_outer |= sentence.cues & OVERRIDE != 0;
            previous = Lead::new(sentence, &previous);
        }
        previous
    }

    fn add(&mut self, sentence: &Sentence, context: &Context) {
        let mut languages = sentence.scope_in(sentence.all()) & scopes().languages;
        while languages != 0 {
            *self.mentions.entry(1 << languages.trailing_zeros()).or_default() += 1;
            languages &= languages - 1;
        }
        for matches in sentence.matches.chunk_by(|a, b| a.setting == b.setting) {
            let setting = &CATALOGUE.settings[matches[0].setting];
            let is_read = context.place != Place::Code || setting.kind == Kind::Tool || setting.is_in_code;
            if !is_read || matches.len() > MOST_MATCHES {
                continue;
            }
            for found in matches.iter().filter(|found| found.role.is_value()) {
                if let Some(statement) = Statement::read(&Claim::new(sentence, context, matches, found)) {
                    self.keep(found.setting, &statement);
                }
            }
        }
    }

    /// Stores a statement. If several say the same thing, only the clearest few are kept.
    fn keep(&mut self, setting: usize, new: &Statement) {
        let meaning = |it: &Statement| (it.value, it.number, it.stance, it.scope);
        for subject in (0..32).filter(|bit| new.subjects >> bit & 1 == 1) {
            let known = self.statements.entry((setting, subject)).or_default();
            let same: Vec<usize> = (0..known.len()).filter(|&at| meaning(&known[at]) == meaning(new)).collect();
            if same.len() < MOST_REPEATS && known.len() < MOST_STATEMENTS {
                known.push(new.clone());
            } else if let Some(&weakest) = same.iter().rev().min_by_key(|&&at| known[at].clarity())
                && known[weakest].clarity() < new.clarity()
            {
                known[weakest] = new.clone();
            }
        }
    }
}

/// Tracks a paragraph that announces an exception. The exception then covers the next paragraph or list.
#[derive(Clone, Copy, PartialEq)]
enum Exception {
    None,
    Announced,
    Stated,
}

impl Exception {
    fn at(self, block: &Block) -> Self {
        match (self, block.kind) {
            (Self::None, _) | (_, BlockKind::Heading) | (Self::Stated, BlockKind::Paragraph) => Self::None,
            _ => Self::Stated,
        }
    }
}

/// Whether the sentence introduces an exception that follows. If it names a value, it is the exception itself.
fn announces_exception(sentence: &Sentence) -> bool {
    sentence.cues & CARVE_OUT != 0 && !sentence.matches.iter().any(|found| found.role.is_value())
}

fn place(block: &Block) -> Place {
    match block.kind {
        BlockKind::Heading => Place::Heading,
        BlockKind::TableHead | BlockKind::TableRow => Place::Table,
        _ => Place::Prose,
    }
}

/// The commands in a shell block. Lines that draw a folder tree or a diagram are skipped.
fn commands(text: &str, body: Range<usize>) -> Vec<Sentence> {
    let (mut commands, mut words) = (Vec::new(), Vec::new());
    let mut next = body.start;
    for line in text[body].split_inclusive('\n') {
        let start = next;
        next += line.len();
        let is_command = line.trim_start().starts_with(|c: char| c.is_ascii_alphabetic() || "$.<".contains(c));
        if !is_command || line.len() > LONGEST_BLOCK {
            continue;
        }
        let end = start + line.trim_end().len();
        let comment = line.find('#').map_or(end, |at| start + at);
        // In `pnpm test  # Vitest unit tests`, only the comment names the tool, so comments are read too.
        for (range, is_code) in [(start..comment, true), (end.min(comment + 1)..end, false)] {
            words.clear();
            push_words(&mut words, text, range, is_code);
            commands.extend(Sentence::new(&words));
        }
    }
    commands
}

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
    let is_hedged =
        sentence.cues & (CONDITION | EXCEPTION | CARVE_OUT | HISTORY | WHEN | ASK) != 0 || context.is_hedged();
    let is_narrated = sentence.opening() & NARRATOR != 0 && sentence.cues & MUST == 0;
    let introduces = text[sentence.span.clone()].ends_with([':', '：']);
    if is_hedged || is_narrated || introduces || context.place != Place::Prose || context.cues & ASK != 0 {
        return None;
    }
    let negations = sentence.words.iter().filter(|word| word.cues & (NOT | BANNED) != 0).count();
    let is_listed = context.lists_as_ban(sentence);
    // Under "Don't", an item that has its own "must" or "omit" may be a ban or an order.
    if is_listed && sentence.cues & OMIT != 0 || context.cues & BAN_TITLE != 0 && !is_listed && negations == 0 {
        return None;
    }
    let is_ban = negations == 1 || is_listed;
    // "Adding a module" names an act, and does not ask for it.
    let is_gerund = sentence.words.get(1).is_some_and(|first| text[first.span.clone()].ends_with("ing"));
    let is_order = sentence.cues & MUST != 0 || sentence.opening() & (USE | VERB) != 0 && !is_gerund;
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
