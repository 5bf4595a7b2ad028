//! Tracks what a plan has removed so far, so that no saving is counted twice.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashSet;

use super::cuts::Cut;
use crate::budget::{Counted, Size};
use crate::model::{Parts, SectionKind};

pub struct Ledger<'a> {
    counted: &'a Counted,
    /// Maps the start of each removed span to its end. The spans do not overlap.
    spans: BTreeMap<usize, usize>,
    tools: FxHashSet<usize>,
    paid: FxHashSet<String>,
    skills_left: usize,
    /// The text around the skill list, which disappears when the last skill is removed.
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
