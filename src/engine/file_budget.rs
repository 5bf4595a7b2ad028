//! `budget FILE`: the tokens of one file, by heading.

use std::path::Path;

use anyhow::{Context, Result};

use super::budget::Options;
use super::launch::{Choice, locate};
use super::{files, survey};
use crate::budget::tree::{self, Node, NodeKind};
use crate::budget::{Size, TokenStarts};
use crate::harness::{self, Need};
use crate::model::Entry;
use crate::report::{Body, FileBudget, Report};
use crate::source::Disk;
use crate::text::markdown::{self, Heading, Markdown};

/// Assumes that the agent starts in the current folder, or in the file's folder if the file is in another repository.
pub fn run(choice: &Choice, asked: &Path, options: &Options) -> Result<Report> {
    let here = Path::new(".");
    let own = asked.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(here);
    let (repo, _) = locate(own)?;
    let is_elsewhere = repo.is_repository && repo.root != locate(here)?.0.root;
    let launch = choice.in_folder(if is_elsewhere { own } else { here }, Need::Loading)?;
    let disk = Disk::open(&launch.repo);
    let file = files::resolve(asked, &launch, &disk)?;
    let document =
        disk.read(&file).map_err(anyhow::Error::msg).with_context(|| format!("cannot read {}", asked.display()))?;

    let mut stack = launch.explain(&disk)?;
    if stack.entry(&file).is_none() && launch.repo.is_project {
        survey::add_files_below(&*launch.harness, &disk, &Disk::open(&launch.repo).without_ignored(), &mut stack);
    }
    let real = disk.real(&file);
    let known = stack.files.iter().find(|entry| disk.real(&entry.path) == real).cloned();
    let entry = known.unwrap_or_else(|| harness::why_unlisted(&*launch.harness, &disk, &stack, &file));
    let sent = match &entry {
        Entry { skip: Some(_), .. } => 0,
        Entry { skill: Some(skill), path, .. } => {
            options.tokenizer.count(&(launch.harness.profile().skill_listing)(skill, path))
        }
        _ => entry.sent().map_or(0, |sent| options.tokenizer.count(&sent.text)),
    };

    let (text, markdown) = (&document.text, document.derived(Markdown::parse));
    let starts = TokenStarts::new(text, options.tokenizer);
    let mut children = headings(&markdown.headings, text.len(), text, &starts);
    if options.by_cost {
        tree::sort_by_cost(&mut children);
    }
    let size = Size::of(text, options.tokenizer);
    let tree =
        Node { path: Some(entry.path.clone()), children, ..Node::new(NodeKind::File, &launch.repo.show(&file), size) };
    (stack.files, stack.diagnostics.caveats) = (vec![entry], Vec::new());
    let budget = FileBudget { tree, sent, tokenizer: options.tokenizer, depth: options.depth };
    Ok(launch.report(Body::FileBudget(budget)).about(stack, Vec::new()))
}

fn headings(all: &[Heading], end: usize, text: &str, starts: &TokenStarts) -> Vec<Node> {
    let mut nodes = Vec::new();
    for part in markdown::parts(all, end) {
        let children = headings(part.inner, part.span.end, text, starts);
        nodes.push(Node {
            children,
            ..Node::new(NodeKind::Heading, &part.heading.title, starts.measure(text, part.span))
        });
    }
    nodes
}
