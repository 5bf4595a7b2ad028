//! From loadouts to findings. Rules neither print nor read files.

pub mod baseline;
mod conflict;
mod duplicate_text;
mod file_too_large;
mod finding;
mod forged_tag;
mod hidden_text;
mod link_leaves_repo;
mod misreadings;
mod obstacles;
mod orders;
pub mod policy;
mod powers;
pub mod prompt_too_large;
mod shadowed_file;
mod skipped;
pub mod stale_snapshot;
mod stray_parent_file;
mod texts;
mod trust;
mod unexpanded_import;
pub mod verdict;
mod wrong_encoding;

use std::cmp::Reverse;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use duplicate_text::RULE as DUPLICATE_TEXT;
pub use finding::{Finding, Severity, fingerprints};
pub use misreadings::OTHER_HARNESS;
pub use trust::TRUST_GAP;

use crate::config::Policy;
use crate::disk::Document;
use crate::harness::{Cause, Entry, Loadout, PowerKind, Profile, QuirkKind};
use crate::limits;
use crate::memo::Memo;
use crate::site::Site;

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
    &conflict::RULE,
    &link_leaves_repo::RULE,
    &hidden_text::RULE,
    &orders::HIDDEN_ORDER,
    &orders::RISKY_ORDER,
    &forged_tag::RULE,
    &powers::RUNS_CODE,
    &powers::INSTALLS_PACKAGE,
    &powers::REDIRECTS,
    &powers::REPLACES_PROMPT,
    &powers::DISPLACES_SKILL,
    &powers::SHIPPED_HISTORY,
    &powers::PROJECT_RESOURCE,
    &trust::INHERITED_TRUST,
    &obstacles::UNREAD_FILE,
    &obstacles::WOULD_NOT_START,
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
    Quirk(QuirkKind),
    Power(PowerKind),
    /// A command raises it, from facts that no loadout holds.
    Command,
}

pub struct Context<'a> {
    job: Job,
    site: &'a Site,
    profile: &'a Profile,
    policy: Option<&'a Policy>,
    /// The tokens of each skill's entry in the list, by path.
    listings: Memo<usize>,
}

impl<'a> Context<'a> {
    pub fn new(job: Job, site: &'a Site, profile: &'a Profile, policy: Option<&'a Policy>) -> Self {
        Self { job, site, profile, policy, listings: Memo::default() }
    }
}

pub fn find(id: &str) -> Result<&'static Rule, String> {
    let nearest = || crate::phrase::nearest(id, ALL.map(|rule| rule.id)).unwrap_or_default();
    ALL.into_iter()
        .find(|rule| rule.id == id)
        .ok_or_else(|| format!("there is no rule `{id}`; did you mean `{}`?", nearest()))
}

/// Each finding once, the gravest first.
pub fn run(stacks: &[&Loadout], context: &Context) -> Vec<Finding> {
    let escaped: FxHashSet<&str> = stacks.iter().flat_map(|stack| &stack.escaped).map(String::as_str).collect();
    let texts = texts(stacks, context);
    let apply = |rule: &&'static Rule| -> Vec<Finding> {
        let mut findings = match rule.check {
            Check::Text(check) => {
                texts.par_iter().flat_map_iter(|(entry, document)| check(entry, document, context)).collect()
            }
            Check::Stack(check) => in_batches(stacks, |stack| check(stack, context)),
            Check::Quirk(kind) => in_batches(stacks, |stack| misreadings::of_kind(rule, kind, stack)),
            Check::Power(kind) => in_batches(stacks, |stack| powers::of_kind(rule, kind, stack)),
            Check::Command => Vec::new(),
        };
        // Nothing may quote a file outside the repository, and even a message can.
        let is_about_the_link = [link_leaves_repo::RULE.id, trust::TRUST_GAP.id].contains(&rule.id);
        findings.retain(|finding| {
            is_about_the_link || finding.locations.iter().all(|place| !escaped.contains(place.path.as_str()))
        });
        capped(findings)
    };
    let mut findings: Vec<_> =
        ALL.par_iter().filter(|rule| rule.jobs.contains(&context.job)).flat_map_iter(apply).collect();
    sort(&mut findings);
    findings
}

pub fn sort(findings: &mut [Finding]) {
    let line = |finding: &Finding| finding.locations.first().and_then(|place| place.line);
    findings.sort_by(|left, right| {
        (Reverse(left.severity), left.path(), line(left)).cmp(&(Reverse(right.severity), right.path(), line(right)))
    });
}

/// The files whose text is judged: what reaches the model from here, or for a whole repository all that could.
fn texts<'a>(stacks: &[&'a Loadout], context: &Context) -> Vec<(&'a Entry, &'a Document)> {
    let is_judged = |entry: &&Entry| match entry.cause() {
        None | Some(Cause::ManualOnly | Cause::NoReadingTool) => true,
        Some(cause) => context.job != Job::Inspect && cause != Cause::NotASkill,
    };
    let mut seen = FxHashSet::default();
    // Loaded files go first, so that a file with several names is reported under the one that counts.
    let entries = stacks.iter().flat_map(|stack| stack.loaded()).chain(stacks.iter().flat_map(|stack| &stack.files));
    let with_text = entries.filter(is_judged).filter_map(|entry| Some((entry, entry.document.as_ref()?)));
    with_text
        .filter(|(_, document)| seen.insert(Arc::as_ptr(document)))
        .map(|(entry, document)| (entry, &**document))
        .collect()
}

/// Drops repeats as it goes, since a thousand stacks can share one file's findings.
fn in_batches(stacks: &[&Loadout], check: impl Fn(&Loadout) -> Vec<Finding> + Sync) -> Vec<Finding> {
    let (mut findings, mut positions) = (Vec::<Finding>::new(), FxHashMap::default());
    for batch in stacks.chunks(64) {
        for finding in batch.par_iter().flat_map_iter(|stack| check(stack)).collect::<Vec<_>>() {
            let position =
                *positions.entry((finding.message.clone(), finding.locations.clone())).or_insert(findings.len());
            match findings.get_mut(position) {
                Some(earlier) => earlier.severity = earlier.severity.max(finding.severity),
                None => findings.push(finding),
            }
        }
    }
    findings
}

/// Keeps the gravest findings of one rule in each file, and says that it did.
fn capped(mut findings: Vec<Finding>) -> Vec<Finding> {
    sort(&mut findings);
    let mut counts = FxHashMap::<String, usize>::default();
    findings.retain_mut(|finding| {
        let count = counts.entry(finding.path().to_owned()).or_default();
        *count += usize::from(finding.subject.is_none());
        if *count == limits::FINDINGS_PER_FILE {
            finding.detail.push(format!("No more than {count} findings of this rule are given for one file."));
        }
        *count <= limits::FINDINGS_PER_FILE
    });
    findings
}
