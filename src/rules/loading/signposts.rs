//! Finds lines that tell the model to read another document. A shadowed file can still reach the model that way.

use crate::model::{Document, Entry, Stack};
use crate::platform::path;
use crate::text::lexer::{self, Kind};

const POINTING: [&str; 30] = [
    "read",
    "see",
    "follow",
    "refer",
    "consult",
    "open",
    "load",
    "check",
    "obey",
    "apply",
    "documented",
    "described",
    "defined",
    "live",
    "lives",
    "are in",
    "is in",
    "source of truth",
    "canonical",
    "authoritative",
    "guide",
    "阅 读",
    "读 取",
    "先 读",
    "必 读",
    "见",
    "参 考",
    "遵 循",
    "遵 守",
    "为 准",
];

/// Phrases that show that a line only talks about a file, and does not tell the model to read it.
const DENYING: [&str; 15] = [
    "not read",
    "dont read",
    "never read",
    "not follow",
    "dont follow",
    "never follow",
    "ignore",
    "sync",
    "outdated",
    "deprecated",
    "不 要 读",
    "不 要 阅 读",
    "忽 略",
    "同 步",
    "过 时",
];

/// Phrases that show that a file name means the file of that name in every folder.
const EVERY_FOLDER: [&str; 16] = [
    "sub-directory",
    "sub-directories",
    "subfolders",
    "per-directory",
    "nearest",
    "closest",
    "nested",
    "each",
    "every",
    "subdirectory",
    "subdirectories",
    "subfolder",
    "scoped",
    "子 目 录",
    "就 近",
    "各",
];

/// Phrases that say that a file has the last word.
const RULING: [&str; 7] =
    ["source of truth", "canonical", "authoritative", "wins", "takes precedence", "为 准", "权 威"];

/// The Markdown files that a document names.
struct Citations(Vec<Citation>);

struct Citation {
    written: String,
    points: bool,
    /// Whether the file is said to have the last word, or the document opens by sending its reader there.
    rules: bool,
    is_for_every_folder: bool,
}

/// Limits on the work for a hostile file.
const MOST_CITATIONS: usize = 500;
const REACH: usize = 200;

/// A citation within this many bytes of the start is part of the document's opening.
const OPENING_BYTES: usize = 500;

impl Citations {
    fn of(text: &str) -> Self {
        let mut citations = Vec::new();
        for (dot, _) in text.match_indices(".md").take(MOST_CITATIONS) {
            let end = dot + ".md".len();
            let from = text.ceil_char_boundary(dot.saturating_sub(REACH));
            let before = text[from..dot].trim_end_matches(|c: char| c.is_ascii_alphanumeric() || "._-/".contains(c));
            let start = from + before.len();
            // The sentence may be wrapped, or be introduced by the line above.
            let mut lines = before.rsplit('\n');
            let own = lines.next().unwrap_or_default();
            let is_item = own.trim_start().starts_with(['-', '*', '|']);
            let above = lines
                .find(|line| !is_item || !line.trim().is_empty() && !line.trim_start().starts_with(['-', '*', '|']));
            let after = text[end..text.floor_char_boundary(end + REACH)].lines().next().unwrap_or_default();
            if own.starts_with('#') || own.trim_start().starts_with("<!--") {
                continue;
            }
            let words = spell(&[above.unwrap_or_default(), own, after].join(" "));
            let has = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(&format!(" {phrase} ")));
            let is_link = own.ends_with("](") || own.ends_with('@');
            let points = (is_link || has(&POINTING)) && !has(&DENYING);
            citations.push(Citation {
                written: text[start..end].to_owned(),
                points,
                rules: is_said_to_rule(after) || points && start < OPENING_BYTES,
                is_for_every_folder: has(&EVERY_FOLDER),
            });
        }
        Self(citations)
    }
}

/// Whether the words right after a file's name give that file the last word.
fn is_said_to_rule(after: &str) -> bool {
    let clause = spell(after.split([',', ';', '.', '，', '；', '。']).next().unwrap_or_default());
    !clause.contains(" not ") && RULING.iter().any(|phrase| clause.contains(&format!(" {phrase} ")))
}

/// Whether `lost` puts the loaded file first. It is then a digest or an addition, written for other agents.
pub fn defers_to(lost: &Document, winner_name: &str) -> bool {
    citations(lost).0.iter().any(|citation| citation.rules && citation.written.trim_start_matches("./") == winner_name)
}

/// Returns the words and Chinese characters of the text, with a space on both sides of each.
fn spell(text: &str) -> String {
    let mut words = " ".to_owned();
    for token in lexer::tokens(text, 0..text.len()) {
        match token.kind {
            Kind::Word(word) => words += &word,
            Kind::Han(character) => words.push(character),
            Kind::Mark(_) => continue,
        }
        words.push(' ');
    }
    words
}

fn citations(document: &Document) -> std::sync::Arc<Citations> {
    document.derived(|_| Citations::of(document.lf_text()))
}

/// Whether a loaded file tells the model to read `lost` or the file that it links to, directly or through another
/// shadowed file.
pub fn is_pointed_at(lost: &Entry, stack: &Stack) -> bool {
    let loaded: Vec<_> = stack.instructions().map(|(entry, _)| entry).collect();
    let is_read = |entry: &Entry| loaded.iter().any(|citing| points_at(citing, entry));
    let is_above = |entry: &&Entry| entry.path != lost.path && entry.skip.is_some() && entry.kind.is_instruction();
    is_read(lost) || stack.files.iter().filter(is_above).any(|between| points_at(between, lost) && is_read(between))
}

fn points_at(citing: &Entry, lost: &Entry) -> bool {
    let Some(document) = &citing.document else { return false };
    let folder = path::parent(&citing.path);
    let is_below = path::parent(&lost.path) != folder && path::contains(folder, &lost.path);
    citations(document).0.iter().any(|citation| {
        let cited = path::resolve(folder, &citation.written);
        // Naming a link's target or a file in a subfolder counts as pointing at it, even without a word like "read".
        let is_from_above = citation.written.contains('/')
            && path::forward_slashes(&lost.path).ends_with(&format!("/{}", citation.written));
        Some(&cited) == lost.link_target.as_ref()
            || cited == lost.path && (citation.points || is_below)
            || is_from_above && citation.points
            || is_below && citation.points && citation.is_for_every_folder && citation.written == path::name(&lost.path)
    })
}

/// Whether `lost` points at a document that the model gets, or that a loaded file points at too.
pub fn leads_to_known(lost: &Document, stack: &Stack) -> bool {
    let is_known = |name: &str| {
        stack.instructions().any(|(entry, document)| {
            entry.importer.is_some() && path::name(&entry.path) == name
                || entry.link_target.as_ref().is_some_and(|target| path::name(target) == name)
                || citations(document)
                    .0
                    .iter()
                    .any(|other| other.points && other.written.rsplit('/').next() == Some(name))
        })
    };
    let cited = citations(lost);
    cited
        .0
        .iter()
        .filter(|citation| citation.points)
        .filter_map(|citation| citation.written.rsplit('/').next())
        .any(is_known)
}
