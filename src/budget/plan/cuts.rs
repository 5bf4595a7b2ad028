//! The things that a plan can cut, how harmful each cut is, and what it saves after earlier cuts.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::budget::owners::Share;
use crate::budget::{Counted, Size};
use crate::model::{
    Finding, Lever, LeverKind, Owner, Ownership, Parts, Profile, Request, Scope, SectionKind, Stack, Usage,
};
use crate::repo::Repo;
use crate::text::markdown::topics::Topic;

/// The inputs of a plan.
pub struct Subject<'a> {
    pub counted: &'a Counted,
    pub stack: &'a Stack,
    pub owners: &'a [Share],
    pub findings: &'a [Finding],
    pub moves: &'a [Move],
    pub usage: Option<&'a Usage>,
    pub repo: &'a Repo,
}

/// A section that can move. The spans are in the file's text.
pub struct Move {
    pub file: String,
    /// Empty for the text before the first heading.
    pub title: String,
    pub topic: Topic,
    pub heading: Range<usize>,
    pub body: Range<usize>,
    /// The new document and the sentence that points to it. `None` if the user must choose them.
    pub place: Option<(String, String)>,
}

/// What the user loses by a step, from the least harmful to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Harm {
    /// Text that the prompt has twice.
    Duplicate,
    /// A skill or a tool that recent sessions never used.
    Unused,
    /// Reference material, which moves to a document that the model can still read.
    Reference,
    /// The listing of a skill, or of a server's tools.
    Listing,
    Tools,
    Rules,
}

/// One change that makes the request smaller (a `Lever`), with the facts that a plan needs to rank it.
pub struct Cut {
    pub lever: Lever,
    pub harm: Harm,
    pub owner: Owner,
    /// How often it was used in recent sessions, if known.
    pub uses: Option<usize>,
    /// The topic, if the cut is a section of the user's text.
    pub topic: Option<Topic>,
}

impl Cut {
    pub fn new(lever: Lever, harm: Harm, owner: &Owner) -> Self {
        Self { lever, harm, owner: owner.clone(), uses: None, topic: None }
    }

    /// Whether it takes commands or core rules out of the prompt.
    pub fn is_essential(&self) -> bool {
        self.topic >= Some(Topic::CoreRules)
    }

    /// The sort key; lower ranks are cut first. Harm matters most. Among equally harmful cuts, prefer things that can
    /// still be called, then the least used, then personal rules.
    pub fn rank(&self) -> (Harm, Option<Topic>, bool, usize, bool) {
        let is_the_teams = self.topic.is_some() && self.owner.scope == Some(Scope::Project);
        let is_lost = !matches!(self.lever.kind, LeverKind::UnlistsSkill | LeverKind::DefersTools);
        // Usage does not matter for deferred tools, because the model can still look them up.
        let uses = if self.lever.kind == LeverKind::DefersTools { 0 } else { self.uses.unwrap_or(0) };
        (self.harm, self.topic, is_lost, uses, is_the_teams)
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
        let uses_in = |usage: &Usage| match lever.kind {
            kind if kind.is_skill() => usage.skills.get(section?.1.path.as_ref()?).copied(),
            _ if lever.tools.is_empty() => None,
            _ => lever.tools.iter().map(|name| usage.tools.get(name)).sum(),
        };
        let counts = subject.usage.into_iter().flat_map(|usage| usage.within(owner.scope));
        let uses = counts.filter_map(uses_in).reduce(usize::saturating_add);
        let harm = match lever.kind {
            _ if uses == Some(0) => Harm::Unused,
            LeverKind::UnlistsSkill | LeverKind::RemovesSkill | LeverKind::DefersTools => Harm::Listing,
            LeverKind::RemovesTools => Harm::Tools,
            LeverKind::RemovesText { .. } | LeverKind::MovesText { .. } => Harm::Rules,
            LeverKind::RemovesIdleTools => continue,
        };
        cuts.push(Cut { uses, ..Cut::new(lever.clone(), harm, owner) });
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

pub struct Ledger<'a> {
    counted: &'a Counted,
    /// Maps the start of each removed span to its end. The spans do not overlap.
    spans: BTreeMap<usize, usize>,
    tools: FxHashSet<usize>,
    paid: FxHashSet<String>,
    skills_left: usize,
    /// The size of the text around the skill list. That text disappears when the last skill is removed.
    frame: Size,
}

impl<'a> Ledger<'a> {
    pub fn new(counted: &'a Counted, frame_needs_skills: bool) -> Self {
        let sections = counted.request.sections.iter().zip(&counted.sections);
        let of_kind = |kind| sections.clone().filter(move |(section, _)| section.kind == kind).map(|(_, size)| *size);
        Self {
            counted,
            spans: BTreeMap::new(),
            tools: FxHashSet::default(),
            paid: FxHashSet::default(),
            skills_left: of_kind(SectionKind::Skill).count(),
            frame: if frame_needs_skills { of_kind(SectionKind::SkillsFrame).sum() } else { Size::default() },
        }
    }

    /// What the cut would still remove.
    pub fn left_of(&self, cut: &Cut) -> Parts {
        Parts {
            spans: cut.lever.removes.spans.iter().flat_map(|span| self.gaps(span)).collect(),
            tools: cut.lever.removes.tools.iter().copied().filter(|tool| !self.tools.contains(tool)).collect(),
        }
    }

    pub fn saving(&self, cut: &Cut) -> Size {
        let frame = if cut.lever.kind.is_skill() && self.skills_left == 1 { self.frame } else { Size::default() };
        let unpaid = cut.lever.adds.iter().filter(|(name, _)| !self.paid.contains(name));
        let added = unpaid.map(|(_, size)| Size::recorded(*size, self.counted.tokenizer)).sum();
        (self.counted.of_parts(&self.left_of(cut)) + frame).less(added)
    }

    pub fn take(&mut self, cut: &Cut) {
        let parts = self.left_of(cut);
        self.spans.extend(parts.spans.iter().map(|span| (span.start, span.end)));
        self.tools.extend(parts.tools);
        self.paid.extend(cut.lever.adds.iter().map(|(name, _)| name.clone()));
        self.skills_left -= usize::from(cut.lever.kind.is_skill());
    }

    fn gaps(&self, span: &Range<usize>) -> Vec<Range<usize>> {
        let reaching_in = self.spans.range(..span.start).next_back();
        let (mut gaps, mut from) = (Vec::new(), span.start);
        for (&start, &end) in reaching_in.into_iter().chain(self.spans.range(span.clone())) {
            gaps.push(from..start);
            from = from.max(end);
        }
        gaps.push(from..span.end);
        gaps.retain(|gap| !gap.is_empty());
        gaps
    }
}
