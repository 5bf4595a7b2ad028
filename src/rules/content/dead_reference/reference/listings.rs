//! Finds listings of files: directory trees in code blocks, and lists or tables whose items start with a path.

use std::ops::Range;

use indexmap::IndexMap;

use super::{PATH_BYTES, ending, path};
use crate::text::markdown::{BlockKind, CodeBlock, InlineKind, Markdown};

/// The most entries that are read from one listing.
const ENTRIES: usize = 500;

/// What may stand before a name in a directory tree.
const BRANCHES: &str = " \t\u{A0}│├└─┃┣┗━╰┬|`\\-";

pub struct Listing {
    /// Whether this is a directory tree, which shows the folder of each entry. A list may mix several folders.
    pub is_tree: bool,
    /// The path on a tree's first line, if all other lines are below it.
    pub root: Option<String>,
    pub entries: Vec<Listed>,
}

pub struct Listed {
    /// The name as it is written.
    pub span: Range<usize>,
    /// The path from the listing's root. A folder's path ends in `/`.
    pub path: String,
    /// The index of the entry that this one is drawn under.
    pub parent: Option<usize>,
}

pub fn listings(text: &str, markdown: &Markdown) -> Vec<Listing> {
    let mut lists = IndexMap::<_, Vec<_>>::new();
    for block in &markdown.blocks {
        let first = markdown.inlines(block).first().filter(|inline| inline.kind == InlineKind::Code);
        if let (BlockKind::Item { .. } | BlockKind::TableRow, Some(first)) = (block.kind, first)
            && let Some(path) = entry_name(&text[first.span.clone()])
        {
            lists.entry(block.under).or_default().push(Listed { span: first.span.clone(), path, parent: None });
        }
    }
    let lists = lists.into_values().map(|entries| Listing { is_tree: false, root: None, entries });
    let trees = markdown.code_blocks.iter().filter(|block| may_be_tree(&text[block.body.clone()]));
    lists.filter(|list| list.entries.len() <= ENTRIES).chain(trees.map(|block| tree(text, block))).collect()
}

fn may_be_tree(code: &str) -> bool {
    code.contains('├') || code.contains("/\n") || code.contains("/ ")
}

/// The path, if the text is clearly that of a file or folder. `Router` and `tools/call` may be anything.
fn entry_name(written: &str) -> Option<String> {
    let is_clear = |path: &String| (path.ends_with('/') || ending(path).is_some()) && !path.contains([' ', '[']);
    path(written).filter(|path| is_clear(path) && !path.starts_with('/') && !path.contains(".."))
}

struct Line {
    column: usize,
    span: Range<usize>,
    name: Option<String>,
}

fn tree(text: &str, block: &CodeBlock) -> Listing {
    let code = &text[block.body.clone()];
    let has_branches = code.contains(['├', '└']);
    let mut lines: Vec<_> = code.lines().filter_map(|line| read_line(text, line, has_branches)).take(ENTRIES).collect();
    let has_root = lines.split_first().is_some_and(|(first, rest)| rest.iter().all(|line| line.column > first.column));
    let root = has_root.then(|| lines.remove(0).name).flatten();
    let mut entries = Vec::<Listed>::new();
    // The column and the entry of each line that the current one is below. A line that is no path has no entry.
    let mut above = Vec::<(usize, Option<usize>)>::new();
    for Line { column, span, name } in lines {
        above.truncate(above.partition_point(|(outer, _)| *outer < column));
        let folder = match above.last() {
            None => Some((None, "")),
            Some((_, parent)) => parent.map(|parent| (Some(parent), entries[parent].path.as_str())),
        };
        let folder =
            folder.filter(|(parent, folder)| parent.is_none() || folder.ends_with('/') && folder.len() <= PATH_BYTES);
        let entry =
            folder.zip(name).map(|((parent, folder), name)| Listed { span, path: format!("{folder}{name}"), parent });
        above.push((column, entry.is_some().then_some(entries.len())));
        entries.extend(entry);
    }
    Listing { is_tree: true, root, entries }
}

/// Returns `None` for an empty line, and for one that only continues a comment.
fn read_line(text: &str, line: &str, has_branches: bool) -> Option<Line> {
    let rest = line.trim_start_matches(|next| BRANCHES.contains(next));
    let branch = &line[..line.len() - rest.len()];
    let word = rest.split_whitespace().next().filter(|word| !word.starts_with('#'))?;
    if has_branches && !branch.contains('─') && branch.contains('│') {
        return None;
    }
    // If another word follows after one space, the name contains a space or the line is a command.
    let is_cut = rest[word.len()..].strip_prefix(' ').is_some_and(|after| after.starts_with(char::is_alphanumeric));
    let start = word.as_ptr().addr() - text.as_ptr().addr();
    Some(Line {
        column: branch.chars().count(),
        span: start..start + word.len(),
        name: entry_name(word).filter(|_| !is_cut),
    })
}
