//! What every agent does with one open file, and what its sections cost.

use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::answers::{FileCosts, Loading, Measure, Outcome, Reach};
use super::{Place, Project};
use crate::budget::{Size, TokenStarts, Tokenizer};
use crate::config::{Limits, Policy};
use crate::engine::check::owner;
use crate::engine::disclosure::disclose_files;
use crate::engine::launch::Choice;
use crate::engine::survey::{Keep, Nested, Survey, Walk};
use crate::harness::{self, Harness, Loader, Need, Visit, registry};
use crate::model::{Cause, Content, Document, Entry, FileKind, Scope, Skip};
use crate::platform::path;
use crate::rules::{self, size::file_too_large};
use crate::source::{Changes, Disk};
use crate::text::markdown::{self, Heading, Markdown};
use crate::{limits, phrase};

/// One open file, with every agent, including those that the config does not name.
struct Subject<'a> {
    place: &'a Place,
    disk: &'a Disk,
    agents: Vec<Arc<dyn Harness>>,
    /// The repository's policy. `None` if `check` does not cover the file.
    policy: Option<Policy>,
}

impl Project<'_> {
    /// Whether any agent loads the file or explains why it does not.
    pub fn is_for_agents(&self, place: &Place) -> bool {
        self.with_subject(place, |subject| !subject.nearby_entries().is_empty())
    }

    /// The file's token counts, or `None` if no agent gets its text. `listed` is the file's kind in the last check. It
    /// is needed because only a full check finds imports from other folders.
    pub fn costs(&self, place: &Place, listed: Option<FileKind>) -> Option<FileCosts> {
        self.with_subject(place, |subject| subject.costs(listed))
    }

    /// Each agent, with what it does with the file in each folder of the repository.
    pub fn reach(&self, place: &Place) -> Vec<Reach> {
        self.with_subject(place, |subject| {
            let is_mark = |name: &str| subject.agents.iter().any(|agent| agent.shapes_prompt(name));
            let walk = match self.repo.is_project {
                true => Walk::new(&self.shared(), &self.repo.root, Nested::Skip, &is_mark),
                false => Walk { top: self.repo.root.clone(), ..Walk::default() },
            };
            let walk = Arc::new(walk);
            subject.agents.iter().map(|agent| subject.reach(&**agent, &walk)).collect()
        })
    }

    /// Calls `answer` for this file. A team's file is loaded as in `check`, which is the same for everyone. Any other
    /// file is loaded with this user's setup.
    fn with_subject<T>(&self, place: &Place, answer: impl FnOnce(&Subject) -> T) -> T {
        let shared = self.shared();
        let is_checked = self.checked.iter().any(|checked| checked.path == place.path);
        // Without a readable config the limits are unknown. The diagnostics name its mistake.
        let policy = is_checked.then(|| Policy::read(&shared, &rules::ids()).ok()).flatten();
        let (disk, need) =
            if is_checked && self.repo.is_repository { (&shared, Need::Shared) } else { (&self.machine, Need::Audit) };
        let bare = Choice { named: Vec::new(), implied: None, flags: &|agent| Ok(agent.no_flags()) };
        let is_in_use =
            |folder: &str| path::ancestors(&place.path).any(|above| disk.exists(&path::join(above, folder)));
        let mut agents = Vec::new();
        for &agent in registry::AGENTS.iter().filter(|agent| agent.profile.telltale.is_none_or(is_in_use)) {
            let launch = bare.launch(Some(agent), need, policy.as_ref(), &disk.repo, &self.repo.root);
            agents.extend(launch.ok().map(|launch| launch.harness));
        }
        answer(&Subject { place, disk, agents, policy })
    }
}

impl Subject<'_> {
    /// The root, the file's own folder, and the folders between them that have files for this agent.
    fn folders_above(&self, agent: &dyn Harness) -> Vec<&str> {
        let (root, own) = (&self.disk.repo.root, owner(self.disk, &self.place.path));
        let has_mark =
            |folder: &str| self.disk.list(folder).is_ok_and(|all| all.iter().any(|it| agent.shapes_prompt(&it.name)));
        let above = path::ancestors(own).take_while(|folder| path::contains(root, folder));
        let mut folders: Vec<_> = above.filter(|folder| folder == root || *folder == own || has_mark(folder)).collect();
        folders.reverse();
        folders
    }

    /// The entry for this file. If several paths lead to the file, prefers the one that loads.
    fn find<'e>(&self, entries: impl IntoIterator<Item = &'e Entry>) -> Option<Entry> {
        let is_it = |entry: &&Entry| entry.path == self.place.path || self.disk.real(&entry.path) == self.place.real;
        entries.into_iter().filter(is_it).min_by_key(|entry| (loading(entry), entry.path != self.place.path)).cloned()
    }

    fn entry_in(&self, folder: &str, agent: &dyn Harness) -> Option<Entry> {
        let mut loader = Loader::new(self.disk, folder, Some(true));
        agent.load(&mut loader);
        if self.find(&loader.stack.files).is_none() {
            agent.near_misses(&mut loader);
        }
        self.find(&loader.finish().files)
    }

    /// The file's entries when each agent starts in a folder above it. This does not walk the repository, so it is fast
    /// enough to run on each keystroke.
    fn nearby_entries(&self) -> Vec<(&'static str, Entry)> {
        let nearest = |agent: &Arc<dyn Harness>| {
            let entry =
                self.folders_above(&**agent).into_iter().rev().find_map(|folder| self.entry_in(folder, &**agent));
            Some((agent.profile().name, entry?))
        };
        self.agents.par_iter().filter_map(nearest).collect()
    }

    fn costs(&self, listed: Option<FileKind>) -> Option<FileCosts> {
        let mut entries = self.nearby_entries();
        entries.retain(|(_, entry)| entry.cause() != Some(Cause::NotASkill));
        entries.sort_by_key(|(_, entry)| loading(entry));
        let mut kinds = entries.iter().map(|(_, entry)| entry.kind).chain(listed);
        let kind = kinds.find(|kind| kind.is_instruction() || matches!(kind, FileKind::Skill | FileKind::Template))?;
        let document = self.disk.read(&self.place.real).ok().filter(|document| document.misencoding.is_none())?;

        let mut cuts = Vec::new();
        for (agent, entry) in entries.iter().filter(|(_, entry)| entry.kind.is_instruction()) {
            match (entry.cause(), entry.cut()) {
                (None, Some(cut)) => cuts.push((*agent, cut.lost.line)),
                (Some(Cause::OverBudget), _) => cuts.push((*agent, None)),
                _ => {}
            }
        }
        let (starts, mut headings) = (TokenStarts::new(&document.text, Tokenizer::O200kBase), Vec::new());
        let parsed = document.derived(Markdown::parse);
        let listed = &parsed.headings[..parsed.headings.len().min(limits::HEADINGS)];
        add_headings(listed, document.text.len(), &document, &starts, &mut headings);
        let sizes = sizes(&document, starts.measure(&document.text, 0..document.text.len()), self.limits(kind));
        Some(FileCosts { kind, sizes, headings, cuts })
    }

    fn limits(&self, kind: FileKind) -> Limits {
        let name = self.disk.repo.relative(&self.place.path);
        let applies = |policy: &&Policy| {
            let is_off = policy.severities.get(file_too_large::RULE.id) == Some(&None);
            kind.is_instruction() && !is_off && !policy.exclude.covers(&name)
        };
        self.policy.as_ref().filter(applies).map(|policy| policy.limits_for(&name)).unwrap_or_default()
    }

    fn reach(&self, agent: &dyn Harness, walk: &Arc<Walk>) -> Reach {
        let load = |folder: &str| harness::load(agent, self.disk, folder, Some(true));
        let survey = Survey::over(walk, agent, Keep::WholeStacks, |_| true, load);
        let mut found: IndexMap<_, _> =
            survey.stacks.iter().map(|stack| (stack.cwd.as_str(), self.find(&stack.files))).collect();
        found.extend(self.folders_above(agent).into_iter().map(|folder| (folder, self.entry_in(folder, agent))));
        found.sort_keys();
        if let Some(root @ None) = found.get_mut(walk.top.as_str()) {
            *root = self.on_read(agent);
        }

        // List a folder only if its outcome differs from the outcome in the folder above.
        let key = |entry: &Option<Entry>| entry.as_ref().map(|entry| (loading(entry), entry.reason().to_owned()));
        let mut outcomes = IndexMap::<_, Outcome>::new();
        let mut inherited = IndexMap::<&str, Option<(Loading, String)>>::new();
        for (&folder, entry) in &found {
            let above = path::ancestors(folder).skip(1).find_map(|above| inherited.get(above)).cloned().flatten();
            if key(entry) == above || entry.is_none() && above.as_ref().is_some_and(|it| it.0 == Loading::Never) {
                inherited.insert(folder, above);
                continue;
            }
            let covers_subfolders = entry.as_ref().is_none_or(|entry| self.is_inherited(folder, entry, agent));
            inherited.insert(folder, key(entry).filter(|_| covers_subfolders));
            let is_global = entry.as_ref().is_some_and(|entry| entry.scope == Scope::Global && entry.skip.is_none());
            let folders = &mut outcomes.entry(key(entry)).or_insert_with(|| self.outcome(entry.clone())).folders;
            folders.extend((!is_global).then(|| (self.disk.repo.show(folder), covers_subfolders)));
        }
        let mut outcomes: Vec<_> = outcomes.into_values().collect();
        outcomes.sort_by_key(|outcome| outcome.loading);
        Reach { agent: agent.profile().name, outcomes }
    }

    /// The entry that is added when the agent starts at the root, and the model reads a file beside this one.
    fn on_read(&self, agent: &dyn Harness) -> Option<Entry> {
        let visit = Visit { folder: owner(self.disk, &self.place.path), file: None };
        let added = agent.load_on_read(visit, &mut Loader::new(self.disk, &self.disk.repo.root, Some(true)));
        let reason = format!("the model gets it when it reads a file in {}", self.disk.repo.show(visit.folder));
        Some(self.find(added.iter().map(|added| &added.entry))?.skipped(Skip::new(Cause::OnDemand, reason, "")))
    }

    /// Whether the file has the same outcome in a subfolder without agent files. The test uses a fake subfolder in
    /// memory.
    fn is_inherited(&self, folder: &str, entry: &Entry, agent: &dyn Harness) -> bool {
        let (subfolder, mut changes) = (path::join(folder, "any subfolder"), Changes::default());
        changes.set(&path::join(&subfolder, "any file"), Some(Content::File(Arc::default())));
        let disk = self.disk.edited(&Arc::new(changes));
        let there = Subject { disk: &disk, agents: Vec::new(), policy: None, ..*self }.entry_in(&subfolder, agent);
        there.is_some_and(|there| loading(&there) == loading(entry))
    }

    fn outcome(&self, entry: Option<Entry>) -> Outcome {
        let Some(mut entry) = entry else {
            let reason = "the agent does not look at this file from there".to_owned();
            return Outcome { loading: Loading::Never, reason, fix: None, folders: Vec::new() };
        };
        disclose_files(std::slice::from_mut(&mut entry), &self.disk.repo);
        let (loading, reason) = (loading(&entry), phrase::clip(entry.reason(), 500));
        let fix = entry.skip.filter(|_| loading == Loading::Never).map(|skip| skip.fix);
        Outcome { loading, reason, fix, folders: Vec::new() }
    }
}

fn loading(entry: &Entry) -> Loading {
    match entry.cause() {
        None if entry.cut().is_some() => Loading::Partly,
        None => Loading::Whole,
        Some(Cause::OnDemand | Cause::ManualOnly) => Loading::OnDemand,
        Some(_) => Loading::Never,
    }
}

fn add_headings(all: &[Heading], end: usize, document: &Document, starts: &TokenStarts, out: &mut Vec<(usize, usize)>) {
    for part in markdown::parts(all, end) {
        out.push((document.line_at(part.heading.start), starts.measure(&document.text, part.span.clone()).tokens));
        add_headings(part.inner, part.span.end, document, starts, out);
    }
}

fn sizes(document: &Document, size: Size, limits: Limits) -> Vec<Measure> {
    let mut sizes = vec![
        Measure { unit: "token", amount: size.tokens, limit: limits.max_file_tokens },
        Measure { unit: "character", amount: size.chars, limit: limits.max_file_chars },
        Measure { unit: "line", amount: document.lf_text().lines().count(), limit: limits.max_file_lines },
    ];
    sizes.retain(|measure| measure.unit == "token" || measure.limit.is_some());
    sizes
}
