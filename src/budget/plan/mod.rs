//! The least harmful steps that make a request smaller.

mod cuts;
mod moves;
mod passages;
mod plugins;
mod steps;

use std::cmp::Reverse;
use std::str::FromStr;

pub use cuts::{Harm, Move, Subject, by_advice};
pub use steps::Step;
pub use steps::{Paste, pastes};

use crate::model::{OwnerKind, Ownership};
use cuts::{Cut, Ledger};

/// The number of steps in a plan that has no target.
const TOP_STEPS: usize = 3;

/// How small a request should get.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Tokens(usize),
    /// A share of the current total.
    Percent(f64),
}

impl Target {
    pub fn tokens(self, today: usize) -> usize {
        match self {
            Self::Tokens(tokens) => tokens,
            Self::Percent(percent) => (today as f64 * percent / 100.0) as usize,
        }
    }
}

impl FromStr for Target {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let target = match text.trim().strip_suffix(['%', '％']) {
            Some(percent) => percent.parse().ok().filter(|percent| (0.0..=100.0).contains(percent)).map(Self::Percent),
            None => text.trim().replace(',', "").parse().ok().map(Self::Tokens),
        };
        target.ok_or("give a number of tokens, such as 6000, or a percentage of the current total, such as 60%")
    }
}

pub struct Plan {
    /// The steps, the least harmful first. They do not overlap. Without a target, only the top steps are kept.
    pub steps: Vec<Step>,
    /// The target size of the request, in tokens.
    pub target: Option<usize>,
    /// The request's tokens after all steps.
    pub remaining: usize,
    /// True if the plan keeps commands or core rules because removing them would not reach the target either.
    pub spares_essentials: bool,
}

impl Plan {
    pub fn falls_short(&self) -> bool {
        self.target.is_some_and(|target| self.remaining > target)
    }
}

pub fn make(subject: &Subject, ownership: &Ownership, target: Option<Target>) -> Plan {
    let whole = subject.counted.every_request().tokens;
    let ledger = || Ledger::new(subject.counted, ownership.frame_needs_skills);
    let mut cuts = cuts::of_levers(subject, &ownership.levers);
    cuts.extend(passages::duplicates(subject));
    cuts.extend(moves::cuts(subject));
    cuts.retain(|cut| cut.owner.kind != OwnerKind::Plugin);
    cuts.extend(plugins::cuts(subject));
    let untouched = ledger();
    let essential: usize = cuts.extract_if(.., |cut| cut.is_essential()).map(|cut| untouched.saving(&cut).tokens).sum();
    cuts.sort_by_cached_key(|cut| (cut.rank(), Reverse(untouched.saving(cut).tokens)));

    let target = target.map(|target| target.tokens(whole));
    let wanted = target.map_or(usize::MAX, |target| whole.saturating_sub(target));
    let mut groups = steps::group(choose(&cuts, ledger(), wanted));
    let saving = |group: &[&Cut]| Reverse(group.iter().map(|cut| untouched.saving(cut).tokens).sum::<usize>());
    if target.is_none() {
        // Cutting rules is suggested only when there are too few other steps.
        groups.sort_by_cached_key(|group| (group[0].harm == Harm::Rules, saving(group)));
        groups.truncate(TOP_STEPS);
    }
    groups.sort_by_cached_key(|group| (group[0].rank(), saving(group)));
    let steps = steps::build(subject, &groups, ledger());
    let saved: usize = steps.iter().map(|step| step.size.tokens).sum();
    let remaining = whole.saturating_sub(saved);
    let spares_essentials = essential > 0 && target.is_some_and(|target| remaining.saturating_sub(essential) > target);
    Plan { steps, target, remaining, spares_essentials }
}

/// Takes cuts in order until enough is saved. The last cut is the smallest of its rank that reaches the target.
fn choose<'a>(cuts: &'a [Cut], mut ledger: Ledger, mut wanted: usize) -> Vec<&'a Cut> {
    let mut chosen = Vec::new();
    for equals in cuts.chunk_by(|left, right| left.rank() == right.rank()) {
        for (index, cut) in equals.iter().enumerate() {
            let saving = ledger.saving(cut).tokens;
            if wanted == 0 {
                return chosen;
            }
            if saving >= wanted {
                chosen.extend(equals[index..].iter().rfind(|other| ledger.saving(other).tokens >= wanted));
                return chosen;
            }
            if saving > 0 {
                ledger.take(cut);
                chosen.push(cut);
                wanted -= saving;
            }
        }
    }
    chosen
}
