//! The definition of a rule, and the context that it runs in.

use crate::config::Policy;
use crate::memo::Memo;
use crate::model::{
    CapabilityKind, Cause, Document, Entry, Finding, Location, MisreadingKind, Profile, Severity, Stack,
};
use crate::repo::Repo;

pub struct Rule {
    pub id: &'static str,
    /// The default severity.
    pub severity: Severity,
    pub jobs: &'static [Job],
    pub summary: &'static str,
    pub why: &'static str,
    /// Lines that show the fault, with `<-` before a remark.
    pub example: &'static [&'static str],
    pub fix: &'static str,
    pub check: Check,
}

impl Rule {
    pub fn finding(&self, locations: Vec<Location>, message: impl AsRef<str>) -> Finding {
        Finding::new(self.id, self.severity, locations, message.as_ref()).with_fix(self.fix)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Job {
    /// The commands `prompt`, `files` and `budget`.
    Inspect,
    Audit,
    Check,
}

pub const EVERYWHERE: &[Job] = &[Job::Inspect, Job::Audit, Job::Check];

pub const LOADING: &[Job] = &[Job::Inspect, Job::Check];

pub enum Check {
    /// Runs once on each file's text, however many stacks share it.
    Text(fn(&Entry, &Document, &Context) -> Vec<Finding>),
    Stack(fn(&Stack, &Context) -> Vec<Finding>),
    /// Runs once on all stacks, for a problem that affects many stacks in different ways.
    AllStacks(fn(&[&Stack], &Context) -> Vec<Finding>),
    /// Reports the files that the agent skips for this cause.
    Skipped(Cause),
    /// Reports the problems of this kind that the agent's loader found.
    Misreading(MisreadingKind),
    Capability(CapabilityKind),
    /// A command creates the finding itself, from data that is not in a stack.
    Command,
}

pub struct Context<'a> {
    pub job: Job,
    pub repo: &'a Repo,
    pub profile: &'a Profile,
    pub policy: Option<&'a Policy>,
    /// Caches the token count of each skill list entry, keyed by path, name and description.
    pub listings: Memo<usize>,
}

impl<'a> Context<'a> {
    pub fn new(job: Job, repo: &'a Repo, profile: &'a Profile, policy: Option<&'a Policy>) -> Self {
        Self { job, repo, profile, policy, listings: Memo::default() }
    }
}
