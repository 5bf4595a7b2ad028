//! The individual things that a plan can cut, and how harmful each cut is.

use rustc_hash::FxHashMap;

use crate::budget::Counted;
use crate::budget::owners::Share;
use crate::model::{
    Finding, Lever, LeverKind, Owner, Ownership, Parts, Profile, Request, Scope, SectionKind, Stack, Usage,
};
use crate::repo::Repo;

/// The inputs of a plan.
pub struct Subject<'a> {
    pub counted: &'a Counted,
    pub stack: &'a Stack,
    pub owners: &'a [Share],
    pub findings: &'a [Finding],
    pub usage: Option<&'a Usage>,
    pub repo: &'a Repo,
}

/// What the user loses by a step, from the least harmful to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Harm {
    /// A second copy.
    Duplicate,
    /// What the recent sessions never used.
    Unused,
    /// The listing of a skill, or of a server's tools.
    Listing,
    Tools,
    Rules,
}

/// A lever, with what a plan needs to rank it.
pub struct Cut {
    pub lever: Lever,
    pub harm: Harm,
    pub owner: Owner,
    /// How often it was used in recent sessions, if known.
    pub uses: Option<usize>,
}

impl Cut {
    /// Lower ranks are cut first: the least harmful, then what can still be called, the least used, and personal rules.
    pub fn rank(&self) -> (Harm, bool, usize, bool) {
        let is_the_teams = self.harm == Harm::Rules && self.owner.scope == Some(Scope::Project);
        let is_lost = !matches!(self.lever.kind, LeverKind::UnlistsSkill | LeverKind::DefersTools);
        // Usage does not matter for deferred tools, because the model can still look them up.
        let uses = if self.lever.kind == LeverKind::DefersTools { 0 } else { self.uses.unwrap_or(0) };
        (self.harm, is_lost, uses, is_the_teams)
    }
}

pub fn of_levers(subject: &Subject, levers: &[Lever]) -> Vec<Cut> {
    let (mut by_start, mut by_tool) = (FxHashMap::default(), FxHashMap::default());
    for share in subject.owners {
        for node in &share.nodes {
            match &node.span {
                Some(span) => drop(by_start.insert(span.start, (&share.owner, node))),
                None => drop(by_tool.insert(node.label.as_str(), &share.owner)),
            }
        }
    }
    let mut cuts = Vec::new();
    for lever in levers {
        let section = lever.removes.spans.first().and_then(|span| by_start.get(&span.start));
        let tool = lever.tools.first().and_then(|name| by_tool.get(name.as_str()));
        let Some(owner) = tool.copied().or(section.map(|(owner, _)| *owner)) else { continue };
        let uses = subject.usage.and_then(|usage| match lever.kind {
            kind if kind.is_skill() => usage.skills.get(section?.1.path.as_ref()?).copied(),
            _ if lever.tools.is_empty() => None,
            _ => lever.tools.iter().map(|name| usage.tools.get(name)).sum(),
        });
        let harm = match lever.kind {
            _ if uses == Some(0) => Harm::Unused,
            LeverKind::UnlistsSkill | LeverKind::RemovesSkill | LeverKind::DefersTools => Harm::Listing,
            LeverKind::RemovesTools => Harm::Tools,
            LeverKind::RemovesText { .. } => Harm::Rules,
            LeverKind::RemovesIdleTools => continue,
        };
        cuts.push(Cut { lever: lever.clone(), harm, owner: owner.clone(), uses });
    }
    cuts
}

/// For an agent that has no exact edits: general advice for each skill and each optional tool.
pub fn by_advice(request: &Request, profile: &Profile) -> Ownership {
    let mut levers = Vec::new();
    for section in request.sections.iter().filter(|section| section.kind == SectionKind::Skill) {
        if let (Some(_), Some(name)) = (&section.path, &section.name) {
            let removes = Parts { spans: vec![section.span.clone()], tools: Vec::new() };
            levers.push(Lever::new(LeverKind::UnlistsSkill, name, profile.advice.unlist_skill, removes));
        }
    }
    for (index, tool) in request.tools.iter().enumerate() {
        if !profile.essential_tools.contains(&tool.name.as_str()) {
            let (subject, advice) = (format!("the tool {}", tool.name), (profile.advice.drop_tool)(&tool.name));
            let removes = Parts { spans: Vec::new(), tools: vec![index] };
            levers.push(Lever {
                tools: vec![tool.name.clone()],
                ..Lever::new(LeverKind::RemovesTools, &subject, &advice, removes)
            });
        }
    }
    Ownership { levers, ..Ownership::default() }
}
