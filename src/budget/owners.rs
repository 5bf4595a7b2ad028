//! Sums a request's tokens by owner: the agent, file, package or server that each part comes from.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::tree::{self, Node, Scopes};
use super::{Counted, Size};
use crate::model::{Owner, OwnerKind, Parts, Scope, Section, SectionKind, Stack};
use crate::platform::path;
use crate::repo::Repo;

/// All that one owner puts in a request.
pub struct Share {
    pub owner: Owner,
    pub size: Size,
    /// Its sections, files and skills in prompt order, then its tools. They add up to `size`.
    pub nodes: Vec<Node>,
}

/// The largest first.
pub fn shares(counted: &Counted, claims: &[(Owner, Parts)], stack: &Stack, repo: &Repo, agent: &str) -> Vec<Share> {
    let (mut by_start, mut by_tool) = (FxHashMap::default(), FxHashMap::default());
    for (owner, parts) in claims {
        by_start.extend(parts.spans.iter().map(|span| (span.start, owner)));
        by_tool.extend(parts.tools.iter().map(|&index| (index, owner)));
    }
    let agent = Owner { kind: OwnerKind::Agent, name: agent.to_owned(), path: None, scope: None };
    let scopes = Scopes::of(&stack.files);
    let mut by_owner = IndexMap::<Owner, Vec<Node>>::new();
    for (index, section) in counted.request.sections.iter().enumerate() {
        let claimed = by_start.get(&section.span.start).copied().cloned();
        let owner = claimed.or_else(|| by_place(section, &scopes, repo)).unwrap_or_else(|| agent.clone());
        by_owner.entry(owner).or_default().push(tree::of_section(counted, index, repo, true));
    }
    for (index, node) in tree::tools(counted).into_iter().enumerate() {
        let owner = by_tool.get(&index).copied().unwrap_or(&agent);
        by_owner.entry(owner.clone()).or_default().push(node);
    }
    let mut shares = Vec::new();
    for (owner, mut nodes) in by_owner {
        scopes.mark(&mut nodes);
        shares.push(Share { owner, size: nodes.iter().map(|node| node.size).sum(), nodes });
    }
    shares.sort_by_key(|share| Reverse(share.size.tokens));
    shares
}

fn by_place(section: &Section, scopes: &Scopes, repo: &Repo) -> Option<Owner> {
    let Some(file) = &section.path else {
        let name = "text that is not from a file".to_owned();
        return section.body.is_some().then_some(Owner {
            kind: OwnerKind::File,
            name,
            path: None,
            scope: Some(Scope::Flag),
        });
    };
    let (kind, place) = match section.kind {
        SectionKind::Skill => (OwnerKind::SkillFolder, skill_folder(file)),
        _ => (OwnerKind::File, file.as_str()),
    };
    Some(Owner { kind, name: repo.show(place), path: Some(place.to_owned()), scope: scopes.get(file) })
}

/// Skills can be grouped in subfolders, so the nearest folder named `skills` is preferred to the direct parent.
fn skill_folder(file: &str) -> &str {
    let holder = if path::name(file) == "SKILL.md" { path::parent(path::parent(file)) } else { path::parent(file) };
    path::ancestors(holder).take(3).find(|folder| path::name(folder) == "skills").unwrap_or(holder)
}
