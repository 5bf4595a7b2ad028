//! The budget as a tree: section, then file, then heading or skill.

use std::cmp::Reverse;

use super::{Counted, Size};
use crate::model::{Loadout, Profile, Section, SectionKind};
use crate::repo::Repo;
use crate::text::markdown::{self, Part, Shape};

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
    pub size: Size,
    /// A parent's size less its children's is its frame, or the text before its first heading.
    pub children: Vec<Node>,
}

impl Node {
    pub fn new(kind: NodeKind, label: &str, size: Size) -> Self {
        Self { kind, label: label.to_owned(), path: None, size, children: Vec::new() }
    }
}

pub struct Saving {
    pub tokens: usize,
    pub what: String,
    pub how: String,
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
    for (section, &size) in counted.request.sections.iter().zip(&counted.sections) {
        if groups.last().is_none_or(|last| last.label != group_label(section)) {
            groups.push(Node::new(NodeKind::Section, group_label(section), Size::default()));
        }
        let Some(group) = groups.last_mut() else { continue };
        group.size = group.size + size;
        let (kind, label) = match (&section.path, &section.name, &section.body) {
            (Some(_), Some(name), _) => (NodeKind::Skill, name.clone()),
            (Some(file), None, _) => (NodeKind::File, repo.show(file)),
            (None, _, Some(_)) => (NodeKind::File, "(text from a flag)".to_owned()),
            (None, _, None) => continue,
        };
        let children = section.body.clone().filter(|_| with_headings).map_or(Vec::new(), |body| {
            let shape = Shape::parse(&counted.request.text[body.clone()]);
            headings(counted, section, body.start, markdown::chapters(&shape.headings, body.len()))
        });
        group.children.push(Node { path: section.path.clone(), children, ..Node::new(kind, &label, size) });
    }
    groups
}

fn headings(counted: &Counted, section: &Section, offset: usize, parts: Vec<Part>) -> Vec<Node> {
    let node = |part: Part| {
        let size = counted.starts.measure(&counted.request.text, offset + part.span.start..offset + part.span.end);
        let children = headings(counted, section, offset, markdown::parts(part.inner, part.span.end));
        Node { path: section.path.clone(), children, ..Node::new(NodeKind::Heading, &part.heading.title, size) }
    };
    parts.into_iter().map(node).collect()
}

pub fn tools(counted: &Counted) -> Vec<Node> {
    counted
        .request
        .tools
        .iter()
        .zip(&counted.tools)
        .map(|(tool, &size)| Node::new(NodeKind::Tool, &tool.name, size))
        .collect()
}

/// Each skill's whole file, which is paid only when it is used.
pub fn on_demand(loadout: &Loadout, counted: &Counted) -> Vec<Node> {
    let bodies = loadout.usable_skills().filter_map(|(entry, skill)| {
        let size = Size::of(&entry.document.as_ref()?.text, counted.tokenizer);
        Some(Node { path: Some(entry.path.clone()), ..Node::new(NodeKind::Skill, &skill.name, size) })
    });
    bodies.collect()
}

pub fn sort_by_cost(nodes: &mut [Node]) {
    nodes.sort_by_key(|node| Reverse(node.size.tokens));
    nodes.iter_mut().for_each(|node| sort_by_cost(&mut node.children));
}

/// The three largest things that the user can cut. `repeats` are texts that are loaded twice.
pub fn savings(sections: &[Node], tools: &[Node], repeats: Vec<Saving>, profile: &Profile) -> Vec<Saving> {
    let saving = |node: &Node, what: String, how: &str| Saving { tokens: node.size.tokens, what, how: how.to_owned() };
    let mut savings = repeats;
    for node in sections.iter().flat_map(|section| &section.children) {
        let how = "Trim it, or move it into a skill, which is read only when needed.";
        match node.kind {
            NodeKind::Skill => savings.push(saving(
                node,
                format!("the listing of the skill {}", node.label),
                profile.advice.unlist_skill,
            )),
            _ if node.children.is_empty() => savings.push(saving(node, node.label.clone(), how)),
            _ => savings.extend(
                node.children.iter().map(|part| saving(part, format!("\"{}\" in {}", part.label, node.label), how)),
            ),
        }
    }
    let is_wanted = |tool: &&Node| !profile.essential_tools.contains(&tool.label.as_str());
    let of_tool =
        |tool: &Node| saving(tool, format!("the tool {}", tool.label), &(profile.advice.drop_tool)(&tool.label));
    savings.extend(tools.iter().filter(is_wanted).map(of_tool));
    savings.sort_by_key(|saving| Reverse(saving.tokens));
    savings.truncate(3);
    savings
}
