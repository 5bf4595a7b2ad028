//! Sums a request's tokens by owner: the agent, file, package, plugin or server that each part comes from.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::tree::{self, Node, Scopes};
use super::{Counted, Size};
use crate::model::{Owner, OwnerKind, Parts, Plugin, Scope, Section, SectionKind, Stack};
use crate::platform::path;
use crate::repo::Repo;

/// The part of a request that comes from one owner, such as a package or an extension.
pub struct Share {
    pub owner: Owner,
    pub size: Size,
    /// Its sections, files and skills in prompt order, then its tools. They add up to `size`.
    pub nodes: Vec<Node>,
}

impl Share {
    pub fn is_from_session(&self) -> bool {
        self.nodes.iter().any(|node| node.is_from_session)
    }
}

/// Each owner's share of the request, the largest first.
pub fn shares(counted: &Counted, claims: &[(Owner, Parts)], stack: &Stack, repo: &Repo, agent: &str) -> Vec<Share> {
    let (mut by_start, mut by_tool) = (FxHashMap::default(), FxHashMap::default());
    for (owner, parts) in claims {
        by_start.extend(parts.spans.iter().map(|span| (span.start, owner)));
        by_tool.extend(parts.tools.iter().map(|&index| (index, owner)));
    }
    let agent = Owner { kind: OwnerKind::Agent, name: agent.to_owned(), path: None, scope: None };
    let scopes = Scopes::of(&stack.files);
    let plugins = by_plugin(stack);
    let mut by_owner = IndexMap::<Owner, Vec<Node>>::new();
    for (index, section) in counted.request.sections.iter().enumerate() {
        let claimed = by_start.get(&section.span.start).copied().cloned();
        let claimed = claimed.or_else(|| plugins.get(section.path.as_ref()?).map(|plugin| owner_of(plugin)));
        let owner = claimed.or_else(|| by_place(section, &scopes, repo)).unwrap_or_else(|| agent.clone());
        by_owner.entry(owner).or_default().push(tree::of_section(counted, index, repo, true));
    }
    for (index, node) in tree::tools(counted).into_iter().enumerate() {
        let by_file = || node.path.as_ref().map(|file| at(OwnerKind::File, file, scopes.get(file), repo));
        let owner = by_tool.get(&index).copied().cloned().or_else(by_file).unwrap_or_else(|| agent.clone());
        by_owner.entry(owner).or_default().push(node);
    }
    let mut shares = Vec::new();
    for (owner, mut nodes) in by_owner {
        scopes.mark(&mut nodes);
        shares.push(Share { owner, size: nodes.iter().map(|node| node.size).sum(), nodes });
    }
    shares.sort_by_key(|share| Reverse(share.size.tokens));
    shares
}

/// The plugin of each file. A file that two plugins share counts for the first.
fn by_plugin(stack: &Stack) -> FxHashMap<&String, &Plugin> {
    let plugins = stack.inputs.plugins.iter().rev();
    plugins.flat_map(|plugin| plugin.files.iter().map(move |file| (file, plugin))).collect()
}

fn owner_of(Plugin { name, folder, scope, .. }: &Plugin) -> Owner {
    Owner { kind: OwnerKind::Plugin, name: name.clone(), path: Some(folder.clone()), scope: Some(*scope) }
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
    Some(at(kind, place, scopes.get(file), repo))
}

fn at(kind: OwnerKind, place: &str, scope: Option<Scope>, repo: &Repo) -> Owner {
    Owner { kind, name: repo.show(place), path: Some(place.to_owned()), scope }
}

/// Skills can be grouped in subfolders, so the nearest folder named `skills` is preferred to the direct parent.
fn skill_folder(file: &str) -> &str {
    let holder = if path::name(file) == "SKILL.md" { path::parent(path::parent(file)) } else { path::parent(file) };
    path::ancestors(holder).take(3).find(|folder| path::name(folder) == "skills").unwrap_or(holder)
}
