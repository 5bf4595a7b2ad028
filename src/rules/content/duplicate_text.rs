use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::budget::{Size, Tokenizer};
use crate::model::{Document, Entry, Facts, Finding, Location, Severity, Stack};
use crate::rules::rule::{Check, Context, LOADING, Rule};
use crate::{limits, phrase};

pub static RULE: Rule = Rule {
    id: "duplicate-text",
    severity: Severity::Warning,
    jobs: LOADING,
    summary: "The same text is in the prompt twice",
    why: "Both copies cost tokens on every request, and over time they can start to differ. A short passage is only \
          a note.",
    example: &["AGENTS.md:      ## Testing …", "api/AGENTS.md:  ## Testing …   <- the same 20 lines again"],
    fix: "Keep one copy, in a file that is loaded wherever the text is needed.",
    check: Check::Stack(check),
};

/// Shorter lines, such as fences and headings, repeat by chance.
const LINE_BYTES: usize = 20;
/// Repeated text is reported if it has at least this many lines, or this many bytes.
const PASSAGE_LINES: usize = 5;
const PASSAGE_BYTES: usize = 500;
/// How many consecutive lines may differ inside a repeated passage.
const GAP: usize = 3;
const COSTLY_TOKENS: usize = 100;
const STUB_BYTES: usize = 300;

struct Lines {
    whole: u64,
    long: Vec<(u64, Range<usize>)>,
}

impl Lines {
    fn of(text: &str) -> Self {
        let (mut whole, mut long) = (0, Vec::new());
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            let (hash, start) = (FxBuildHasher.hash_one(line), line.as_ptr().addr() - text.as_ptr().addr());
            whole = FxBuildHasher.hash_one((whole, hash));
            if line.len() >= LINE_BYTES && line.contains(char::is_alphanumeric) {
                long.push((hash, start..start + line.len()));
            }
        }
        Self { whole, long }
    }
}

/// A line that also appears earlier in the prompt.
struct Repeat {
    index: usize,
    source_file: usize,
    source_index: usize,
}

fn check(stack: &Stack, context: &Context) -> Vec<Finding> {
    // Skip files that only import or name another file. Their text is the same, but they lead to different files.
    let has_text = |document: &Document| {
        let is_stub = document.text.len() <= STUB_BYTES && document.text.contains(".md");
        !is_stub && document.text.split_whitespace().any(|word| !word.starts_with('@'))
    };
    let files: Vec<(&Entry, &Document)> = stack.instructions().filter(|(_, document)| has_text(document)).collect();
    let lines: Vec<_> = files.iter().map(|(_, document)| document.derived(Lines::of)).collect();
    let name = |file: usize| context.repo.show(&files[file].0.path);
    let place = |file: usize, index: usize| {
        Location::span(&files[file].0.path, files[file].1, lines[file].long[index].1.clone())
    };
    let (mut findings, mut firsts, mut originals) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
    for (file, (entry, document)) in files.iter().enumerate() {
        let first = *originals.entry(lines[file].whole).or_insert(file);
        if first != file {
            let places = [Location::file(&entry.path), Location::file(&files[first].0.path)];
            findings.push(finding(
                places,
                format!("{} is a copy of {}", name(file), name(first)),
                Size::of_document(document).tokens,
            ));
            continue;
        }
        let repeat = |(index, (hash, _)): (usize, &(u64, _))| {
            let (source_file, source_index) = *firsts.entry(*hash).or_insert((file, index));
            ((source_file, source_index) != (file, index)).then_some(Repeat { index, source_file, source_index })
        };
        let repeats: Vec<_> = lines[file].long.iter().enumerate().filter_map(repeat).collect();
        let texts = |passage: &[Repeat]| {
            passage.iter().map(|repeat| &document.text[lines[file].long[repeat.index].1.clone()]).collect::<Vec<_>>()
        };
        let is_passage =
            |passage: &&[Repeat]| passage.len() >= PASSAGE_LINES || texts(passage).concat().len() >= PASSAGE_BYTES;
        for passage in repeats
            .chunk_by(|last, next| continues(last, next, file))
            .filter(is_passage)
            .take(limits::FINDINGS_PER_FILE)
        {
            let Repeat { index, source_file, source_index } = passage[0];
            let tokens = Tokenizer::O200kBase.count(&texts(passage).join("\n"));
            let source = if source_file == file { "its own".to_owned() } else { name(source_file) };
            let what = format!("{} repeats {} of {source}", name(file), phrase::count(passage.len(), "line"));
            let places = [place(file, index), place(source_file, source_index)];
            let fix =
                if source_file == file { "Remove one copy, unless the repetition is intended." } else { RULE.fix };
            findings.push(
                finding(places, what, tokens).with_fix(fix).note_if(tokens < COSTLY_TOKENS || source_file == file),
            );
        }
    }
    findings
}

/// Whether `next` continues a passage. Within one file no gaps are allowed, because examples and tables reuse lines.
fn continues(last: &Repeat, next: &Repeat, file: usize) -> bool {
    let is_next = next.index == last.index + 1 && next.source_index == last.source_index + 1;
    last.source_file == next.source_file
        && (is_next || (last.source_file != file && next.index - last.index <= GAP + 1))
}

fn finding([copy, first]: [Location; 2], what: String, tokens: usize) -> Finding {
    let message = format!("{what}, which wastes {} on every request", phrase::count(tokens, "token"));
    RULE.finding(vec![copy.labelled("again"), first.labelled("first")], message)
        .with_facts(Facts::Repeat { what, tokens })
}
