//! The budget as a tree: section, then file, then heading or skill.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{Counted, Size};
use crate::model::{Entry, Scope, Section, SectionKind, Stack};
use crate::repo::Repo;
use crate::text::markdown::{self, Markdown, Part};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeKind {
    Section,
    File,
    Heading,
    Skill,
    Tool,
}

#[derive(Clone)]
pub struct Node {
    pub kind: NodeKind,
    pub label: String,
    pub path: Option<String>,
    /// The scope of its file. `None` for text that is not from a file.
    pub scope: Option<Scope>,
    /// Bytes of the request's text. `None` for a tool definition, and for text that is only read on demand.
    pub span: Option<Range<usize>>,
    pub size: Size,
    /// Whether this part was copied from a recorded session into a request that was rebuilt from files.
    pub is_from_session: bool,
    /// The node's parts. They may add up to less than the node, which also counts its wrapper and any text before its
    /// first heading.
    pub children: Vec<Node>,
}

impl Node {
    pub fn new(kind: NodeKind, label: &str, size: Size) -> Self {
        Self {
            kind,
            label: label.to_owned(),
            path: None,
            scope: None,
            span: None,
            size,
            is_from_session: false,
            children: Vec::new(),
        }
    }
}

fn group_label(section: &Section) -> &str {
    match section.kind {
        SectionKind::Append | SectionKind::AppendFrame => SectionKind::Append.label(),
        SectionKind::Context | SectionKind::ContextFrame => "context files",
        SectionKind::Skill | SectionKind::SkillsFrame => "skill list",
        SectionKind::Other => section.name.as_deref().unwrap_or_default(),
        kind => kind.label(),
    }
}

/// The prompt's sections in order, with their files and skills.
pub fn sections(counted: &Counted, repo: &Repo, with_headings: bool) -> Vec<Node> {
    let mut groups: Vec<Node> = Vec::new();
    for (index, section) in counted.request.sections.iter().enumerate() {
        if groups.last().is_none_or(|last| last.label != group_label(section)) {
            let group = Node::new(NodeKind::Section, group_label(section), Size::default());
            groups.push(Node { is_from_session: section.is_from_session, ..group });
        }
        let Some(group) = groups.last_mut() else { continue };
        let node = of_section(counted, index, repo, with_headings);
        group.size = group.size + node.size;
        group.span = Some(group.span.as_ref().unwrap_or(&section.span).start..section.span.end);
        if node.kind != NodeKind::Section {
            group.children.push(node);
        }
    }
    groups
}

pub fn of_section(counted: &Counted, index: usize, repo: &Repo, with_headings: bool) -> Node {
    let section = &counted.request.sections[index];
    let (kind, label) = match (&section.path, &section.name, &section.body) {
        (Some(_), Some(name), _) if section.kind == SectionKind::Skill => (NodeKind::Skill, name.clone()),
        (Some(file), ..) => (NodeKind::File, repo.show(file)),
        (None, _, Some(_)) => (NodeKind::File, "(text from a flag)".to_owned()),
        (None, _, None) => (NodeKind::Section, group_label(section).to_owned()),
    };
    let children = section.body.clone().filter(|_| with_headings).map_or(Vec::new(), |body| {
        let markdown = Markdown::parse(&counted.request.text[body.clone()]);
        headings(counted, section, body.start, markdown::chapters(&markdown.headings, body.len()))
    });
    let (path, span) = (section.path.clone(), Some(section.span.clone()));
    Node {
        path,
        span,
        children,
        is_from_session: section.is_from_session,
        ..Node::new(kind, &label, counted.sections[index])
    }
}

fn headings(counted: &Counted, section: &Section, offset: usize, parts: Vec<Part>) -> Vec<Node> {
    let node = |part: Part| {
        let span = offset + part.span.start..offset + part.span.end;
        let size = counted.measure(span.clone());
        let children = headings(counted, section, offset, markdown::parts(part.inner, part.span.end));
        Node {
            path: section.path.clone(),
            span: Some(span),
            children,
            ..Node::new(NodeKind::Heading, &part.heading.title, size)
        }
    };
    parts.into_iter().map(node).collect()
}

pub fn tools(counted: &Counted) -> Vec<Node> {
    counted
        .request
        .tools
        .iter()
        .zip(&counted.tools)
        .map(|(tool, &size)| Node {
            path: tool.path.clone(),
            is_from_session: tool.is_from_session,
            ..Node::new(NodeKind::Tool, &tool.name, size)
        })
        .collect()
}

/// Each skill's whole file, which costs tokens only when the model reads it.
pub fn on_demand(stack: &Stack, counted: &Counted) -> Vec<Node> {
    let bodies = stack.usable_skills().filter_map(|(entry, skill)| {
        let size = Size::of(&entry.document.as_ref()?.text, counted.tokenizer);
        Some(Node { path: Some(entry.path.clone()), ..Node::new(NodeKind::Skill, &skill.name, size) })
    });
    bodies.collect()
}

pub fn sort_by_cost(nodes: &mut [Node]) {
    nodes.sort_by_key(|node| Reverse(node.size.tokens));
    nodes.iter_mut().for_each(|node| sort_by_cost(&mut node.children));
}

/// The scope of each file, by its path.
pub struct Scopes<'a>(FxHashMap<&'a str, Scope>);

impl<'a> Scopes<'a> {
    pub fn of(files: &'a [Entry]) -> Self {
        Self(files.iter().map(|entry| (entry.path.as_str(), entry.scope)).collect())
    }

    pub fn get(&self, file: &str) -> Option<Scope> {
        self.0.get(file).copied()
    }

    pub fn mark(&self, nodes: &mut [Node]) {
        for node in nodes {
            node.scope = node.path.as_ref().and_then(|file| self.get(file));
            self.mark(&mut node.children);
        }
    }
}
