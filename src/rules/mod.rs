//! From loadouts to findings. Rules neither print nor read files.

pub mod baseline;
mod capabilities;
mod content;
mod duplicate_text;
mod engine;
mod file_too_large;
mod finding;
mod forged_tag;
mod hidden_text;
mod link_leaves_repo;
mod load_errors;
mod misreadings;
mod orders;
pub mod policy;
pub mod prompt_too_large;
pub mod security;
mod shadowed_file;
mod skipped;
pub mod stale_snapshot;
mod stray_parent_file;
mod texts;
mod trust;
mod unexpanded_import;
pub mod verdict;
mod wrong_encoding;

pub use duplicate_text::RULE as DUPLICATE_TEXT;
pub use engine::{run, sort};
pub use finding::{Finding, Severity, fingerprints};
pub use misreadings::OTHER_HARNESS;
pub use trust::TRUST_GAP;

use crate::config::Policy;
use crate::harness::{CapabilityKind, Entry, Loadout, MisreadingKind, Profile};
use crate::memo::Memo;
use crate::model::Document;
use crate::repo::Repo;

/// In the order of the docs.
pub static ALL: [&Rule; 40] = [
    &shadowed_file::RULE,
    &skipped::REPLACED_APPEND,
    &stray_parent_file::RULE,
    &duplicate_text::RULE,
    &unexpanded_import::RULE,
    &wrong_encoding::RULE,
    &skipped::WRONG_CASE,
    &skipped::UNSUPPORTED_FILE,
    &skipped::DROPPED_SKILL,
    &skipped::IGNORED_SKILL,
    &skipped::SKILL_COLLISION,
    &misreadings::CUT_DESCRIPTION,
    &misreadings::MISREAD_FRONTMATTER,
    &misreadings::SKILL_LIMITS,
    &misreadings::UNOPENABLE_SKILLS,
    &misreadings::UNMATCHED_PATTERN,
    &misreadings::BROKEN_SETTINGS,
    &misreadings::PATH_AS_TEXT,
    &misreadings::OTHER_HARNESS,
    &trust::TRUST_GAP,
    &content::conflict::RULE,
    &link_leaves_repo::RULE,
    &hidden_text::RULE,
    &orders::HIDDEN_ORDER,
    &orders::RISKY_ORDER,
    &forged_tag::RULE,
    &capabilities::RUNS_CODE,
    &capabilities::INSTALLS_PACKAGE,
    &capabilities::REDIRECTS,
    &capabilities::REPLACES_PROMPT,
    &capabilities::DISPLACES_SKILL,
    &capabilities::SHIPPED_HISTORY,
    &capabilities::PROJECT_RESOURCE,
    &trust::INHERITED_TRUST,
    &load_errors::UNREAD_FILE,
    &load_errors::WOULD_NOT_START,
    &file_too_large::RULE,
    &prompt_too_large::RULE,
    &stale_snapshot::RULE,
    &policy::UNUSED_IGNORE,
];

pub struct Rule {
    pub id: &'static str,
    /// Its usual severity.
    pub severity: Severity,
    pub jobs: &'static [Job],
    pub summary: &'static str,
    pub why: &'static str,
    pub fix: &'static str,
    check: Check,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Job {
    /// `prompt`, `files` and `budget`.
    Inspect,
    Audit,
    Check,
}

const EVERYWHERE: &[Job] = &[Job::Inspect, Job::Audit, Job::Check];
const LOADING: &[Job] = &[Job::Inspect, Job::Check];

enum Check {
    /// Runs once on each file's text, however many stacks share it.
    Text(fn(&Entry, &Document, &Context) -> Vec<Finding>),
    Stack(fn(&Loadout, &Context) -> Vec<Finding>),
    /// Reports what the harness itself noticed.
    Misreading(MisreadingKind),
    Capability(CapabilityKind),
    /// A command raises it, from facts that no loadout holds.
    Command,
}

pub struct Context<'a> {
    job: Job,
    repo: &'a Repo,
    profile: &'a Profile,
    policy: Option<&'a Policy>,
    /// The tokens of each skill's entry in the list, by path.
    listings: Memo<usize>,
}

impl<'a> Context<'a> {
    pub fn new(job: Job, repo: &'a Repo, profile: &'a Profile, policy: Option<&'a Policy>) -> Self {
        Self { job, repo, profile, policy, listings: Memo::default() }
    }
}

pub fn find(id: &str) -> Result<&'static Rule, String> {
    let nearest = || crate::phrase::nearest(id, ALL.map(|rule| rule.id)).unwrap_or_default();
    ALL.into_iter()
        .find(|rule| rule.id == id)
        .ok_or_else(|| format!("there is no rule `{id}`; did you mean `{}`?", nearest()))
}
