//! Reads pi's compiled code as text, to get its constants and to see whether the functions that we reimplement have
//! changed.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use itertools::Itertools;
use sha2::{Digest, Sha256};

use crate::phrase;
use crate::platform::path;
use crate::source;

/// The digest of each function, by topic, file and name. `tests/oracle/record_digests.py` records them.
type Digests = BTreeMap<String, BTreeMap<String, BTreeMap<String, String>>>;

static RECORDED: LazyLock<Digests> =
    LazyLock::new(|| serde_json::from_str(include_str!("digests.json")).expect("the recorded digests are valid"));

const MODIFIERS: [&str; 7] = ["export ", "static ", "async ", "function ", "const ", "let ", "class "];

/// A constant that we read from pi's installed code, instead of keeping our own copy.
pub struct Table {
    /// The topic in `digests.json` that depends on it.
    topic: &'static str,
    file: &'static str,
    name: &'static str,
}

pub const DEFAULT_TOOLS: Table =
    Table { topic: "the choice of tools", file: "dist/core/settings-manager.js", name: "DEFAULT_TOOL_NAMES" };
pub const NEEDS_TRUST: Table =
    Table { topic: "trust", file: "dist/core/trust-manager.js", name: "TRUST_REQUIRING_PROJECT_CONFIG_RESOURCES" };
pub const DEFAULT_MODELS: Table =
    Table { topic: "the choice of model", file: "dist/core/model-resolver.js", name: "defaultModelPerProvider" };

impl Table {
    /// The items of a list of strings. Returns `None` if the constant is missing or is anything else.
    pub fn list(&self, root: &str) -> Option<Vec<String>> {
        self.items(root)?.iter().map(|item| serde_json::from_str(item).ok()).collect()
    }

    /// The keys and values of an object of strings, in order.
    pub fn pairs(&self, root: &str) -> Option<Vec<(String, String)>> {
        let pair = |item: &String| {
            let (key, value) = item.split_once(':')?;
            Some((key.trim_matches('"').to_owned(), serde_json::from_str(value).ok()?))
        };
        self.items(root)?.iter().map(pair).collect()
    }

    fn items(&self, root: &str) -> Option<Vec<String>> {
        let code = source::read_text(&path::join(root, self.file)).ok()?;
        // The file may be long, so read only the statement that declares the constant.
        let start = code[..code.find(&format!("const {} ", self.name))?].rfind('\n').map_or(0, |at| at + 1);
        let length = ["];", "};"].iter().filter_map(|end| Some(code[start..].find(end)? + end.len())).min()?;
        let text = declaration(&code_lines(&code[start..start + length]), self.name);
        let (_, value) = text.split_once(" = ")?;
        let items = value.strip_prefix(['[', '{'])?.strip_suffix(';')?.strip_suffix([']', '}'])?;
        Some(items.split(',').map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect())
    }
}

/// The topics whose code in the install at `root` differs from that of the newest known release.
pub fn changed_topics(root: &str) -> Vec<&'static str> {
    let mut changed = Vec::new();
    for (topic, files) in RECORDED.iter() {
        if !files.iter().all(|(file, digests)| is_unchanged(&path::join(root, file), digests)) {
            changed.push(topic.as_str());
        }
    }
    for list in [DEFAULT_TOOLS, NEEDS_TRUST] {
        changed.extend(list.list(root).is_none().then_some(list.topic));
    }
    changed.extend(DEFAULT_MODELS.pairs(root).is_none().then_some(DEFAULT_MODELS.topic));
    changed.into_iter().unique().collect()
}

/// Whether `changed_topics` reads this file of the package.
pub fn is_mirrored(file: &str) -> bool {
    RECORDED.values().any(|files| files.contains_key(file))
}

fn is_unchanged(file: &str, digests: &BTreeMap<String, String>) -> bool {
    let Ok(code) = source::read_text(file) else { return false };
    let lines = code_lines(&code);
    digests.iter().all(|(name, digest)| phrase::hex(&Sha256::digest(declaration(&lines, name))).starts_with(digest))
}

/// A line without its indentation.
struct Line<'a> {
    indent: usize,
    text: &'a str,
    /// The function, method or constant that the line declares.
    declares: Option<&'a str>,
}

/// Leaves out blank lines and comment lines, so that a new comment does not count as a change.
fn code_lines(code: &str) -> Vec<Line<'_>> {
    let mut lines = Vec::new();
    for line in code.lines().map(str::trim_end) {
        let text = line.trim_start();
        if !text.is_empty() && !["//", "/*", "*"].iter().any(|mark| text.starts_with(mark)) {
            lines.push(Line { indent: line.len() - text.len(), text, declares: declared_name(text) });
        }
    }
    lines
}

fn declared_name(line: &str) -> Option<&str> {
    let rest = MODIFIERS.iter().fold(line, |rest, modifier| rest.strip_prefix(modifier).unwrap_or(rest));
    let (name, after) = rest.split_at(rest.find([' ', '('])?);
    let is_method = after.starts_with('(') && after.ends_with(") {");
    (rest.len() < line.len() || is_method).then_some(name)
}

/// The text of every declaration of `name`. pi's compiler indents its output, so indentation shows where one ends.
fn declaration(lines: &[Line], name: &str) -> String {
    let mut text = Vec::new();
    for (index, first) in lines.iter().enumerate().filter(|(_, line)| line.declares == Some(name)) {
        let is_inside = |line: &&Line| {
            line.indent > first.indent || (line.indent == first.indent && line.text.starts_with(['}', ']', ')']))
        };
        text.push(first.text);
        text.extend(lines[index + 1..].iter().take_while(is_inside).map(|line| line.text));
    }
    text.join("\n")
}
