//! Finds references in a Markdown file: links, paths, and make, just or package manager tasks.

mod commands;
mod homes;
mod listings;
mod tasks;
#[cfg(test)]
mod tests;
mod wording;

use std::ops::Range;

use percent_encoding::percent_decode_str;

pub use commands::Command;
pub use listings::{Listed, Listing, listings};
pub use tasks::{Runner, Tasks};
pub use wording::{Claim, claim, is_placeholder};

use crate::text::markdown::{CodeBlock, InlineKind, Markdown};

/// Longer text is not treated as a path.
const PATH_BYTES: usize = 300;

const SHELLS: [&str; 12] =
    ["", "sh", "bash", "zsh", "fish", "shell", "console", "terminal", "powershell", "pwsh", "ps1", "cmd"];

pub struct Reference {
    pub span: Range<usize>,
    pub target: Target,
}

#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// A path with forward slashes, and without a line number or a fragment.
    Path(String, Form),
    Task(Command),
    /// One person's home folder, such as `/Users/marit`.
    Home(String),
}

impl Target {
    pub fn name(&self) -> &str {
        match self {
            Self::Path(name, _) | Self::Home(name) | Self::Task(Command { name, .. }) => name,
        }
    }
}

/// How a path is marked up in the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    Link,
    /// The path is a whole code span.
    Code,
    /// The file that a command runs.
    Script,
    /// An entry of the listing that starts at this offset. Its path starts at the repository's root.
    Listed(usize),
    /// Any other word of a sentence or of a command.
    Word,
}

/// All references in text order. Paths in ordinary sentences are included only if `with_prose` is true.
pub fn references(text: &str, markdown: &Markdown, with_prose: bool) -> Vec<Reference> {
    let mut found = Vec::new();
    for link in &markdown.links {
        if let Some(path) = link_path(&link.destination) {
            found.push(Reference { span: link.span.clone(), target: Target::Path(path, Form::Link) });
        }
    }
    for inline in markdown.blocks.iter().flat_map(|block| markdown.inlines(block)) {
        // Skip a link's text: it is only a label, not a path.
        let next = markdown.links.partition_point(|link| link.span.end <= inline.span.start);
        if markdown.links.get(next).is_some_and(|link| link.span.start <= inline.span.start) {
            continue;
        }
        let span = inline.span.clone();
        match inline.kind {
            InlineKind::Code => read_code(text, span, &mut found),
            InlineKind::Text if with_prose => read_words(text, span, false, &mut found),
            _ => {}
        }
    }
    for block in markdown.code_blocks.iter().filter(|block| SHELLS.contains(&block.language.as_str())) {
        read_script(text, block, &mut found);
    }
    found.extend(homes::find(text));
    found.sort_by_key(|reference| reference.span.start);
    found
}

fn read_code(text: &str, span: Range<usize>, found: &mut Vec<Reference>) {
    match path(&text[span.clone()]) {
        // `@/lib/api` is an import, which needs no file extension.
        Some(path) if text[span.clone()].starts_with("@/") && ending(&path).is_none() => {
            found.push(Reference { span, target: Target::Path(path, Form::Word) });
        }
        Some(path) if !path.contains(' ') && !path.starts_with('/') => {
            found.push(Reference { span, target: Target::Path(path, Form::Code) });
        }
        // Text with a space or a leading `/` may be a command or a web route instead of a path.
        whole => {
            let whole = whole.map(|path| Target::Path(path.trim_start_matches('/').to_owned(), Form::Word));
            match whole.filter(|_| is_one_path(&text[span.clone()])) {
                Some(target) => found.push(Reference { span, target }),
                None => read_command_line(text, span, &mut None, found),
            }
        }
    }
}

/// Distinguishes a path with a space (`docs/Release notes.md`) from a command (`./run.sh tests/a.py`).
fn is_one_path(code: &str) -> bool {
    let first = code.split(' ').next().unwrap_or_default();
    first == code
        || first.contains('/') && !first.starts_with("./") && ending(first).is_none() && ending(code).is_some()
}

fn read_script(text: &str, block: &CodeBlock, found: &mut Vec<Reference>) {
    let (mut start, mut folder) = (block.body.start, None);
    for line in text[block.body.clone()].split_inclusive('\n') {
        read_command_line(text, start..start + line.len(), &mut folder, found);
        start += line.len();
    }
}

/// `folder` holds the target of the last `cd`.
fn read_command_line(text: &str, line: Range<usize>, folder: &mut Option<String>, found: &mut Vec<Reference>) {
    let code = text[line.clone()].split('#').next().unwrap_or_default();
    for (span, command) in commands::commands(code, folder) {
        found.push(Reference { span: line.start + span.start..line.start + span.end, target: Target::Task(command) });
    }
    read_words(text, line.start..line.start + code.len(), true, found);
}

fn read_words(text: &str, range: Range<usize>, is_command: bool, found: &mut Vec<Reference>) {
    // Chinese puts no space around a path.
    let is_gap = |next: char| !next.is_ascii() || next.is_ascii_whitespace() || "\"'(),;=".contains(next);
    let mut previous = "";
    for word in text[range].split(is_gap).filter(|word| !word.is_empty()) {
        let is_run = commands::runs_file(std::mem::replace(&mut previous, word), word);
        let form = if is_run && is_command { Form::Script } else { Form::Word };
        let word = word.trim_start_matches('@').trim_end_matches(['.', ':', '!', '?']);
        // In a sentence, require a file extension, so that "and/or" is not read as a path.
        let counts = |path: &str| is_command || ending(path).is_some();
        if let Some(path) = path(word).filter(|path| counts(path) && !path.starts_with('/')) {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            found.push(Reference { span: start..start + word.len(), target: Target::Path(path, form) });
        }
    }
}

fn link_path(destination: &str) -> Option<String> {
    let written = destination.split(['#', '?']).next()?;
    let decoded = percent_decode_str(written).decode_utf8().ok()?.replace('\\', "/");
    let path = without_line_number(&decoded);
    let is_local = !path.starts_with("//") && path.chars().all(is_in_path);
    (is_local && !path.is_empty() && path.len() <= PATH_BYTES).then(|| path.to_owned())
}

/// Returns the normalized path if the text contains a slash or a dot, or is a name such as `Dockerfile`.
fn path(written: &str) -> Option<String> {
    if written.len() > PATH_BYTES || !(written.contains(['/', '\\', '.']) || written.ends_with("file")) {
        return None;
    }
    let path = without_line_number(written.trim().split('#').next()?.split("::").next()?).replace('\\', "/");
    let is_path = path.chars().all(is_in_path) && path.contains(char::is_alphanumeric);
    (is_path && !path.starts_with('-') && !path.contains("//")).then(|| path.trim_start_matches("@/").to_owned())
}

fn is_in_path(character: char) -> bool {
    character.is_alphanumeric() || "/._-+@()[] ".contains(character)
}

fn without_line_number(path: &str) -> &str {
    match path.split_once(':') {
        Some((file, line)) if line.trim_start_matches('L').starts_with(|next: char| next.is_ascii_digit()) => file,
        _ => path,
    }
}

/// The file extension, if the text after the last dot looks like one.
pub fn ending(path: &str) -> Option<&str> {
    let (_, ending) = path.rsplit_once('.')?;
    let is_type = ending.len() <= 8 && ending.chars().all(|next| next.is_ascii_alphanumeric());
    (is_type && ending.starts_with(|first: char| first.is_ascii_alphabetic())).then_some(ending)
}
