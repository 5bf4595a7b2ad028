//! What one run finds and what each agent is told, in a form that can be compared before and after a patch.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::launch::Launch;
use crate::fix::passages::{gist, gists};
use crate::model::{Cause, Document, Facts, Finding, Homes, Severity, Stack};
use crate::platform::path;
use crate::report::TokenChange;
use crate::rules::Job;
use crate::rules::size::prompt_too_large;
use crate::source::Disk;

/// Identifies a finding before and after a patch. It omits the line, the quote and the size, which an edit can change.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Problem {
    pub rule: &'static str,
    pub path: String,
    pub name: String,
}

impl Problem {
    pub fn of(finding: &Finding) -> Self {
        let (file, name) = match &finding.facts {
            Facts::StackSize { folder, .. } => (folder.as_str(), ""),
            Facts::Named(name) => (finding.path(), name.as_str()),
            Facts::FileSize { key, .. } => (finding.path(), *key),
            _ => (finding.path(), ""),
        };
        Self { rule: finding.rule, path: file.to_owned(), name: name.to_owned() }
    }
}

#[derive(Clone, Copy, Default)]
pub struct Count {
    pub all: usize,
    /// How many of the findings are warnings or errors. A prompt that is too large counts once for each agent.
    pub serious: usize,
}

#[derive(Default)]
pub struct Observed {
    pub problems: BTreeMap<Problem, Count>,
    /// The instructions and skills that each agent gets, keyed by the agent's name and the folder where it starts.
    told: BTreeMap<(&'static str, String), Told>,
    /// The files that some agent uses, or would use once it trusts their folder or starts there.
    pub used: FxHashSet<String>,
    /// The files that are imported, but whose import is not followed in some folder.
    pub not_imported: FxHashSet<String>,
    /// The tokens of a whole request, for a command that builds one.
    pub request: Option<usize>,
}

struct Told {
    texts: Vec<(String, Arc<Document>)>,
    skills: FxHashMap<String, String>,
    tokens: usize,
}

impl Observed {
    pub fn add_findings(&mut self, findings: &[Finding]) {
        for finding in findings {
            // Each agent has its own prompt, so one more agent over the limit is a new problem.
            let prompts = if finding.facts.folder().is_some() { finding.agents.len().max(1) } else { 1 };
            self.add_problem(Problem::of(finding), finding.severity);
            if finding.severity > Severity::Note {
                self.problems.entry(Problem::of(finding)).or_default().serious += prompts - 1;
            }
        }
    }

    pub fn add_problem(&mut self, problem: Problem, severity: Severity) {
        let count = self.problems.entry(problem).or_default();
        count.all += 1;
        count.serious += usize::from(severity > Severity::Note);
    }

    pub fn add_stacks<'a>(&mut self, launch: &Launch, stacks: impl IntoIterator<Item = &'a Stack>, disk: &Disk) {
        let context = launch.context(Job::Inspect, None);
        for stack in stacks {
            for entry in &stack.files {
                match entry.cause() {
                    None
                    | Some(Cause::OnDemand | Cause::ManualOnly | Cause::NoReadingTool)
                    | Some(Cause::Untrusted | Cause::BelowFolder) => self.used.insert(entry.path.clone()),
                    Some(Cause::NotInPrompt) if entry.importer.is_some() => {
                        let real = disk.real(&entry.path);
                        stack.loaded().all(|other| disk.real(&other.path) != real) && self.not_imported.insert(real)
                    }
                    Some(_) => false,
                };
            }
            let sent = stack.instructions().filter_map(|(entry, _)| {
                let text = entry.excerpt.as_ref().map(|excerpt| &excerpt.text).or(entry.document.as_ref())?;
                Some((entry.path.clone(), Arc::clone(text)))
            });
            let told = Told {
                texts: sent.collect(),
                skills: stack.usable_skills().map(|(entry, skill)| (skill.name.clone(), entry.path.clone())).collect(),
                tokens: prompt_too_large::tokens(stack, &context),
            };
            self.told.insert((launch.name(), stack.cwd.clone()), told);
        }
    }

    /// What the agent gets in this folder. A folder that was not loaded gets the same as the nearest loaded folder
    /// above it.
    fn told_in(&self, agent: &'static str, folder: &str) -> Option<&Told> {
        path::ancestors(folder).find_map(|above| self.told.get(&(agent, above.to_owned())))
    }

    /// The first agent that loses a line or a skill in `after`, with the folder and the file. Lines in `rewritten` do
    /// not count as lost.
    pub fn first_loss(&self, after: &Self, rewritten: &FxHashSet<String>) -> Option<(&'static str, &str, &str)> {
        for ((agent, folder), then) in &self.told {
            let Some(now) = after.told_in(agent, folder) else { continue };
            if let Some(file) =
                then.skills.iter().filter(|(name, _)| !now.skills.contains_key(*name)).map(|it| it.1).min()
            {
                return Some((agent, folder, file));
            }
            let is_still_sent = |text: &Document| now.texts.iter().any(|(_, other)| other.text == text.text);
            for (file, text) in then.texts.iter().filter(|(_, text)| !is_still_sent(text)) {
                let sent: FxHashSet<_> = now.texts.iter().flat_map(|(_, text)| gists(text)).collect();
                // Headings, imports and pointers to the shared file are not rules.
                let is_rule = |line: &&str| !line.starts_with(['#', '@']) && !line.contains(Homes::SHARED.rules);
                let mut rules = text.lf_text().lines().filter(is_rule).filter_map(gist);
                if rules.any(|rule| !sent.contains(rule) && !rewritten.contains(rule)) {
                    return Some((agent, folder, file));
                }
            }
        }
        None
    }

    /// For each agent, the folder whose prompt changes the most.
    pub fn token_changes(&self, after: &Self, disk: &Disk) -> Vec<TokenChange> {
        if let Some((before, after)) = self.request.zip(after.request) {
            return vec![TokenChange { what: "every request".to_owned(), before, after }];
        }
        let mut by_agent = BTreeMap::<_, TokenChange>::new();
        for (agent, folder) in self.told.keys().chain(after.told.keys()) {
            let [before, after] = [self, after].map(|side| side.told_in(agent, folder).map_or(0, |told| told.tokens));
            if by_agent.get(agent).is_none_or(|most| most.before.abs_diff(most.after) < before.abs_diff(after)) {
                let place = if *folder == disk.repo.root { "the root".to_owned() } else { disk.repo.show(folder) };
                by_agent
                    .insert(agent, TokenChange { what: format!("your text for {agent} in {place}"), before, after });
            }
        }
        by_agent.into_values().collect()
    }
}
