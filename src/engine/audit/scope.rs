//! Decides which agents an audit covers.

use anyhow::Result;

use crate::engine::launch::{Choice, Launch};
use crate::engine::survey::Walk;
use crate::harness::{Need, registry};
use crate::repo::Repo;
use crate::source::Disk;

pub struct Scope {
    /// These agents get a verdict, and all their findings are reported.
    pub audited: Vec<Launch>,
    /// Only errors are reported for these agents.
    others: Vec<Launch>,
}

impl Scope {
    /// The agents that `--harness` names, or else the default agent and those that the user has set up.
    pub fn new(choice: &Choice, repo: &Repo, cwd: &str, machine: &Disk) -> Result<Self> {
        let mut scope = Self { audited: choice.each(Need::Audit, None, repo, cwd)?, others: Vec::new() };
        for agent in registry::AGENTS {
            if scope.audited.iter().any(|launch| launch.name() == agent.profile.name) {
                continue;
            }
            let launch = Choice::beside(&scope.audited[0], agent, Need::Audit, None)?;
            if choice.named.is_empty() && launch.harness.is_set_up(machine) {
                scope.audited.push(launch);
            } else {
                scope.others.push(launch);
            }
        }
        Ok(scope)
    }

    /// The agents that are not fully audited. A rarely used agent is included only if the repository has its folder.
    pub fn others_in_use(&self, walk: &Walk) -> Vec<&Launch> {
        let marks = || walk.marked.iter().flat_map(|folder| &folder.marks);
        let has = |folder: &str| marks().any(|name| name.eq_ignore_ascii_case(folder));
        self.others.iter().filter(|launch| launch.harness.profile().telltale.is_none_or(has)).collect()
    }

    pub fn all(&self) -> impl Iterator<Item = &Launch> {
        self.audited.iter().chain(&self.others)
    }
}
