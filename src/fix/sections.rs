//! Moves sections of an instruction file into documents that the model reads only when it needs them.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::outline::{self, Section};
use super::{Original, Workspace, links};
use crate::budget::plan::Move;
use crate::model::{Document, Edit, Fix, Origin, Stack};
use crate::phrase;
use crate::platform::path;
use crate::rules::size::is_for_people;
use crate::source::Chooser;
use crate::text::markdown::topics::Topic;
use crate::text::secrets;

const FOLDER: &str = "agent-docs";

/// Names that a new document must not have. An agent could load it on a case-insensitive disk, or Windows forbids it.
const RESERVED: &str = "agent|agents|claude|gemini|skill|system|readme|con|prn|aux|nul|com|lpt";

/// How much of a file each proposed fix moves out, in percent. The first fix that solves the problem is used.
const SHARES: [usize; 9] = [1, 10, 20, 30, 40, 50, 65, 80, 100];

/// Fixes that move more and more of the file, reference material first. Commands and core rules stay.
pub fn shrink(file: &str, workspace: &Workspace) -> Vec<Fix> {
    let Some(original) = editable(file, workspace) else { return Vec::new() };
    let mut sections = outline::movable(&original.path, &original.document, workspace.disk);
    sections.retain(|section| section.topic < Topic::CoreRules);
    sections.sort_by_key(|section| (section.topic, Reverse(section.body.len())));
    let (mut shelf, copies) = (Shelf::new(workspace), copies(&original, workspace));
    let (mut edits, mut titles, mut shares, mut moved) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for section in &sections {
        let (to, pointer) = shelf.place(file, &original, section);
        edits.push(move_out(
            &original,
            &copies,
            section.heading.clone(),
            std::slice::from_ref(&section.body),
            &to,
            &pointer,
        ));
        titles.push(format!("\"{}\"", section.title.trim_matches(['#', ' '])));
        moved += section.body.len();
        shares.push(moved * 100 / original.text().len());
    }
    let counts = SHARES.map(|wanted| (shares.partition_point(|&share| share < wanted) + 1).min(sections.len()));
    let fix = |count: usize| {
        let (titles, name) = (phrase::some_of(&titles[..count], 3), workspace.show(&original.path));
        Fix::not_safe(
            format!("Move {titles} from {name} into {FOLDER}/, to be read on demand"),
            edits[..count].concat(),
        )
    };
    counts.into_iter().filter(|&count| count > 0).dedup().map(fix).collect()
}

/// Every section that a plan could move out of the prompt.
pub fn of_stack(stack: &Stack, workspace: &Workspace) -> Vec<Move> {
    let (mut moves, mut shelf) = (Vec::new(), Shelf::new(workspace));
    for (entry, _) in stack.instructions() {
        let Some(document) = entry.document.as_ref().map(Document::without_bom) else { continue };
        // An imported file can be code or data.
        let is_prose = entry.importer.is_none() || entry.path.to_lowercase().ends_with(".md");
        let original = editable(&entry.path, workspace).filter(|original| is_prose && original.text() == document.text);
        let mut sections = outline::movable(&workspace.disk.real(&entry.path), &document, workspace.disk);
        for copy in original.iter().flat_map(|original| copies(original, workspace)) {
            // Do not move a section that a copy of the file has in slightly different words. The copy would keep text
            // that this agent no longer gets.
            let lines: FxHashSet<_> = copy.text().lines().collect();
            sections.retain(|section| {
                let text = &document.text[section.heading.start..section.body.end];
                let shared: usize = text.lines().filter(|line| lines.contains(line)).map(str::len).sum();
                shared * 2 < text.len() || find_section(&copy, text).is_some()
            });
        }
        for section in sections {
            let place = original.as_ref().map(|original| shelf.place(&entry.path, original, &section));
            let Section { title, topic, heading, body, .. } = section;
            moves.push(Move { file: entry.path.clone(), title, topic, heading, body, place });
        }
    }
    moves
}

/// Reads a file whose sections may move. `None` for a guide that people read too. Also `None` for personal notes,
/// because git would not ignore the new document.
fn editable(file: &str, workspace: &Workspace) -> Option<Original> {
    let (original, disk) = (workspace.read(file)?, workspace.disk);
    let is_personal = disk.origin(&original.path, Chooser::User) != Origin::Team;
    let is_kept_from_git = is_personal && disk.repo.is_project && disk.repo.contains(&original.path);
    (!is_kept_from_git && !is_for_people(&original.path)).then_some(original)
}

/// The instruction files beside this one that the agent skips. Teams often keep one as a copy for another agent.
pub fn copies(file: &Original, workspace: &Workspace) -> Vec<Original> {
    let beside = workspace.passed_over.get(path::parent(&file.path)).into_iter().flatten().sorted().dedup();
    let copies = beside.filter_map(|other| editable(other, workspace));
    let copies = copies.filter(|copy| copy.path != file.path && path::parent(&copy.path) == path::parent(&file.path));
    copies.unique_by(|copy| copy.path.clone()).collect()
}

fn find_section(copy: &Original, section: &str) -> Option<usize> {
    let (text, at) = (copy.text(), copy.text().find(section)?);
    let starts_line = at == 0 || text[..at].ends_with('\n');
    (starts_line && text[at + section.len()..].chars().next().is_none_or(char::is_whitespace)).then_some(at)
}

/// Replaces the first span with the pointer, deletes the others, and writes them all under the heading to `to`.
/// A copy that has the same section gets the same pointer, so that the two stay alike.
pub fn move_out(
    file: &Original,
    copies: &[Original],
    heading: Range<usize>,
    spans: &[Range<usize>],
    to: &str,
    pointer: &str,
) -> Vec<Edit> {
    let (mut edits, mut text) = (Vec::new(), links::moved_text(file, heading.clone(), path::parent(to)));
    for (index, span) in spans.iter().enumerate() {
        let new = if index == 0 { Move::replacement(&heading, pointer) } else { String::new() };
        edits.push(file.replace(span.clone(), &new));
        text += &links::moved_text(file, span.clone(), path::parent(to));
        text += file.line_end();
    }
    let body = spans.first().and_then(|body| file.text().get(heading.start..body.end)).unwrap_or_default();
    for copy in copies.iter().filter(|_| spans.len() == 1 && spans[0].start == heading.end) {
        if let Some(at) = find_section(copy, body) {
            edits.push(copy.replace(at + heading.len()..at + body.len(), &Move::replacement(&heading, pointer)));
        }
    }
    edits.push(Edit::Create { path: to.to_owned(), text });
    edits
}

/// Chooses a new, unused document path for each section.
struct Shelf<'a> {
    workspace: &'a Workspace<'a>,
    /// The paths in use, case-folded because the patch may be applied on a case-insensitive disk.
    taken: FxHashSet<String>,
    listed: FxHashSet<String>,
}

impl<'a> Shelf<'a> {
    fn new(workspace: &'a Workspace<'a>) -> Self {
        Self { workspace, taken: FxHashSet::default(), listed: FxHashSet::default() }
    }

    /// The new document, and the sentence that points to it. `file` is the path by which the agent loads `original`.
    fn place(&mut self, file: &str, original: &Original, section: &Section) -> (String, String) {
        let (disk, home) = (self.workspace.disk, path::parent(&original.path));
        let is_shared = disk.repo.is_project && disk.repo.contains(&original.path);
        // An agent may load every Markdown file below its own folder in a project, or below its folder of rules.
        let is_loaded = |folder: &&str| match is_shared {
            true => disk.repo.contains(path::parent(folder)) && path::name(folder).starts_with('.'),
            false => path::ancestors(home).take(3).any(|near| near == *folder) && path::name(folder) == "rules",
        };
        let base = path::ancestors(home).filter(is_loaded).last().map_or(home, path::parent);
        let to = self.free_path(&path::join(base, FOLDER), &stem(section, &original.path));

        // Not every agent tells the model which file a text is from, so the path must be clear without that.
        let is_chinese = section.is_chinese;
        let shown = path::forward_slashes(&disk.repo.show(&to));
        let link = path::forward_slashes(&path::relative(home, &to));
        let target = if !is_shared || disk.real(path::parent(file)) != home {
            format!("`{shown}`")
        } else if link == shown {
            format!("[{}]({link})", if is_chinese { "详细说明" } else { "the details" })
        } else {
            format!("[{shown}]({link})")
        };
        let pointer = match is_chinese {
            true => format!("处理这方面的工作之前，先阅读 {target}。"),
            false => format!("Read {target} before you work on this topic."),
        };
        (to, pointer)
    }

    fn free_path(&mut self, folder: &str, stem: &str) -> String {
        if self.listed.insert(folder.to_owned()) {
            let children = self.workspace.disk.list(folder).unwrap_or_default();
            self.taken.extend(children.iter().map(|child| path::fold_case(&path::join(folder, &child.name))));
        }
        let names = (1..).map(|number| if number == 1 { format!("{stem}.md") } else { format!("{stem}-{number}.md") });
        let mut paths = names.map(|name| path::join(folder, &name));
        paths.find(|file| self.taken.insert(path::fold_case(file))).expect("a folder has only so many files")
    }
}

fn stem(section: &Section, file: &str) -> String {
    let title = match section.title.as_str() {
        "" => path::name(file).split('.').next().unwrap_or_default().to_lowercase(),
        title => secrets::hide(title).to_lowercase(),
    };
    // Use only the title's first clause, without any leading number.
    let start = title.trim_start_matches(|next: char| !next.is_alphabetic());
    let start = start.split_once('、').filter(|(number, _)| is_chinese_number(number)).map_or(start, |(_, rest)| rest);
    let clause = start.split(['(', '（', '—', ']']).next().unwrap_or_default();
    let words = clause.split(|next: char| !next.is_alphanumeric()).filter(|word| !word.is_empty());
    let stem: String = words.take(5).join("-").chars().take(40).collect();
    let is_reserved = RESERVED.split('|').any(|name| name == stem.trim_end_matches(|last: char| last.is_ascii_digit()));
    match stem.trim_end_matches('-') {
        "" => "notes".to_owned(),
        stem if is_reserved => format!("{stem}-notes"),
        stem => stem.to_owned(),
    }
}

fn is_chinese_number(text: &str) -> bool {
    text.chars().all(|digit| "一二三四五六七八九十".contains(digit))
}
